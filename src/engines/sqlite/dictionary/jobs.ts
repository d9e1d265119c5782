import type { Expression } from '../../../query/expression.js';
import type { SharedTable } from '../../../store/columns/dictionaries.js';
import type { Database } from '../../../store/sqlite/database.js';
import { Batches, type WantedIds } from './batches.js';
import { compileTogether, idReader, ValueReader } from './value-reader.js';

/** Describes one pass over a dictionary. It is plain data, so any thread can do any batch of it. */
export interface Job {
  readonly table: SharedTable;
  readonly wanted: WantedIds;
  /** `texts` asks for the values of the expressions. `ids` asks for the ids that pass the one expression. */
  readonly gives: 'texts' | 'ids';
  readonly expressions: readonly Expression[];
}

/** The result of one batch: the arrays of `Texts`. For a job that gives ids, `bytes` and `ends` are empty. */
export interface Piece {
  readonly ids: Int32Array;
  readonly bytes: Uint8Array;
  readonly ends: Int32Array;
}

export interface PreparedJob {
  readonly batches: number;
  piece(batch: number): Piece;
}

export function prepareJob(db: Database, { table, wanted, gives, expressions }: Job): PreparedJob {
  const batches = new Batches(db, table, wanted);
  if (gives === 'texts')
    return { batches: batches.count, piece: new ValueReader(db, table, expressions).over(batches) };
  const read = idReader(db, table, batches, compileTogether(expressions));
  return {
    batches: batches.count,
    piece: (batch) => ({ ids: read(batch), bytes: new Uint8Array(0), ends: new Int32Array(0) }),
  };
}
