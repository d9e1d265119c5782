import { idLimit, type SharedTable } from '../../../store/columns/dictionaries.js';
import type { Database } from '../../../store/sqlite/database.js';
import { idColumn, tableSql } from '../sql/statement.js';

const BATCH_IDS = 2048;
/** Looking up one value by its id costs as much as scanning this many. */
export const LOOK_UP_COST = 3;

/** The ids to read, in rising order. Undefined means all ids. */
export type WantedIds = Int32Array | undefined;

/**
 * Cuts the wanted rows of a dictionary into batches. SQLite hands over a batch as one concatenated value, which costs a
 * tenth of fetching its rows one by one.
 */
export class Batches {
  readonly count: number;
  /** The FROM and WHERE of one batch. */
  readonly from: string;
  readonly #wanted: WantedIds;
  readonly #length: number;

  constructor(db: Database, table: SharedTable, wanted: WantedIds) {
    this.#wanted = wanted;
    this.#length = wanted?.length ?? idLimit(db, table);
    this.count = Math.ceil(this.#length / BATCH_IDS);
    this.from = wanted
      ? `FROM json_each(@ids) wanted CROSS JOIN ${tableSql(table)} WHERE ${idColumn(table)} = wanted.value`
      : `FROM ${tableSql(table)} WHERE ${idColumn(table)} BETWEEN @first AND @last`;
  }

  parameters(batch: number): object {
    const first = batch * BATCH_IDS;
    return this.#wanted ? { ids: `[${this.ids(batch).join()}]` } : { first, last: first + BATCH_IDS - 1 };
  }

  /** Returns the ids of a batch. Ids whose rows were deleted may be among them. */
  ids(batch: number): Int32Array {
    const [start, end] = [batch * BATCH_IDS, Math.min((batch + 1) * BATCH_IDS, this.#length)];
    if (this.#wanted) return this.#wanted.slice(start, end);
    const ids = new Int32Array(end - start);
    for (let i = 0; i < ids.length; i++) ids[i] = start + i;
    return ids;
  }
}
