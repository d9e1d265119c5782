import { CHUNK_SPAN } from '../../store/columns/line-ids.js';
import { DAY } from '../../time/calendar.js';
import type { Probe } from '../../triage/probes/probe.js';
import type { PathTraits } from '../../triage/site/path-traits.js';
import type { Actor, Request, RuleHit } from '../../triage/site/traffic.js';
import type { ChunkColumns } from '../traffic/chunk-columns.js';
import type { DaySurvey } from './day-survey.js';
import type { ValueTraits } from './value-traits.js';

export function newActor(agent: number, values: ValueTraits): Actor {
  return {
    agent,
    kind: values.agent(agent),
    requests: [],
    others: [],
    pages: 0,
    assets: 0,
    bareAssets: 0,
    sendsReferers: false,
    readRobots: false,
    askedForIcon: false,
    pageTimes: [],
  };
}

/** A row as the site rules see it. It holds no text, which is looked up for the few requests that need it. */
export class StoredRequest implements Request {
  readonly id: number;
  readonly time: number;
  readonly isToday: boolean;
  readonly method: string;
  readonly status: number;
  readonly site: string;
  readonly isForeign: boolean;
  readonly actor: Actor;
  readonly bytes: number;
  readonly path: number;
  readonly traits: PathTraits;
  readonly probe: Probe | undefined;
  readonly isOtherAction: boolean;
  readonly found: readonly RuleHit[];
  hasReferer: boolean;
  readonly #values: ValueTraits;
  readonly #query: number;
  readonly #detail: number;
  readonly #duration: number;

  constructor(survey: DaySurvey, columns: ChunkColumns, row: number, actor: Actor) {
    const { values } = survey;
    const { chunk, all } = columns;
    const exchange = values.exchange(all.kind[row]);
    this.#values = values;
    this.#query = all.query[row];
    this.#detail = all.detail[row];
    this.#duration = all.duration[row];
    this.id = chunk.id * CHUNK_SPAN + all.line[row];
    this.time = chunk.min_time + all.time[row];
    this.isToday = Math.floor(this.time / DAY) === survey.day;
    this.method = exchange.method;
    this.status = exchange.status;
    this.site = exchange.site;
    this.isForeign = exchange.isForeign;
    this.actor = actor;
    this.bytes = all.bytes[row];
    this.path = all.path[row];
    this.traits = values.path(this.path);
    this.hasReferer = values.isLinked(this.path, this.traits, exchange, all.referer[row]);
    this.probe = survey.queryProbe(this.#query, this.traits, exchange, this.hasReferer) ?? this.traits.probe;
    this.isOtherAction = this.traits.login !== undefined && values.isOtherAction(this.#query);
    this.found = survey.foundIn(chunk.id, row);
  }

  get hasQuery(): boolean {
    return this.#query !== 0;
  }

  /** The column holds microseconds plus one, and 0 for none. */
  get seconds(): number {
    return this.#duration === 0 ? Number.NaN : (this.#duration - 1) / 1e6;
  }

  get user(): string | undefined {
    return this.#values.user(this.#detail);
  }

  get pathText(): string {
    return this.#values.pathText(this.path);
  }

  get queryText(): string {
    return this.#values.queryText(this.#query);
  }
}
