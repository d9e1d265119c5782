import { CHUNK_SPAN } from '../../store/columns/line-ids.js';
import { DAY } from '../../time/calendar.js';
import type { Probe } from '../../triage/probes/probe.js';
import { isLikeDeadLink, isNotable, mayBeSearching, mayProbeByQuery } from '../../triage/site/notable.js';
import { byTime } from '../../triage/site/sources.js';
import {
  type Actor,
  type Client,
  type DayTraffic,
  isServed,
  isSuccess,
  type Request,
  type RuleHit,
} from '../../triage/site/traffic.js';
import { SCANNING } from '../../triage/site/unknown-paths.js';
import { sizeStep } from '../../triage/site/usual-answers.js';
import type { ChunkColumns, DayPart } from './day-rows.js';
import type { DaySurvey } from './day-survey.js';
import { markedRows, rowsOfSizes } from './row-loops.js';
import type { ValueTraits } from './value-traits.js';

/** A client with a notable request, while its requests are being gathered. */
interface Suspect {
  readonly actors: Map<number, Actor>;
  triesLogin: boolean;
  /** The size steps of the 2xx answers to its probes. */
  answerSteps: Set<number> | undefined;
}

const NO_HITS: readonly RuleHit[] = [];
/** If this many different paths are served with exactly the same size, they are taken for one catch-all page. */
const PATHS_OF_A_COMMON_SIZE = 5;

/**
 * Turns a day's packed columns into the input of the site rules. The first pass picks out the notable requests. The
 * second counts what else their clients did. So no objects are built for a client that only browsed.
 */
export class TrafficGatherer {
  readonly #day: number;
  readonly #values: ValueTraits;
  readonly #survey: DaySurvey;
  readonly #isRelay: boolean;
  readonly #suspects = new Map<number, Suspect>();
  /** This and `#deadLinks` are indexed by the client's id. */
  readonly #isSuspect: Uint8Array;
  readonly #deadLinks: Uint8ClampedArray;
  /** By chunk, which rows were picked. */
  readonly #picked = new Map<number, Set<number>>();
  /** For each size of a 2xx answer to a probe, the first few paths that were served with that size. */
  readonly #pathsBySize = new Map<number, Set<number>>();
  readonly #mayBeCommon = new Uint8Array(2 ** 16);

  constructor(day: number, values: ValueTraits, survey: DaySurvey) {
    this.#day = day;
    this.#values = values;
    this.#survey = survey;
    this.#isRelay = survey.isRelay;
    this.#isSuspect = new Uint8Array(values.clientIdLimit);
    this.#deadLinks = new Uint8ClampedArray(this.#isSuspect.length);
  }

  gather(parts: Iterable<DayPart>): DayTraffic {
    for (const part of parts) this.#pickNotable(part.columns);
    if (this.#suspects.size > 0) for (const part of parts) this.#addTheRest(part);
    const { requests, logsReferers, foreignRequests, served, sections, scripts, software, ownHosts, rootSteps } =
      this.#survey;
    const shared = [...this.#pathsBySize].flatMap(([size, paths]) =>
      paths.size >= PATHS_OF_A_COMMON_SIZE ? [sizeStep(size)] : [],
    );
    return {
      ...{ requests, logsReferers, foreignRequests, served, sections, scripts, software, ownHosts },
      isRelay: this.#isRelay,
      rootSteps,
      sharedSteps: shared,
      clients: [...this.#suspects].map(([id, suspect]) => this.#clientOf(id, suspect)),
    };
  }

  #pickNotable(columns: ChunkColumns): void {
    const [paths, queries, referers, kinds, clients] = columns.several('path', 'query', 'referer', 'kind', 'client');
    const values = this.#values;
    const { queryProbes, sections, parts } = this.#survey;
    const { odd = [], found } = parts.get(columns.chunk.id) ?? {};
    const picked = new Set<number>();
    this.#picked.set(columns.chunk.id, picked);
    for (const row of odd) {
      const traits = values.path(paths[row]);
      const exchange = values.exchange(kinds[row]);
      const query = queries[row];
      const probe =
        query !== 0 && mayProbeByQuery(traits, exchange, referers[row] !== 0) ? queryProbes.get(query) : undefined;
      const isOddTarget = exchange.isForeign && (!this.#isRelay || exchange.status === 403);
      if (!found?.has(row) && !probe && !isOddTarget) {
        if (!isNotable(traits, exchange, query !== 0, referers[row] !== 0)) continue;
        if (isLikeDeadLink(traits, exchange, traits.section !== 0 && sections.has(traits.section))) {
          if (++this.#deadLinks[clients[row]] === SCANNING.least) this.#suspect(clients[row]);
          continue;
        }
      }
      picked.add(row);
      this.#pick(columns, row, this.#requestAt(columns, row, probe));
    }
  }

  #suspect(client: number): Suspect {
    let suspect = this.#suspects.get(client);
    if (!suspect) {
      suspect = { actors: new Map(), triesLogin: false, answerSteps: undefined };
      this.#suspects.set(client, suspect);
      this.#isSuspect[client] = 1;
    }
    return suspect;
  }

  #pick(columns: ChunkColumns, row: number, request: Request): void {
    const suspect = this.#suspect(columns.get('client')[row]);
    actorOf(suspect, columns.get('agent')[row]).requests.push(request);
    const { traits, status, bytes, probe, found } = request;
    suspect.triesLogin ||= traits.login !== undefined || status === 401;
    if (!isSuccess(status) || traits.login || !(probe || traits.secret || found.length > 0)) return;
    if (!this.#pathsBySize.has(bytes)) this.#pathsBySize.set(bytes, new Set());
    this.#mayBeCommon[bytes & 0xffff] = 1;
    if (traits.role === 'page') suspect.answerSteps = (suspect.answerSteps ?? new Set<number>()).add(sizeStep(bytes));
  }

  #addTheRest({ columns, rows }: DayPart): void {
    const [paths, clients] = [columns.get('path'), columns.get('client')];
    const picked = this.#picked.get(columns.chunk.id);
    if (this.#pathsBySize.size > 0)
      for (const row of rowsOfSizes(rows, columns.get('bytes'), this.#mayBeCommon))
        this.#countSize(columns, row, paths[row]);
    const others = markedRows(rows, clients, this.#isSuspect).filter((row) => !picked?.has(row));
    if (others.length > 0) this.#addOrdinary(columns, others);
  }

  #countSize(columns: ChunkColumns, row: number, path: number): void {
    const paths = this.#pathsBySize.get(columns.get('bytes')[row]);
    if (!paths || paths.size >= PATHS_OF_A_COMMON_SIZE || this.#values.path(path).secret) return;
    if (isSuccess(this.#values.exchange(columns.get('kind')[row]).status)) paths.add(path);
  }

  /**
   * Counts a suspect's ordinary successes. It keeps the requests that would be part of a search if the client proves
   * hostile.
   */
  #addOrdinary(columns: ChunkColumns, rows: readonly number[]): void {
    const [clients, agents, paths, kinds, referers, bytes] = columns.several(
      'client',
      'agent',
      'path',
      'kind',
      'referer',
      'bytes',
    );
    const values = this.#values;
    for (const row of rows) {
      const suspect = this.#suspect(clients[row]);
      const actor = actorOf(suspect, agents[row]);
      const { role, isRobots, isIcon } = values.path(paths[row]);
      const exchange = values.exchange(kinds[row]);
      const hasReferer = referers[row] !== 0;
      actor.readRobots ||= isRobots;
      actor.askedForIcon ||= isIcon;
      if (mayBeSearching(role, exchange, hasReferer, bytes[row], suspect.answerSteps))
        actor.requests.push(this.#requestAt(columns, row, undefined));
      else if (!isServed(exchange.status)) continue;
      else if (role === 'asset') actor.assets += Number(hasReferer || !this.#survey.logsReferers);
      else if (role === 'page') {
        actor.pages++;
        if (suspect.triesLogin) actor.pageTimes.push(columns.chunk.min_time + columns.get('time')[row]);
      }
    }
  }

  #requestAt(columns: ChunkColumns, row: number, queryProbe: Probe | undefined): Request {
    const values = this.#values;
    const { chunk } = columns;
    const [line, path, query] = [columns.get('line')[row], columns.get('path')[row], columns.get('query')[row]];
    const { method, status, site, isForeign } = values.exchange(columns.get('kind')[row]);
    const traits = values.path(path);
    const time = chunk.min_time + columns.get('time')[row];
    return {
      id: chunk.id * CHUNK_SPAN + line,
      time,
      isToday: Math.floor(time / DAY) === this.#day,
      method,
      status,
      site,
      isForeign,
      bytes: columns.get('bytes')[row],
      path,
      traits,
      probe: queryProbe ?? traits.probe,
      hasQuery: query !== 0,
      isOtherAction: traits.login !== undefined && values.isOtherAction(query),
      hasReferer: columns.get('referer')[row] !== 0,
      user: traits.login || status === 401 ? values.user(columns.get('detail')[row]) : undefined,
      found: this.#survey.parts.get(chunk.id)?.found.get(row) ?? NO_HITS,
    };
  }

  #clientOf(id: number, { actors }: Suspect): Client {
    for (const actor of actors.values()) {
      if (actor.requests.length > 0) actor.kind = this.#values.agent(actor.agent);
      actor.requests.sort(byTime);
    }
    return { id, address: this.#values.address(id), actors: [...actors.values()] };
  }
}

function actorOf({ actors }: Suspect, agent: number): Actor {
  let actor = actors.get(agent);
  if (!actor) {
    actor = {
      agent,
      kind: 'other',
      requests: [],
      pages: 0,
      assets: 0,
      readRobots: false,
      askedForIcon: false,
      pageTimes: [],
    };
    actors.set(agent, actor);
  }
  return actor;
}
