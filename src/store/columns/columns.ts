import { DamageError, type Database, run, scalar } from '../sqlite/database.js';
import type { HitColumns } from './batch.js';
import { COLUMN_NAMES, type ColumnName, dropArrays, loadArray, MARK_NAMES, saveArray } from './chunk-arrays.js';
import { idRange } from './line-ids.js';

export type { ColumnName };

/*
 * Each chunk keeps its requests a second time, as one packed array per column. Counting ten million requests from
 * these takes a fraction of a second, where SQLite takes ten seconds over rows. They are always written in the same
 * transaction as the rows.
 */

/** What a reader of columns needs to know of a chunk. */
export interface ChunkExtent {
  readonly id: number;
  readonly requests: number;
  readonly min_time: number;
  readonly max_time: number;
}

/**
 * Packs a column into the narrowest typed array that fits. Times are stored relative to the first, and durations plus
 * one. NaN becomes 0, and a column of zeros takes no space.
 */
export function pack(name: ColumnName, values: Float64Array): PackedColumn {
  const [least, greatest] = extremes(values);
  const base = name === 'time' ? least : name === 'duration' ? -1 : 0;
  const most = Math.max(0, greatest - base);
  if (most === 0) return new Uint8Array(0);
  if (most >= 2 ** 32) return values.map((value) => value - base || 0);
  const narrow = new (most >= 2 ** 16 ? Uint32Array : most >= 2 ** 8 ? Uint16Array : Uint8Array)(values.length);
  narrow.set(base === 0 ? values : lessBase(values, base));
  return narrow;
}

function lessBase(values: Float64Array, base: number): Float64Array {
  const less = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) less[i] = values[i] - base;
  return less;
}

/** Returns the least and the greatest value, ignoring NaN. */
export function extremes(values: Float64Array): [least: number, most: number] {
  let least = Infinity;
  let most = -Infinity;
  for (let i = 0; i < values.length; i++) {
    if (values[i] < least) least = values[i];
    if (values[i] > most) most = values[i];
  }
  return [least, most];
}

/** Returns the columns of `chunks` that summarise these requests. */
export function extentOf({
  time,
  duration,
}: HitColumns): Record<'requests' | 'min_time' | 'max_time' | 'timed', number | null> {
  const [first, last] = time.length === 0 ? [null, null] : extremes(time);
  return { requests: time.length, min_time: first, max_time: last, timed: Number(extremes(duration)[1] >= 0) };
}

/** Writes a chunk's columns and everything else that is derived from its rows. */
export function saveColumns(db: Database, chunkId: number, hits: HitColumns): void {
  if (hits.time.length === 0) dropArrays(db, chunkId, [...COLUMN_NAMES, ...MARK_NAMES]);
  else for (const name of COLUMN_NAMES) saveArray(db, chunkId, name, pack(name, hits[name]));
  run(
    db,
    'UPDATE chunks SET requests = @requests, min_time = @min_time, max_time = @max_time, timed = @timed WHERE id = ?',
    extentOf(hits),
    chunkId,
  );
}

const IN_ROWS: Partial<Record<ColumnName, string>> = {
  line: 'id & 1048575',
  time: 'time_ms',
  bytes: 'bytes',
  duration: 'duration_us',
};

/**
 * Reads one column of a chunk from its rows. Fetching one JSON array is several times faster than fetching single
 * values.
 */
export function columnOfRows(db: Database, chunkId: number, name: ColumnName): Float64Array {
  const sql = `SELECT json_group_array(${IN_ROWS[name] ?? `${name}_id`}) FROM hits WHERE id BETWEEN ? AND ?`;
  const values: (number | null)[] = JSON.parse(scalar(db, sql, ...idRange(chunkId)));
  const column = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) column[i] = values[i] ?? Number.NaN;
  return column;
}

export function columnsOfRows(db: Database, chunkId: number): HitColumns {
  return Object.fromEntries(COLUMN_NAMES.map((name) => [name, columnOfRows(db, chunkId, name)])) as HitColumns;
}

/** Derives a chunk's columns from its rows again, after those have changed. */
export function rebuildColumns(db: Database, chunkId: number): void {
  saveColumns(db, chunkId, columnsOfRows(db, chunkId));
}

export type PackedColumn = Uint8Array | Uint16Array | Uint32Array | Float64Array;

const TYPES = new Map<number, new (data: ArrayBuffer) => PackedColumn>([
  [1, Uint8Array],
  [2, Uint16Array],
  [4, Uint32Array],
  [8, Float64Array],
]);

/** Returns one column of a chunk in the form that `pack` gives it. */
export function packedColumn(db: Database, { id, requests }: ChunkExtent, name: ColumnName): PackedColumn {
  const stored = loadArray(db, id, name);
  const data = stored.hasChecksum ? stored.data : (pack(name, columnOfRows(db, id, name)).buffer as ArrayBuffer);
  if (data.byteLength === 0) return new Uint8Array(requests);
  const Type = TYPES.get(data.byteLength / requests);
  if (!Type) throw new DamageError(db.name);
  return new Type(data);
}

/** Reads one column of chunk after chunk into the same array, so that loops over it see one array type. */
export class ColumnReader {
  readonly #db: Database;
  readonly #name: ColumnName;
  #values = new Float64Array(0);
  #chunkId = 0;

  constructor(db: Database, name: ColumnName) {
    this.#db = db;
    this.#name = name;
  }

  /**
   * The result is valid until the next call. Entries beyond the chunk's number of requests are left over from earlier
   * calls.
   */
  read(chunk: ChunkExtent): Float64Array {
    const { id, requests, min_time } = chunk;
    if (id === this.#chunkId) return this.#values;
    this.#chunkId = id;
    if (this.#values.length < requests) this.#values = new Float64Array(requests);
    const values = this.#values;
    values.set(packedColumn(this.#db, chunk, this.#name));
    if (this.#name === 'time') for (let i = 0; i < requests; i++) values[i] += min_time;
    return values;
  }
}
