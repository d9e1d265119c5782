import { LogsieveError } from '../../errors.js';
import type { Database } from '../sqlite/database.js';
import { ColumnCache, type ReadableColumn } from './column-cache.js';
import type { ChunkExtent, PackedColumn } from './columns.js';
import { type IdTable, idsFit } from './dictionaries.js';
import {
  extracted,
  findAllowed,
  findBetween,
  gatherIds,
  gatherNumbers,
  keepAllowed,
  keepMarked,
  type RowList,
} from './row-lists.js';

/**
 * A few rows of a chunk, with a cache of their columns. Further questions about these requests then read nothing from
 * the database, which speeds up the explorer under a narrow filter.
 */
interface Extract {
  readonly rows: RowList;
  readonly columns: Map<ReadableColumn, PackedColumn>;
}

/** Some of a chunk's requests. */
export interface ChunkPart {
  readonly chunk: ChunkExtent;
  readonly count: number;
  readonly extract?: Extract;
  /** Their row numbers in the extract if there is one, and otherwise in the chunk. Undefined means all rows. */
  readonly rows?: RowList;
}

/** A rough size of the objects that make up a part. */
const PART_OVERHEAD_BYTES = 400;
/** A rough size of an extract once a report has read its columns. */
const EXTRACT_BYTES = { fixed: 1100, perRow: 24 };
/** A part becomes an extract if it has at most one in this many of its chunk's requests. */
const SPARSE = 16;

export function wholeChunk(chunk: ChunkExtent): ChunkPart {
  return { chunk, count: chunk.requests };
}

/** Estimates the memory that a part takes. */
export function bytesOfPart({ count, extract, rows }: ChunkPart): number {
  if (rows) return PART_OVERHEAD_BYTES + rows.byteLength;
  return PART_OVERHEAD_BYTES + (extract ? EXTRACT_BYTES.fixed + EXTRACT_BYTES.perRow * count : 0);
}

/**
 * A cursor over parts of chunks, which gives the columns of the current part. A column is valid up to `count`, and
 * until the next call of `start`. Callers must not modify it, and the stored requests must not change meanwhile.
 */
export class SelectedRows {
  readonly #cache: ColumnCache;
  #part = wholeChunk({ id: 0, requests: 0, min_time: 0, max_time: 0 });
  /** The columns of the current part that have been read. */
  readonly #current = new Map<ReadableColumn, Int32Array | Float64Array>();
  #spare = new Map<ReadableColumn, Int32Array | Float64Array>();
  #found = new Int32Array(0);

  /** `names` are the dictionaries whose ids will be read. `state` is for the `ColumnCache`. */
  constructor(db: Database, names: readonly IdTable[], state: string | undefined) {
    if (!idsFit(db, names))
      throw new LogsieveError(
        `${db.name} has numbered more than 2 billion values, which is the limit. Import into a new database.`,
      );
    this.#cache = new ColumnCache(db, state);
  }

  get chunk(): ChunkExtent {
    return this.#part.chunk;
  }

  get count(): number {
    return this.#part.count;
  }

  start(part: ChunkPart): void {
    if (part.chunk.requests > this.#found.length) {
      this.#found = new Int32Array(2 * part.chunk.requests);
      this.#spare = new Map();
    }
    this.#current.clear();
    this.#part = part;
  }

  /** Returns the requests from `since` to before `until`. The current part must be a whole chunk. */
  between(since: number, until: number): ChunkPart {
    const first = this.chunk.min_time;
    return this.#partOfFound(findBetween(this.#found, this.#column('time'), since - first, until - first));
  }

  /** The requests whose id in a column has a 1 in `allowed`. */
  allowed(name: IdTable, allowed: Uint8Array): ChunkPart {
    const [ids, { rows }] = [this.#column(name), this.#part];
    return this.#partOfFound(
      rows ? keepAllowed(this.#found, rows, ids, allowed) : findAllowed(this.#found, ids, allowed),
    );
  }

  /** The requests that have a 1 in `marks`. */
  marked(marks: Uint8Array): ChunkPart {
    return this.#partOfFound(keepMarked(this.#found, this.#part.rows, marks));
  }

  ids(name: IdTable): Int32Array {
    return this.#selected(name, Int32Array, gatherIds);
  }

  /** Returns a column of numbers in the form that `pack` gives it. */
  numbers(name: Exclude<ReadableColumn, IdTable>): Float64Array {
    return this.#selected(name, Float64Array, gatherNumbers);
  }

  #partOfFound(count: number): ChunkPart {
    const { chunk, extract } = this.#part;
    if (count === this.count) return this.#part;
    if (count === 0) return { chunk, count };
    const found = this.#found.subarray(0, count);
    const rows = chunk.requests <= 2 ** 16 ? new Uint16Array(found) : found.slice();
    if (extract || count * SPARSE > chunk.requests) return { chunk, count, extract, rows };
    return { chunk, count, extract: { rows, columns: new Map() } };
  }

  #selected<Column extends Int32Array | Float64Array>(
    name: ReadableColumn,
    Type: new (length: number) => Column,
    gather: (into: Column, rows: RowList, values: PackedColumn) => void,
  ): Column {
    const known = this.#current.get(name);
    if (known) return known as Column;
    const column = (this.#spare.get(name) as Column | undefined) ?? new Type(this.#found.length);
    if (this.#part.rows) gather(column, this.#part.rows, this.#column(name));
    else column.set(this.#column(name));
    this.#spare.set(name, column);
    this.#current.set(name, column);
    return column;
  }

  /** Returns a column of the current part's extract, or of its chunk if it has no extract. */
  #column(name: ReadableColumn): PackedColumn {
    const { extract } = this.#part;
    if (!extract) return this.#cache.read(this.chunk, name);
    const column = extract.columns.get(name) ?? extracted(this.#cache.read(this.chunk, name), extract.rows);
    extract.columns.set(name, column);
    return column;
  }
}
