import type { Database } from '../sqlite/database.js';
import { COLUMN_NAMES, isMark, MARK_NAMES, type MarkName } from './chunk-arrays.js';
import { type ChunkExtent, type ColumnName, type PackedColumn, packedColumn } from './columns.js';
import { idLimit } from './dictionaries.js';
import { markColumn } from './marks.js';
import { release } from './release.js';

export type ReadableColumn = ColumnName | MarkName;
const READABLE: readonly ReadableColumn[] = [...COLUMN_NAMES, ...MARK_NAMES];

/** With the other caches full too, the page of ten million requests then takes under 400 MiB. */
const MOST_KEPT_BYTES = 64 * 2 ** 20;
/** What a question about a dictionary takes for each of its ids, beside the cache. The cache leaves room for that. */
const WORKING_BYTES_PER_ID = 12;
const OVERHEAD_BYTES = 256;

interface Kept {
  /** Null for a column that was read but not kept. */
  readonly columns: Map<number, PackedColumn | null>;
  /** How many more bytes may be kept. */
  room: number;
}

/** The explorer opens a snapshot for each click, so the columns are kept for as long as the database is unchanged. */
let shared: { readonly state: string; readonly kept: Kept } | undefined;

/**
 * Reads packed columns, and caches a column the second time that it is read. A report reads each column many times,
 * while a single question would only waste the memory. A full cache evicts nothing, because a scan in order would evict
 * every column just before its next use. The requests must not change while this is in use.
 */
export class ColumnCache {
  readonly #db: Database;
  readonly #kept: Kept;
  /** The uncached columns of the current chunk. They are freed when another chunk is read. */
  readonly #transient = new Map<ReadableColumn, PackedColumn>();
  #chunkId = 0;

  /** `state` is a text that changes whenever the database does. A writer's own changes do not show in it. */
  constructor(db: Database, state: string | undefined) {
    const room = MOST_KEPT_BYTES - WORKING_BYTES_PER_ID * Math.max(idLimit(db, 'path'), idLimit(db, 'client'));
    const own = { columns: new Map(), room };
    const isShared = state !== undefined && db.readonly;
    if (isShared && shared?.state !== state) shared = { state, kept: own };
    this.#db = db;
    this.#kept = isShared && shared ? shared.kept : own;
  }

  /** The result is valid until another chunk is read. */
  read(chunk: ChunkExtent, name: ReadableColumn): PackedColumn {
    if (chunk.id !== this.#chunkId && this.#transient.size > 0) {
      for (const column of this.#transient.values()) release(column);
      this.#transient.clear();
    }
    this.#chunkId = chunk.id;
    const key = chunk.id * READABLE.length + READABLE.indexOf(name);
    const kept = this.#kept.columns.get(key);
    const known = kept ?? this.#transient.get(name);
    if (known) return known;
    const column = isMark(name) ? markColumn(this.#db, chunk, name) : packedColumn(this.#db, chunk, name);
    const keeps = kept === null && this.#kept.room > 0;
    this.#kept.columns.set(key, keeps ? column : null);
    if (keeps) this.#kept.room -= column.byteLength + OVERHEAD_BYTES;
    else this.#transient.set(name, column);
    return column;
  }
}
