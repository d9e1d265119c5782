import type { Expression } from '../../../query/expression.js';
import { idLimit, type SharedTable } from '../../../store/columns/dictionaries.js';
import type { Database } from '../../../store/sqlite/database.js';
import { type Compiled, idColumn } from '../sql/statement.js';
import { Batches, type WantedIds } from './batches.js';
import { idsThatMayShareValue, offsetsToCanonical } from './canonical-ids.js';
import { type Codes, codesOf } from './codes.js';
import { JobRunner } from './job-runner.js';
import { ResultCache, stateOf } from './result-cache.js';
import { routeTestedBy } from './routes.js';
import { scratch, withScratch } from './scratch.js';
import { Texts } from './texts.js';
import { compileTogether, ValueReader } from './value-reader.js';

/** Returns the ids of a table that the selected requests use. It is not called if a result for all ids is cached. */
export type IdsInUse = (table: SharedTable) => WantedIds;

function cacheKey(what: string, expressions: readonly Expression[]): Compiled {
  const { sql, parameters } = compileTogether(expressions);
  return { sql: `${what} ${sql}`, parameters };
}

function mark(marks: Uint8Array, ids: Int32Array): void {
  for (let i = 0; i < ids.length; i++) marks[ids[i]] = 1;
}

function inverted(marks: Uint8Array): Uint8Array {
  const others = new Uint8Array(marks.length);
  for (let id = 0; id < marks.length; id++) others[id] = marks[id] ^ 1;
  return others;
}

function markByCode(marks: Uint8Array, codes: Int32Array, passing: Uint8Array, wanted: WantedIds): void {
  if (wanted) for (const id of wanted) marks[id] = passing[codes[id]];
  else for (let id = 0; id < marks.length; id++) marks[id] = passing[codes[id]];
}

/** Evaluates expressions once for each value of a dictionary, rather than for each request. It serves one snapshot. */
export class Dictionaries {
  readonly runner: JobRunner;
  readonly #db: Database;
  readonly #cache: ResultCache;

  constructor(db: Database) {
    const state = stateOf(db);
    this.#db = db;
    this.#cache = new ResultCache(state);
    this.runner = new JobRunner(db, state);
  }

  /** Yields the values of the wanted ids in batches, in any order. A batch is valid until the next one is requested. */
  *texts(table: SharedTable, values: readonly Expression[], wanted: WantedIds): Generator<Texts> {
    for (const { ids, bytes, ends } of this.runner.run({ table, wanted, gives: 'texts', expressions: values }))
      yield new Texts(ids, bytes, ends);
  }

  /** Assigns codes. Two ids get the same code only if every expression has the same value for both. */
  codes(table: SharedTable, values: readonly Expression[], idsInUse: IdsInUse): Codes {
    const key = cacheKey('codes', values);
    const known = this.#cache.get<Codes>(key);
    if (known) return known;
    const [wanted, limit] = [idsInUse(table), idLimit(this.#db, table)];
    const reader = new ValueReader(this.#db, table, values);
    const codes = codesOf(this.texts(table, values, wanted), reader, limit, wanted?.length ?? limit);
    if (wanted) return { byId: scratch(codes.byId), ids: scratch(codes.ids) };
    this.#cache.set(key, limit, codes);
    return codes;
  }

  /** `value` must pass `hasCanonicalIds`. canonical-ids.ts explains the result. */
  canonicalOffsets(table: SharedTable, value: Expression): Int32Array {
    const key = cacheKey('canonical', [value]);
    const known = this.#cache.get<{ offsets: Int32Array }>(key);
    if (known) return known.offsets;
    const ids = idsThatMayShareValue(this.#db, table, value);
    const offsets = withScratch(() => {
      const codes = this.codes(table, [value], () => ids);
      return offsetsToCanonical(ids, codes);
    });
    this.#cache.set(key, idLimit(this.#db, table), { offsets });
    return offsets;
  }

  /** Returns the value of a numeric expression by id, with 0 for NULL. */
  numbers(table: SharedTable, value: Expression, idsInUse: IdsInUse): Float64Array {
    const key = cacheKey('numbers', [value]);
    const known = this.#cache.get<{ numbers: Float64Array }>(key);
    if (known) return known.numbers;
    const [wanted, { sql, parameters }] = [idsInUse(table), compileTogether([value])];
    const batches = new Batches(this.#db, table, wanted);
    const pairs = `SELECT json_group_array(json_array(${idColumn(table)}, ${sql})) ${batches.from} AND ${sql} <> 0`;
    const read = this.#db.prepare<[object], string>(pairs).pluck();
    const numbers = new Float64Array(idLimit(this.#db, table));
    for (let batch = 0; batch < batches.count; batch++) {
      const found: [number, number][] = JSON.parse(read.get({ ...parameters, ...batches.parameters(batch) }) ?? '[]');
      for (const [id, number] of found) numbers[id] = number;
    }
    if (wanted) return scratch(numbers);
    this.#cache.set(key, numbers.length, { numbers });
    return numbers;
  }

  /** Returns an array by id, with 1 where the condition holds. */
  passing(table: SharedTable, condition: Expression, idsInUse: IdsInUse): Uint8Array {
    // A report often asks for both, such as static files and all the rest.
    if (condition.kind === 'not') return scratch(inverted(this.passing(table, condition.operands[0], idsInUse)));
    const key = cacheKey('passing', [condition]);
    const known = this.#cache.get<{ marks: Uint8Array }>(key);
    if (known) return known.marks;
    const wanted = idsInUse(table);
    const marks = new Uint8Array(idLimit(this.#db, table));
    // Routes are slow in SQL, and many paths share each. So a condition on the route is tested on one path of each.
    const route = routeTestedBy(condition);
    const codes = route && this.codes(table, [route], () => wanted);
    const tested = codes ? codes.ids.filter((id) => id >= 0).sort() : wanted;
    for (const { ids } of this.runner.run({ table, wanted: tested, gives: 'ids', expressions: [condition] }))
      mark(marks, ids);
    if (codes)
      markByCode(
        marks,
        codes.byId,
        Uint8Array.from(codes.ids, (id) => marks[id] ?? 0),
        wanted,
      );
    if (wanted) return scratch(marks);
    this.#cache.set(key, marks.length, { marks });
    return marks;
  }
}
