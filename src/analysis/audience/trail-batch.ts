import { type Agent, type Step, stepsBySite, type Trail } from '../../audience/steps.js';
import { loadMarks, type Marks, saveMarks } from '../../store/columns/marks.js';
import type { Database } from '../../store/sqlite/database.js';
import { IS_PAGE, isWithinDay, type StepColumns, stepAt } from './step-columns.js';
import type { VerdictIds } from './verdict-ids.js';

/** A client with more requests in a day is judged in stretches, so that their objects do not fill the memory. */
const MOST_STEPS = 50_000;

const isToday = (step: Step): boolean => step.isToday;

/** Spreads addresses and agents evenly. */
export function mix(client: number, agent: number): number {
  const hash = Math.imul(Math.imul(client, 0x9e37_79b1) ^ agent, 0x85eb_ca6b);
  return (hash ^ (hash >>> 15)) >>> 1;
}

function copyMarks(into: Marks, marks: Marks, lines: Int32Array, times: Int32Array): void {
  for (let i = 0; i < marks.length; i++) if (isWithinDay(times[i])) into[lines[i]] = marks[i];
}

/** The requests of a batch, sorted by address and agent. Each keeps its order, and they come in that of their first. */
interface Grouping {
  readonly indexes: Int32Array;
  /** Where each address and agent starts in `indexes`, and then the end. */
  readonly starts: Int32Array;
}

/** Numbers the pairs of an address and an agent from 0, and returns how many there are. */
function numberPairs(clients: Int32Array, agents: Int32Array, numbers: Int32Array): number {
  const slots = new Int32Array(2 ** Math.ceil(Math.log2(2 * clients.length + 1))).fill(-1);
  const mask = slots.length - 1;
  let count = 0;
  for (let i = 0; i < clients.length; i++) {
    // The batches were cut by `mix` too, so its arguments are swapped here.
    let slot = mix(agents[i], clients[i]) & mask;
    while (slots[slot] >= 0 && (clients[slots[slot]] !== clients[i] || agents[slots[slot]] !== agents[i]))
      slot = (slot + 1) & mask;
    numbers[i] = slots[slot] < 0 ? count++ : numbers[slots[slot]];
    slots[slot] = i;
  }
  return count;
}

function groupingOf(clients: Int32Array, agents: Int32Array): Grouping {
  const numbers = new Int32Array(clients.length);
  const starts = new Int32Array(numberPairs(clients, agents, numbers) + 1);
  const indexes = new Int32Array(numbers.length);
  for (let i = 0; i < numbers.length; i++) starts[numbers[i]]++;
  for (let i = 1; i < starts.length; i++) starts[i] += starts[i - 1];
  for (let i = numbers.length - 1; i >= 0; i--) indexes[--starts[numbers[i]]] = i;
  return { indexes, starts };
}

/** Some of a day's addresses and agents, with all their requests as columns, and the marks that those are to get. */
export class TrailBatch {
  /** By `Step.index`. */
  readonly verdicts: Uint8Array;
  readonly visits: Uint32Array;
  readonly #columns: StepColumns;
  readonly #grouping: Grouping;

  constructor(columns: StepColumns) {
    this.verdicts = new Uint8Array(columns.time.length);
    this.visits = new Uint32Array(columns.time.length);
    this.#columns = columns;
    this.#grouping = groupingOf(columns.client, columns.agent);
  }

  get reachesIntoDay(): boolean {
    return this.#columns.time.some(isWithinDay);
  }

  /**
   * Calls `visit` for each trail that has a request within the day itself. Most are those of bots or of sites with an
   * obstacle. So a client that is not suspicious and keeps to one site is marked at once, if `foregone` has its verdict.
   */
  eachTrail(
    foregone: (agent: Agent, site: number, label: number) => VerdictIds | undefined,
    visit: (trail: Trail) => void,
  ): void {
    const { agent, label, values } = this.#columns;
    const { indexes, starts } = this.#grouping;
    for (let i = 1; i < starts.length; i++) {
      const first = indexes[starts[i - 1]];
      const site = this.#quietSite(starts[i - 1], starts[i]);
      const ids = site === 0 ? undefined : foregone(values.agent(agent[first]), site, label[first]);
      if (ids) this.#markAll(starts[i - 1], starts[i], ids);
      else this.#visitClient(starts[i - 1], starts[i], visit);
    }
  }

  /** Calls `visit` for the same trails, but may pass over those that are no browser's or that have no page. */
  eachBrowser(visit: (trail: Trail) => void): void {
    const { agent, role, values } = this.#columns;
    const { indexes, starts } = this.#grouping;
    for (let i = 1; i < starts.length; i++) {
      let page = starts[i - 1];
      while (page < starts[i] && !IS_PAGE[role[indexes[page]]]) page++;
      if (page < starts[i] && values.agent(agent[indexes[page]]).claim === 'browser')
        this.#visitClient(starts[i - 1], starts[i], visit);
    }
  }

  /** Writes the marks of the requests within the day itself. */
  save(db: Database): void {
    const { line, time, chunks } = this.#columns;
    for (const { id, start, end } of chunks) {
      for (const [name, own] of [
        ['verdict', this.verdicts],
        ['visit', this.visits],
      ] as const) {
        const marks = loadMarks(db, id, name, line[end - 1] + 1);
        copyMarks(marks, own.subarray(start, end), line.subarray(start), time.subarray(start));
        saveMarks(db, id, name, marks);
      }
    }
  }

  /** The one site of a client's requests. It is 0 if they have several sites or labels, or if one is suspicious. */
  #quietSite(start: number, end: number): number {
    const { kind, label, suspicious, exchanges } = this.#columns;
    const { indexes } = this.#grouping;
    const first = indexes[start];
    const { site } = exchanges[kind[first]];
    for (let at = start; at < end; at++) {
      const index = indexes[at];
      if (suspicious[index] === 1 || label[index] !== label[first] || exchanges[kind[index]].site !== site) return 0;
    }
    return site || label[first];
  }

  #markAll(start: number, end: number, ids: VerdictIds): void {
    for (let at = start; at < end; at++) {
      const step = stepAt(this.#columns, this.#grouping.indexes[at]);
      if (step.isToday) this.verdicts[step.index] = ids.withoutVisit(step);
    }
  }

  #visitClient(start: number, end: number, visit: (trail: Trail) => void): void {
    const { indexes } = this.#grouping;
    for (let from = start; from < end; from += MOST_STEPS) {
      const steps = new Array<Step>(Math.min(end - from, MOST_STEPS));
      for (let i = 0; i < steps.length; i++) steps[i] = stepAt(this.#columns, indexes[from + i]);
      this.#visitSteps(steps, visit);
    }
  }

  #visitSteps(steps: Step[], visit: (trail: Trail) => void): void {
    let isSorted = true;
    let isOneSite = true;
    for (let i = 1; i < steps.length; i++) {
      isSorted &&= steps[i - 1].time <= steps[i].time;
      isOneSite &&= steps[i].site === steps[0].site;
    }
    if (!isSorted) steps.sort((a, b) => a.time - b.time);
    if (isOneSite) this.#visitTrail(steps[0].site, steps, visit);
    else for (const [site, own] of stepsBySite(steps)) this.#visitTrail(site, own, visit);
  }

  #visitTrail(site: number, steps: readonly Step[], visit: (trail: Trail) => void): void {
    const clientId = this.#columns.client[steps[0].index];
    const agentId = this.#columns.agent[steps[0].index];
    if (steps.some(isToday)) visit({ clientId, agentId, agent: this.#columns.values.agent(agentId), site, steps });
  }
}
