import { COLUMN_NAMES } from '../../store/columns/chunk-arrays.js';
import { type ChunkExtent, type ColumnName, type PackedColumn, packedColumn } from '../../store/columns/columns.js';
import { findBetween } from '../../store/columns/row-lists.js';
import { type ValueFinding, valueFindings } from '../../store/findings/findings.js';
import type { Database } from '../../store/sqlite/database.js';
import { lowerBound } from '../../text/typed-arrays.js';
import { DAY, MINUTE } from '../../time/calendar.js';

/**
 * A day is read with this much of the days around it, so that midnight cuts no burst or visit. The triggers of
 * migration 005 use the same margin.
 */
export const MARGIN = 15 * MINUTE;

/** A chunk that spans more time than this is read for many days, so its rows are sorted by time once. */
const MANY_DAYS = 8 * DAY;

function inOrderOf(times: PackedColumn): [rows: Int32Array, times: Float64Array] {
  const rows = new Int32Array(times.length).map((_, row) => row).sort((a, b) => times[a] - times[b]);
  return [rows, Float64Array.from(rows, (row) => times[row])];
}

/** Holds 0, 1, 2 and so on. The row list of a whole chunk is a view of its start. */
let everyRow = new Int32Array(0);

type Columns = Readonly<Record<ColumnName, PackedColumn>>;

/** The packed columns of one chunk, each read when it is first wanted. */
export class ChunkColumns {
  readonly chunk: ChunkExtent;
  readonly #db: Database;
  readonly #read = new Map<ColumnName, PackedColumn>();
  #all: Columns | undefined;
  #findings: [row: number, findings: ValueFinding[]][] | undefined;
  /** The rows in the order of time, and their times. */
  #byTime: readonly [rows: Int32Array, times: Float64Array] | undefined;

  constructor(db: Database, { id, requests, min_time, max_time }: ChunkExtent) {
    this.#db = db;
    this.chunk = { id, requests, min_time, max_time };
  }

  /** Times are relative to the chunk's earliest. */
  get(name: ColumnName): PackedColumn {
    const column = this.#read.get(name) ?? packedColumn(this.#db, this.chunk, name);
    this.#read.set(name, column);
    return column;
  }

  several(...names: ColumnName[]): PackedColumn[] {
    return names.map((name) => this.get(name));
  }

  /** For code that takes one row at a time. */
  get all(): Columns {
    this.#all ??= Object.fromEntries(COLUMN_NAMES.map((name) => [name, this.get(name)])) as Columns;
    return this.#all;
  }

  /** Returns the stored findings of single values for each of `rows` that has any. Both lists are sorted by row. */
  findingsIn(rows: Int32Array): [row: number, findings: ValueFinding[]][] {
    this.#findings ??= [...valueFindings(this.#db, this.chunk.id)].map(([line, found]) => [
      lowerBound(line, this.get('line')),
      found,
    ]);
    return this.#findings.filter(([row]) => rows[lowerBound(row, rows)] === row);
  }

  /** The rows from `from` to before `to`. */
  rowsBetween(from: number, to: number): Int32Array {
    const { requests, min_time, max_time } = this.chunk;
    if (max_time - min_time > MANY_DAYS) {
      this.#byTime ??= inOrderOf(this.get('time'));
      const [rows, times] = this.#byTime;
      return rows.slice(lowerBound(from - min_time, times), lowerBound(to - min_time, times)).sort();
    }
    if (min_time < from || max_time >= to) {
      const rows = new Int32Array(requests);
      return rows.subarray(0, findBetween(rows, this.get('time'), from - min_time, to - min_time));
    }
    if (everyRow.length < requests) everyRow = new Int32Array(2 * requests).map((_, row) => row);
    return everyRow.subarray(0, requests);
  }

  /** Returns the days that, with their margins, contain any of the chunk's requests. */
  days(): Set<number> {
    const { min_time, max_time } = this.chunk;
    const days = new Set<number>();
    const times = max_time - min_time < DAY - 2 * MARGIN ? [0, max_time - min_time] : this.get('time');
    for (const time of times)
      days.add(Math.floor((min_time + time - MARGIN) / DAY)).add(Math.floor((min_time + time + MARGIN) / DAY));
    return days;
  }
}

/** A request's columns take about 30 bytes. The rest of a busier day is read again for each pass. */
export const MOST_KEPT_ROWS = 2_000_000;
/** An import of up to this many requests stays in memory from the first pass over its days to the last. */
const ROWS_OF_A_SMALL_IMPORT = 1_250_000;

/** Keeps columns for the many passes of the site rules and the audience. The requests must not change meanwhile. */
export class ChunkCache {
  readonly #db: Database;
  readonly #kept = new Map<number, ChunkColumns>();
  #rows = 0;
  #keepsOtherDays = true;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Call this with the chunks of a day before reading them. A quiet site has many days in one chunk. */
  turnTo(chunks: readonly ChunkExtent[]): void {
    const rows = chunks.reduce((sum, { id, requests }) => sum + (this.#kept.has(id) ? 0 : requests), this.#rows);
    this.#keepsOtherDays &&= rows <= ROWS_OF_A_SMALL_IMPORT;
    if (this.#keepsOtherDays) return;
    const wanted = new Set(chunks.map(({ id }) => id));
    for (const [id, { chunk }] of this.#kept)
      if (!wanted.has(id) && this.#kept.delete(id)) this.#rows -= chunk.requests;
  }

  columnsOf(chunk: ChunkExtent): ChunkColumns {
    const kept = this.#kept.get(chunk.id);
    if (kept) return kept;
    const columns = new ChunkColumns(this.#db, chunk);
    if (this.#rows + chunk.requests > MOST_KEPT_ROWS) return columns;
    this.#rows += chunk.requests;
    this.#kept.set(chunk.id, columns);
    return columns;
  }
}

/** Those of some chunks that reach into a day or its margins. */
export function chunksOfDay<Chunk extends ChunkExtent>(chunks: readonly Chunk[], day: number): Chunk[] {
  const [from, to] = [day * DAY - MARGIN, (day + 1) * DAY + MARGIN];
  return chunks.filter(({ min_time, max_time }) => max_time >= from && min_time < to);
}
