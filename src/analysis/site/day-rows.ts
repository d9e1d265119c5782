import { extentsBetween } from '../../store/chunks/chunks.js';
import type { ChunkExtent } from '../../store/columns/columns.js';
import { DAY } from '../../time/calendar.js';
import { type ChunkCache, type ChunkColumns, chunksOfDay, MARGIN, MOST_KEPT_ROWS } from '../traffic/chunk-columns.js';
import type { StoredTraffic } from '../traffic/stored-traffic.js';

/** One chunk's share of a day. `rows` include the margins, and `ownRows` do not. */
export interface DayPart {
  readonly columns: ChunkColumns;
  readonly rows: Int32Array;
  readonly ownRows: Int32Array;
}

/** Reads the days of one label. */
export class DayRows {
  readonly #cache: ChunkCache;
  readonly #chunks: readonly ChunkExtent[];

  /** `days` are in rising order. */
  constructor({ db, chunks }: StoredTraffic, label: string, days: readonly number[]) {
    this.#cache = chunks;
    this.#chunks = extentsBetween(db, label, days[0] * DAY - MARGIN, (days[days.length - 1] + 1) * DAY + MARGIN);
  }

  /** Returns the chunks of the day that is read next. */
  turnTo(day: number): ChunkExtent[] {
    const chunks = chunksOfDay(this.#chunks, day);
    this.#cache.turnTo(chunks);
    return chunks;
  }

  columnsOf(chunk: ChunkExtent): ChunkColumns {
    return this.#cache.columnsOf(chunk);
  }

  /** The result can be iterated more than once. */
  partsOf(day: number): Iterable<DayPart> {
    const chunks = this.turnTo(day);
    const [from, to] = [day * DAY, (day + 1) * DAY];
    const partOf = (chunk: ChunkExtent): DayPart => {
      const columns = this.columnsOf(chunk);
      const rows = columns.rowsBetween(from - MARGIN, to + MARGIN);
      const isWithin = chunk.min_time >= from && chunk.max_time < to;
      return { columns, rows, ownRows: isWithin ? rows : columns.rowsBetween(from, to) };
    };
    if (chunks.reduce((sum, { requests }) => sum + requests, 0) <= MOST_KEPT_ROWS)
      return chunks.map(partOf).filter(({ rows }) => rows.length > 0);
    return {
      *[Symbol.iterator](): Generator<DayPart> {
        for (const chunk of chunks) yield partOf(chunk);
      },
    };
  }
}
