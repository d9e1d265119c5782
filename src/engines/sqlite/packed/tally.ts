import type { LRUCache } from 'lru-cache';
import { SUMS } from '../../../query/measures.js';
import { ID_TABLES, type IdTable } from '../../../store/columns/dictionaries.js';
import type { SelectedRows } from '../../../store/columns/selected-rows.js';
import { scratch } from '../dictionary/scratch.js';
import { dictionaryOf } from '../sql/statement.js';
import {
  type AdditiveSum,
  adderOf,
  durationsFor,
  isAdditive,
  mergeByCode,
  type Operands,
  type Sum,
  sumKey,
  type Totals,
  timeOf,
} from './additive-sums.js';
import { countCombinations } from './combinations.js';
import type { Grouping } from './grouping.js';
import type { PerRequest } from './keys.js';
import type { PackedScanner, Selected } from './scanner.js';
import { distinctClients, type Gathered, type GroupedRows, gather, percentiles } from './visitors-and-percentiles.js';

const REQUESTS = SUMS.requests as AdditiveSum;

/** The number of durations that a sum of durations adds up. */
const timedFor = (sum: Sum): Sum => ({ kind: 'durations', aggregate: 'count', operands: sum.operands });

/**
 * A dictionary of up to this many ids is counted by id first. Questions about browsers, systems and bots then share one
 * pass.
 */
const MOST_IDS = 2 ** 20;

function cacheKey(selected: Selected, name: IdTable | undefined, sum: Sum): string {
  return `${selected.name} ${name} ${sumKey(sum)}`;
}

function placesOf(groups: Int32Array, count: number, spare: number, before: Int32Array): Int32Array {
  for (let i = 0; i < count; i++) groups[i] = spare - before[groups[i]];
  return groups;
}

/** The aggregates of some groups of requests. Each is computed when it is first needed. */
export class Tally {
  readonly grouping: Grouping;
  readonly #scanner: PackedScanner;
  /** A cache of totals by id, shared with later questions. */
  readonly #byId: LRUCache<string, Totals>;
  /** The groups that this tally covers. Undefined means all. */
  readonly #chosen: Int32Array | undefined;
  readonly #totals = new Map<string, Totals>();

  constructor(scanner: PackedScanner, grouping: Grouping, byId: LRUCache<string, Totals>, chosen?: Int32Array) {
    this.#scanner = scanner;
    this.grouping = grouping;
    this.#byId = byId;
    this.#chosen = chosen;
  }

  /** Returns a tally of only these groups, renumbered from 0 in the given order. */
  only(groups: Int32Array): Tally {
    const tally = new Tally(this.#scanner, this.grouping, this.#byId, groups);
    for (const [name, totals] of this.#totals) {
      const chosen = new Float64Array(groups.length);
      for (let i = 0; i < groups.length; i++) chosen[i] = totals[groups[i]];
      tally.#totals.set(name, chosen);
    }
    return tally;
  }

  /** Computes these aggregates in as few passes as possible. */
  load(sums: readonly Sum[]): void {
    const all = [REQUESTS, ...sums.filter(({ kind }) => kind === 'durations').map(timedFor), ...sums];
    const missing = [...new Map(all.map((sum) => [sumKey(sum), sum]))].filter(([name]) => !this.#totals.has(name));
    const additive = missing.map(([, sum]) => sum).filter(isAdditive);
    if (additive.length > 0)
      for (const [i, totals] of this.#added(additive).entries()) this.#totals.set(sumKey(additive[i]), totals);
    const gathered = new Map<string, Gathered>();
    for (const [name, sum] of missing) {
      const requests = this.#loaded(REQUESTS);
      if (sum.kind === 'visitors') this.#totals.set(name, this.#visitors(requests));
      if (sum.kind === 'combinations')
        this.#totals.set(
          name,
          countCombinations(this.#scanner, this.grouping.selected, sum, this.#groupNumbers(), requests.length),
        );
      if (sum.kind !== 'percentile') continue;
      const condition = JSON.stringify(sum.operands);
      const durationsOf = durationsFor(sum, (each) => this.#scanner.test(this.grouping.selected, each));
      const durations = gathered.get(condition) ?? gather(this.#groupedRows(), requests, durationsOf);
      gathered.set(condition, durations);
      this.#totals.set(name, percentiles(durations, sum.fraction));
    }
  }

  /** Returns the number of requests in each group. */
  requests(): Totals {
    this.load([]);
    return this.#loaded(REQUESTS);
  }

  /** Returns a function from a group that has requests to the value that SQL would give, with NaN for NULL. */
  valueOf(sum: Sum): (group: number) => number {
    this.load([sum]);
    const totals = this.#loaded(sum);
    if (sum.kind === 'seen') return (group) => timeOf(sum, totals[group]);
    if (sum.kind !== 'durations' || sum.aggregate === 'count') return (group) => totals[group];
    const timed = this.#loaded(timedFor(sum));
    return (group) => (timed[group] > 0 ? totals[group] - timed[group] : Number.NaN);
  }

  #loaded(sum: Sum): Totals {
    return this.#totals.get(sumKey(sum)) as Totals;
  }

  /** The dictionary that `source` names, if it is small enough for the requests to be counted by its ids. */
  #smallTable(source: string | undefined): IdTable | undefined {
    const name = ID_TABLES.find((each) => each === source);
    const mostIds = Math.min(MOST_IDS, 4 * this.grouping.selected.count);
    return name && this.#scanner.idLimit(name) <= mostIds ? name : undefined;
  }

  #visitors(requests: Totals): Totals {
    // A report's list of top clients needs the requests by client too.
    if (this.grouping.varying.length > 0 || !this.#smallTable('client'))
      return distinctClients(this.#groupedRows(), requests, this.#scanner.idLimit('client'));
    const [byId] = this.#addedById([REQUESTS], 'client');
    return new Uint32Array(requests.length).fill(byId.subarray(1).filter((count) => count > 0).length);
  }

  #added(sums: readonly AdditiveSum[]): Totals[] {
    const { grouping } = this;
    const inOnePass = (size: number, used: () => number): Totals[] =>
      this.#add(sums, this.#groupedRows(), size).map((all) => scratch(all).subarray(0, used()));
    // The requests of all other groups are added to one spare group, which is then cut off.
    const chosen = this.#chosen?.length;
    if (chosen !== undefined) return inOnePass(chosen + 1, () => chosen);
    const [key, ...others] = grouping.varying;
    const name = this.#smallTable(key?.source);
    return others.length === 0 && (name || !key)
      ? this.#addedFromIds(sums, name, key?.codeOfId ?? (() => 0))
      : inOnePass(grouping.most, () => grouping.count);
  }

  /**
   * Adds up groups that follow from the id in the table `name`, or the one group if there is none. A count of the
   * requests that pass a condition on a dictionary needs no pass of its own: it follows from the requests by id.
   */
  #addedFromIds(sums: readonly AdditiveSum[], name: IdTable | undefined, codeOf: (id: number) => number): Totals[] {
    const { selected, most } = this.grouping;
    const tested = sums.map(({ kind, operands: [condition] }) => {
      const table = kind === 'requests' && condition ? this.#smallTable(dictionaryOf(condition)) : undefined;
      return name === undefined || name === table ? table : undefined;
    });
    const others = sums.filter((_, i) => !tested[i]);
    const byId = this.#addedById(others, name);
    return sums.map((sum, i) => {
      const table = tested[i];
      if (!table) return scratch(mergeByCode(sum, byId[others.indexOf(sum)], codeOf, most));
      const passing = this.#scanner.dictionaries.passing(table, sum.operands[0], this.#scanner.idsInUse(selected));
      const [requests] = this.#addedById([REQUESTS], table);
      const passed = requests.map((count, id) => count * passing[id]);
      return scratch(mergeByCode(sum, passed, codeOf, most));
    });
  }

  /** Without a dictionary, all requests are counted under id 0. */
  #addedById(sums: readonly AdditiveSum[], name: IdTable | undefined): Totals[] {
    const { selected } = this.grouping;
    const names = sums.map((sum) => cacheKey(selected, name, sum));
    const known = names.map((each) => this.#byId.get(each));
    const missing = sums.filter((_, i) => !known[i]);
    const byId = this.#rowsWith((rows) => (name ? rows.ids(name) : 0));
    const added = missing.length > 0 ? this.#add(missing, byId, name ? this.#scanner.idLimit(name) : 1) : [];
    return sums.map((sum, i) => {
      const totals = known[i] ?? added[missing.indexOf(sum)];
      if (!known[i]) this.#byId.set(names[i], totals);
      return totals;
    });
  }

  #add(sums: readonly AdditiveSum[], grouped: GroupedRows, size: number): Totals[] {
    const [scanner, { selected }] = [this.#scanner, this.grouping];
    const operands: Operands = {
      testOf: (condition) => scanner.test(selected, condition),
      numbersOf(value) {
        const table = dictionaryOf(value) as IdTable;
        return [table, scanner.dictionaries.numbers(table, value, scanner.idsInUse(selected))];
      },
    };
    const adders = sums.map((sum) => adderOf(sum, size, operands));
    for (const [rows, groups] of grouped) for (const adder of adders) adder.add(rows, groups);
    return adders.map(({ totals }) => totals);
  }

  #groupedRows(): GroupedRows {
    return this.#rowsWith(this.#groupNumbers());
  }

  #groupNumbers(): (rows: SelectedRows) => PerRequest {
    const { grouping } = this;
    const chosen = this.#chosen;
    if (!chosen) return (rows) => grouping.groupsOf(rows);
    // Places are counted back from the spare group, so that nearly all are 0, and pages of zeros take no memory.
    const spare = chosen.length;
    const before = scratch(new Int32Array(grouping.count));
    for (let i = 0; i < spare; i++) before[chosen[i]] = spare - i;
    return (rows) => {
      const groups = grouping.groupsOf(rows);
      return typeof groups === 'number' ? spare - before[groups] : placesOf(groups, rows.count, spare, before);
    };
  }

  *#rowsWith(groupsOf: (rows: SelectedRows) => PerRequest): GroupedRows {
    for (const rows of this.#scanner.rowsOf(this.grouping.selected)) yield [rows, groupsOf(rows)];
  }
}
