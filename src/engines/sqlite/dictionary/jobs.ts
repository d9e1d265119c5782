import type { Expression } from '../../../query/expression.js';
import { release } from '../../../store/columns/release.js';
import type { SharedTable } from '../../../store/columns/selected-rows.js';
import type { Database } from '../../../store/sqlite/database.js';
import { Batches, type Wanted } from './batches.js';
import { soleDerivedValue } from './derivations.js';
import { compileTogether, idReader, ValueReader } from './reader.js';
import { textTest } from './text-tests.js';

/** A pass over a dictionary, as data, so that any thread can do any batch of it. */
export interface Job {
  readonly table: SharedTable;
  readonly wanted: Wanted;
  /** The texts of some values, or the ids for which one condition holds. */
  readonly gives: 'texts' | 'ids';
  readonly expressions: readonly Expression[];
}

/** What one batch gives: the arrays of `Texts`, of which only the ids count if that is all the job gives. */
export interface Piece {
  readonly ids: Int32Array;
  readonly bytes: Uint8Array;
  readonly ends: Int32Array;
}

function passingIds(
  db: Database,
  table: SharedTable,
  batches: Batches,
  condition: Expression,
): (batch: number) => Int32Array {
  const value = soleDerivedValue(condition);
  const test = value && textTest(condition);
  if (!value || !test) return idReader(db, table, batches, compileTogether([condition]));
  const read = new ValueReader(db, table, [value]).over(batches);
  return (batch) => {
    const texts = read(batch);
    let count = 0;
    for (let i = 0; i < texts.ids.length; i++) if (test(texts, i)) texts.ids[count++] = texts.ids[i];
    release(texts.bytes);
    return texts.ids.subarray(0, count);
  };
}

export interface PreparedJob {
  readonly batches: number;
  piece(batch: number): Piece;
}

export function prepareJob(db: Database, { table, wanted, gives, expressions }: Job): PreparedJob {
  const batches = new Batches(db, table, wanted);
  if (gives === 'texts')
    return { batches: batches.count, piece: new ValueReader(db, table, expressions).over(batches) };
  const read = passingIds(db, table, batches, expressions[0]);
  return {
    batches: batches.count,
    piece: (batch) => ({ ids: read(batch), bytes: new Uint8Array(0), ends: new Int32Array(0) }),
  };
}
