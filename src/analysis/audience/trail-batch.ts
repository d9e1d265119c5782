import { isPageRole, ROLES, roleOfAnswer } from '../../audience/roles.js';
import { type Step, stepsBySite, type Trail } from '../../audience/steps.js';
import type { PackedColumn } from '../../store/columns/columns.js';
import { loadMarks, type Marks, saveMarks } from '../../store/columns/marks.js';
import { gatherIds } from '../../store/columns/row-lists.js';
import { suspiciousLines } from '../../store/findings/findings.js';
import type { Database } from '../../store/sqlite/database.js';
import { lowerBound } from '../../text/typed-arrays.js';
import { DAY } from '../../time/calendar.js';
import type { DayChunk } from './day-chunks.js';
import { labelHash, type StepValues } from './step-values.js';

/** A client with more requests in a day is judged in stretches, so that their objects do not fill the memory. */
const MOST_STEPS = 50_000;

const COPIED = ['line', 'kind', 'client', 'path', 'query', 'referer', 'agent', 'detail'] as const;
const FIELDS = [...COPIED, 'time', 'label', 'suspicious', 'role'] as const;

const IS_PAGE = ROLES.map(isPageRole);

const isToday = (step: Step): boolean => step.isToday;

/** Spreads addresses and agents evenly. */
export function mix(client: number, agent: number): number {
  const hash = Math.imul(Math.imul(client, 0x9e37_79b1) ^ agent, 0x85eb_ca6b);
  return (hash ^ (hash >>> 15)) >>> 1;
}

function copy(into: Int32Array, at: number, values: PackedColumn, rows: Int32Array): void {
  const [first, last] = [rows[0], rows[rows.length - 1]];
  if (last - first + 1 === rows.length) into.set(values.subarray(first, last + 1), at);
  else gatherIds(into.subarray(at), rows, values);
}

function copyTimes(into: Int32Array, at: number, times: PackedColumn, rows: Int32Array, plus: number): void {
  for (let i = 0; i < rows.length; i++) into[at + i] = times[rows[i]] + plus;
}

function copyMarks(into: Marks, marks: Marks, lines: Int32Array, times: Int32Array): void {
  for (let i = 0; i < marks.length; i++) if (times[i] >= 0 && times[i] < DAY) into[lines[i]] = marks[i];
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
  readonly #day: number;
  readonly #values: StepValues;
  /** Times count from the start of the day. */
  readonly #columns: Readonly<Record<(typeof FIELDS)[number], Int32Array>>;
  readonly #chunks: { readonly id: number; readonly start: number; readonly end: number }[] = [];
  readonly #grouping: Grouping;

  /** `size` is the number of rows in `chunks`. */
  constructor(db: Database, values: StepValues, day: number, chunks: Iterable<DayChunk>, size: number) {
    this.#day = day;
    this.#values = values;
    this.verdicts = new Uint8Array(size);
    this.visits = new Uint32Array(size);
    this.#columns = Object.fromEntries(FIELDS.map((name) => [name, new Int32Array(size)])) as Record<
      (typeof FIELDS)[number],
      Int32Array
    >;
    for (const chunk of chunks) this.#add(db, chunk);
    const { client, agent, path, referer } = this.#columns;
    values.learnPaths(path);
    values.learnReferers(referer);
    values.learnAgents(agent);
    this.#findRoles();
    this.#grouping = groupingOf(client, agent);
  }

  /** Calls `visit` for each trail that has a request within the day itself. */
  eachTrail(visit: (trail: Trail) => void): void {
    const { starts } = this.#grouping;
    for (let i = 1; i < starts.length; i++) this.#visitClient(starts[i - 1], starts[i], visit);
  }

  /** The same, but it may pass over trails that are no browser's or that have no page. */
  eachBrowser(visit: (trail: Trail) => void): void {
    const { agent, role } = this.#columns;
    const { indexes, starts } = this.#grouping;
    for (let i = 1; i < starts.length; i++) {
      let page = starts[i - 1];
      while (page < starts[i] && !IS_PAGE[role[indexes[page]]]) page++;
      if (page < starts[i] && this.#values.agent(agent[indexes[page]]).claim === 'browser')
        this.#visitClient(starts[i - 1], starts[i], visit);
    }
  }

  /** Writes the marks of the requests within the day itself. */
  save(db: Database): void {
    const { line, time } = this.#columns;
    for (const { id, start, end } of this.#chunks) {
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

  #add(db: Database, { label, columns, rows }: DayChunk): void {
    const { id, min_time } = columns.chunk;
    const start = this.#chunks.at(-1)?.end ?? 0;
    const end = start + rows.length;
    if (end === start) return;
    const own = this.#columns;
    for (const name of COPIED) copy(own[name], start, columns.get(name), rows);
    copyTimes(own.time, start, columns.get('time'), rows, min_time - this.#day * DAY);
    own.label.fill(labelHash(label), start, end);
    const lines = own.line.subarray(start, end);
    for (const line of suspiciousLines(db, id, lines[0], lines[lines.length - 1])) {
      const at = lowerBound(line, lines);
      if (lines[at] === line) own.suspicious[start + at] = 1;
    }
    this.#chunks.push({ id, start, end });
  }

  #findRoles(): void {
    const values = this.#values;
    const { path, query, referer, role } = this.#columns;
    for (let i = 0; i < role.length; i++) {
      role[i] = values.pathRole(path[i]);
      // Only the queries of pages matter.
      if (!IS_PAGE[role[i]]) query[i] = 0;
    }
    values.learnQueries(query);
    for (let i = 0; i < role.length; i++)
      if (IS_PAGE[role[i]]) role[i] = values.pageRole(path[i], query[i], referer[i]);
  }

  #visitClient(start: number, end: number, visit: (trail: Trail) => void): void {
    const { indexes } = this.#grouping;
    for (let from = start; from < end; from += MOST_STEPS) {
      const steps = new Array<Step>(Math.min(end - from, MOST_STEPS));
      for (let i = 0; i < steps.length; i++) steps[i] = this.#step(indexes[from + i]);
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
    if (steps.some(isToday)) visit({ clientId, agentId, agent: this.#values.agent(agentId), site, steps });
  }

  #step(index: number): Step {
    const columns = this.#columns;
    const values = this.#values;
    const { method, status, isHttp1, site } = values.exchange(columns.kind[index]);
    const time = columns.time[index];
    const pathId = columns.path[index];
    const query = columns.query[index];
    const referer = columns.referer[index];
    return {
      index,
      time,
      isToday: time >= 0 && time < DAY,
      site: site || columns.label[index],
      hasHost: site !== 0,
      label: columns.label[index],
      role: roleOfAnswer(ROLES[columns.role[index]], status),
      pathId,
      path: values.pathHash(pathId),
      campaignId: query !== 0 && values.mayNameCampaign(query) ? query : 0,
      detailId: columns.detail[index],
      method,
      status,
      isHttp1,
      referer: values.referer(referer),
      refererPath: values.refererPath(referer),
      isSuspicious: columns.suspicious[index] === 1,
    };
  }
}
