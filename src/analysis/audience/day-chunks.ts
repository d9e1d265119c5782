import type { ChunkExtent } from '../../store/columns/columns.js';
import { all } from '../../store/sqlite/database.js';
import { DAY } from '../../time/calendar.js';
import { type ChunkCache, type ChunkColumns, chunksOfDay, MARGIN } from '../traffic/chunk-columns.js';
import type { StoredTraffic } from '../traffic/stored-traffic.js';

type LabelledChunk = ChunkExtent & { readonly label: string };

/** One chunk's share of a day, with the margins. */
export interface DayChunk {
  readonly label: string;
  readonly columns: ChunkColumns;
  readonly rows: Int32Array;
}

/**
 * Reads days in rising order, across all labels, because one visit may reach several servers. The chunks come in the
 * order of time, so that requests of the same second keep the order of their log however it was imported.
 */
export class DayChunks {
  readonly #cache: ChunkCache;
  readonly #chunks: readonly LabelledChunk[];

  constructor({ db, chunks }: StoredTraffic, firstDay: number) {
    const sql = `SELECT id, requests, label, min_time, max_time FROM chunks
      WHERE requests > 0 AND max_time >= ? ORDER BY min_time, max_time, label, id`;
    this.#cache = chunks;
    this.#chunks = all(db, sql, firstDay * DAY - MARGIN);
  }

  *of(day: number): Generator<DayChunk> {
    const chunks = chunksOfDay(this.#chunks, day);
    this.#cache.turnTo(chunks);
    for (const chunk of chunks) {
      const columns = this.#cache.columnsOf(chunk);
      const rows = columns.rowsBetween(day * DAY - MARGIN, (day + 1) * DAY + MARGIN);
      if (rows.length > 0) yield { label: chunk.label, columns, rows };
    }
  }
}
