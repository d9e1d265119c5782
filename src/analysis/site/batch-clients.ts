import { mayBeGain, mayBeSearching } from '../../triage/site/notable.js';
import { type Actor, byTime, type Client, isServed, isSuccess } from '../../triage/site/traffic.js';
import { sizeStep } from '../../triage/site/usual-answers.js';
import type { ChunkColumns } from '../traffic/chunk-columns.js';
import { newActor, StoredRequest } from './day-requests.js';
import type { DaySurvey } from './day-survey.js';
import { ROW } from './row-loops.js';

/** A client while its requests are being gathered. */
interface Suspect {
  readonly actors: Map<number, Actor>;
  /** The size steps of the 2xx answers to its probes. */
  answerSteps: Set<number> | undefined;
}

type Part = readonly [columns: ChunkColumns, rows: Uint32Array];

/** Turns the rows of a batch into the input of the site rules. */
class ClientGatherer {
  readonly #survey: DaySurvey;
  readonly #suspects = new Map<number, Suspect>();

  constructor(survey: DaySurvey) {
    this.#survey = survey;
  }

  addNotable([columns, rows]: Part): void {
    const [clients, agents] = columns.several('client', 'agent');
    const states = this.#survey.rowStates(columns.chunk.id);
    for (const row of rows) {
      if (states[row] !== ROW.notable) continue;
      const suspect = this.#suspect(clients[row]);
      const actor = this.#actor(suspect, agents[row]);
      const request = new StoredRequest(this.#survey, columns, row, actor);
      const { traits, status, bytes, probe, found, hasReferer } = request;
      actor.requests.push(request);
      actor.sendsReferers ||= hasReferer;
      if (isSuccess(status) && traits.role === 'page' && !traits.login && (probe || traits.secret || found.length > 0))
        suspect.answerSteps = (suspect.answerSteps ?? new Set<number>()).add(sizeStep(bytes));
    }
  }

  /** Counts the ordinary successes, and keeps what would be part of a search or a break-in if there was one. */
  addOrdinary([columns, rows]: Part): void {
    const [clients, agents, paths, kinds, referers, bytes, times] = columns.several(
      'client',
      'agent',
      'path',
      'kind',
      'referer',
      'bytes',
      'time',
    );
    const survey = this.#survey;
    const { values } = survey;
    const states = survey.rowStates(columns.chunk.id);
    for (const row of rows) {
      if (states[row] === ROW.notable) continue;
      const suspect = this.#suspect(clients[row]);
      const actor = this.#actor(suspect, agents[row]);
      const traits = values.path(paths[row]);
      const exchange = values.exchange(kinds[row]);
      const hasReferer = values.isLinked(paths[row], traits, exchange, referers[row]);
      actor.readRobots ||= traits.isRobots;
      actor.askedForIcon ||= traits.isIcon;
      actor.sendsReferers ||= hasReferer;
      if (mayBeSearching(traits.role, exchange, hasReferer, bytes[row], suspect.answerSteps)) {
        actor.requests.push(new StoredRequest(survey, columns, row, actor));
        continue;
      }
      const isGain = mayBeGain(traits, exchange, hasReferer, bytes[row]);
      if (isGain || traits.role === 'page' || traits.role === 'root')
        actor.others.push(new StoredRequest(survey, columns, row, actor));
      if (!isServed(exchange.status)) continue;
      if (traits.role === 'page') {
        actor.pages++;
        actor.pageTimes.push(columns.chunk.min_time + times[row]);
      } else if (traits.role === 'asset' && (hasReferer || !survey.logsReferers)) actor.assets++;
      else if (traits.role === 'asset' && !isGain) actor.bareAssets++;
    }
  }

  clients(): Client[] {
    return [...this.#suspects].map(([id, { actors }]) => {
      for (const { requests, others } of actors.values()) for (const list of [requests, others]) list.sort(byTime);
      return { id, address: this.#survey.values.address(id), actors: [...actors.values()] };
    });
  }

  #suspect(client: number): Suspect {
    let suspect = this.#suspects.get(client);
    if (!suspect) {
      suspect = { actors: new Map(), answerSteps: undefined };
      this.#suspects.set(client, suspect);
    }
    return suspect;
  }

  #actor({ actors }: Suspect, agent: number): Actor {
    let actor = actors.get(agent);
    if (!actor) {
      actor = newActor(agent, this.#survey.values);
      actors.set(agent, actor);
    }
    return actor;
  }
}

/** `parts` is iterated twice. */
export function clientsIn(survey: DaySurvey, parts: Iterable<Part>): Client[] {
  const gatherer = new ClientGatherer(survey);
  for (const part of parts) gatherer.addNotable(part);
  for (const part of parts) gatherer.addOrdinary(part);
  return gatherer.clients();
}
