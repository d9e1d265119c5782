import type { Database } from '../sqlite/database.js';
import { COLUMN_NAMES, isMark, MARK_NAMES, type MarkName } from './chunk-arrays.js';
import { type ChunkExtent, type ColumnName, type PackedColumn, packedColumn } from './columns.js';
import { idLimit } from './dictionaries.js';
import { markColumn } from './marks.js';
import { release } from './release.js';

export type ReadableColumn = ColumnName | MarkName;
const READABLE: readonly ReadableColumn[] = [...COLUMN_NAMES, ...MARK_NAMES];

const MOST_KEPT_BYTES = 96 * 2 ** 20;
/** What a question about a dictionary takes for each of its ids, beside the cache. The cache leaves room for that. */
const WORKING_BYTES_PER_ID = 12;
const OVERHEAD_BYTES = 256;

/**
 * Reads packed columns, and caches a column the second time that it is read. A report reads each column many times,
 * while a single question would only waste the memory. A full cache evicts nothing, because a scan in order would evict
 * every column just before its next use. The requests must not change while this is in use.
 */
export class ColumnCache {
  readonly #db: Database;
  /** Null for a column that was read but not kept. */
  readonly #kept = new Map<number, PackedColumn | null>();
  /** How many more bytes may be kept. */
  #room: number;
  /** The uncached columns of the current chunk. They are freed when another chunk is read. */
  readonly #transient = new Map<ReadableColumn, PackedColumn>();
  #chunkId = 0;

  constructor(db: Database) {
    this.#db = db;
    this.#room = MOST_KEPT_BYTES - WORKING_BYTES_PER_ID * Math.max(idLimit(db, 'path'), idLimit(db, 'client'));
  }

  /** The result is valid until another chunk is read. */
  read(chunk: ChunkExtent, name: ReadableColumn): PackedColumn {
    if (chunk.id !== this.#chunkId && this.#transient.size > 0) {
      for (const column of this.#transient.values()) release(column);
      this.#transient.clear();
    }
    this.#chunkId = chunk.id;
    const key = chunk.id * READABLE.length + READABLE.indexOf(name);
    const kept = this.#kept.get(key);
    const known = kept ?? this.#transient.get(name);
    if (known) return known;
    const column = isMark(name) ? markColumn(this.#db, chunk, name) : packedColumn(this.#db, chunk, name);
    const keeps = kept === null && this.#room > 0;
    this.#kept.set(key, keeps ? column : null);
    if (keeps) this.#room -= column.byteLength + OVERHEAD_BYTES;
    else this.#transient.set(name, column);
    return column;
  }
}
