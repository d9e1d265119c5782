import type { Expression } from '../../../query/expression.js';
import type { Selection, TimeRange } from '../../../query/question.js';
import type { ChunkExtent } from '../../../store/columns/columns.js';
import { ID_TABLES, type IdTable, idLimit, type SharedTable } from '../../../store/columns/dictionaries.js';
import { bytesOfPart, type ChunkPart, SelectedRows, wholeChunk } from '../../../store/columns/selected-rows.js';
import { all, type Database, first } from '../../../store/sqlite/database.js';
import { LOOK_UP_COST, type WantedIds } from '../dictionary/batches.js';
import { Dictionaries, type IdsInUse } from '../dictionary/dictionaries.js';
import { stateOf } from '../dictionary/result-cache.js';
import { scratch, withScratch } from '../dictionary/scratch.js';
import { sizedCache } from '../dictionary/sized-cache.js';
import { dictionaryOf } from '../sql/statement.js';
import { isTestable, type RowTest, rowTest } from './row-tests.js';

/** The requests that pass those conditions of a selection that the packed columns can test. */
export interface Selected {
  /** A cache key: equal names mean the same requests. */
  readonly name: string;
  /** No part is empty. */
  readonly parts: readonly ChunkPart[];
  readonly count: number;
}

/** Room for most of ten million requests, and for a part of those. */
const MOST_KEPT_BYTES = 32 * 2 ** 20;
/** With more requests than this for each id, most ids are in use, and listing them does not pay. */
const MOST_REQUESTS_PER_ID = 2;

/** Returns the number of requests in the largest of the selected chunks. */
export function largestChunkOf({ parts }: Selected): number {
  return parts.reduce((most, { chunk }) => Math.max(most, chunk.requests), 0);
}

function selectedOf(name: string, parts: readonly ChunkPart[]): Selected {
  return { name, parts, count: parts.reduce((total, { count }) => total + count, 0) };
}

function markIds(seen: Uint8Array, ids: Int32Array, count: number, found: Int32Array, known: number): number {
  let total = known;
  for (let i = 0; i < count; i++) {
    if (seen[ids[i]] === 0) found[total++] = ids[i];
    seen[ids[i]] = 1;
  }
  return total;
}

/**
 * Finds the requests of a selection in the packed columns of one snapshot. Each condition narrows the result of those
 * before it. Every result is cached, because a report asks many questions under the same conditions.
 */
export class PackedScanner {
  readonly db: Database;
  readonly dictionaries: Dictionaries;
  readonly #rows: SelectedRows;
  readonly #selections = sizedCache<Selected>(MOST_KEPT_BYTES, ({ parts }) =>
    parts.reduce((sum, part) => sum + bytesOfPart(part), 0),
  );
  #span: TimeRange | undefined;

  constructor(db: Database) {
    this.db = db;
    this.dictionaries = new Dictionaries(db);
    this.#rows = new SelectedRows(db, ID_TABLES, stateOf(db));
  }

  /** `later` are the conditions that are left to SQL. */
  select({ since = 0, until = Number.MAX_SAFE_INTEGER, conditions }: Selection): Selected & { later: Expression[] } {
    const later = conditions.filter((condition) => !isTestable(condition));
    const tested = conditions.filter((condition) => !later.includes(condition));
    // A bound that excludes nothing is dropped, so that the selection shares its cache key with the unbounded one.
    this.#span ??= first<TimeRange>(
      this.db,
      'SELECT min(min_time) AS first, max(max_time) AS last FROM chunks WHERE requests > 0',
    );
    const from = since <= (this.#span?.first ?? 0) ? 0 : since;
    const to = until > (this.#span?.last ?? 0) ? Number.MAX_SAFE_INTEGER : until;
    return { ...this.#select(from, to, tested), later };
  }

  /** Yields the selected requests of each chunk. Each value is valid until the next one is requested. */
  *rowsOf({ parts }: Selected): Generator<SelectedRows> {
    for (const part of parts) {
      this.#rows.start(part);
      yield this.#rows;
    }
  }

  /**
   * Keeps the requests whose id in a column has a 1 in `allowed`. `reason` must identify `allowed`, as it becomes part
   * of the name.
   */
  withIds(selected: Selected, name: IdTable, allowed: Uint8Array, reason: string): Selected {
    return selectedOf(
      selected.name + reason,
      this.#narrow(selected.parts, (rows) => rows.allowed(name, allowed)),
    );
  }

  /** Keeps the requests that pass a condition that `isTestable`. */
  where(selected: Selected, condition: Expression): Selected {
    return this.#cached(selected.name + JSON.stringify(condition), () => this.#passing(selected, condition));
  }

  /** Builds the test for a condition that `isTestable`. The test is valid only for these requests. */
  test(selected: Selected, condition: Expression): RowTest {
    return rowTest(this.db, condition, (table, part) =>
      this.dictionaries.passing(table, part, this.idsInUse(selected)),
    );
  }

  /** For a few requests only their own values are read, however large the dictionary is. */
  idsInUse(selected: Selected): IdsInUse {
    return (table) => (table === 'chunk' ? undefined : withScratch(() => this.#idsOf(selected, table)));
  }

  idLimit(table: SharedTable): number {
    return idLimit(this.db, table);
  }

  #idsOf(selected: Selected, name: IdTable): WantedIds {
    const limit = this.idLimit(name);
    if (selected.count >= MOST_REQUESTS_PER_ID * limit) return undefined;
    const [seen, found] = [scratch(new Uint8Array(limit)), scratch(new Int32Array(limit))];
    let count = 0;
    for (const rows of this.rowsOf(selected)) {
      count = markIds(seen, rows.ids(name), rows.count, found, count);
      if (count * LOOK_UP_COST > limit) return undefined;
    }
    return found.slice(0, count).sort();
  }

  #select(since: number, until: number, conditions: readonly Expression[]): Selected {
    const last = conditions.at(-1);
    return this.#cached(JSON.stringify([since, until, conditions]), () =>
      last ? this.#passing(this.#select(since, until, conditions.slice(0, -1)), last) : this.#during(since, until),
    );
  }

  #cached(name: string, find: () => readonly ChunkPart[]): Selected {
    const known = this.#selections.get(name);
    if (known) return known;
    const selected = selectedOf(name, find());
    this.#selections.set(name, selected);
    return selected;
  }

  #during(since: number, until: number): ChunkPart[] {
    const sql = `SELECT id, requests, min_time, max_time FROM chunks
      WHERE requests > 0 AND max_time >= ? AND min_time < ? ORDER BY id`;
    const parts = all<ChunkExtent>(this.db, sql, since, until).map(wholeChunk);
    return this.#narrow(
      parts,
      (rows) => (rows.chunk.min_time >= since && rows.chunk.max_time < until) || rows.between(since, until),
    );
  }

  #passing(selected: Selected, condition: Expression): ChunkPart[] {
    const name = dictionaryOf(condition);
    if (name) {
      const allowed = this.dictionaries.passing(name, condition, this.idsInUse(selected));
      return allowed.includes(1) ? this.#narrow(selected.parts, (rows) => rows.allowed(name, allowed)) : [];
    }
    const test = this.test(selected, condition);
    return this.#narrow(selected.parts, (rows) => {
      const marks = test(rows);
      return typeof marks === 'boolean' ? marks : rows.marked(marks);
    });
  }

  /** `keep` returns what is left of a part, or true for all of it and false for none. */
  #narrow(parts: readonly ChunkPart[], keep: (rows: SelectedRows) => ChunkPart | boolean): ChunkPart[] {
    const kept: ChunkPart[] = [];
    for (const part of parts) {
      this.#rows.start(part);
      const left = keep(this.#rows);
      if (left === true) kept.push(part);
      else if (left && left.count > 0) kept.push(left);
    }
    return kept;
  }
}
