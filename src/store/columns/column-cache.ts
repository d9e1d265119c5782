import type { Database } from '../sqlite/database.js';
import { COLUMN_NAMES } from './chunk-arrays.js';
import { type ChunkExtent, type ColumnName, type PackedColumn, packedColumn } from './columns.js';
import { release } from './release.js';

const MOST_KEPT_BYTES = 96 * 2 ** 20;
const OVERHEAD_BYTES = 256;

/**
 * Reads packed columns. One that is read a second time is kept, up to a limit: a report will want it again, while a
 * single question would only pay for the memory. The requests must not change meanwhile.
 */
export class ColumnCache {
  readonly #db: Database;
  /** Null for a column that was read but not kept. */
  readonly #kept = new Map<number, PackedColumn | null>();
  #keptBytes = 0;
  /** The other columns of the last chunk. */
  readonly #passing = new Map<ColumnName, PackedColumn>();
  #chunkId = 0;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Valid until another chunk is read. */
  read(chunk: ChunkExtent, name: ColumnName): PackedColumn {
    if (chunk.id !== this.#chunkId && this.#passing.size > 0) {
      for (const column of this.#passing.values()) release(column);
      this.#passing.clear();
    }
    this.#chunkId = chunk.id;
    const key = chunk.id * COLUMN_NAMES.length + COLUMN_NAMES.indexOf(name);
    const kept = this.#kept.get(key);
    const known = kept ?? this.#passing.get(name);
    if (known) return known;
    const column = packedColumn(this.#db, chunk, name);
    const keeps = kept === null && this.#keptBytes < MOST_KEPT_BYTES;
    this.#kept.set(key, keeps ? column : null);
    if (keeps) this.#keptBytes += column.byteLength + OVERHEAD_BYTES;
    else this.#passing.set(name, column);
    return column;
  }
}
