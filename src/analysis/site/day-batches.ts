import type { ChunkExtent, PackedColumn } from '../../store/columns/columns.js';
import { lowerBound } from '../../text/typed-arrays.js';
import { DAY } from '../../time/calendar.js';
import { MARGIN } from '../traffic/chunk-columns.js';
import type { DayPart } from './day-rows.js';
import { markedRows } from './row-loops.js';

/*
 * A day's suspects are judged a batch at a time, so that memory does not grow with the size of a scan. What is kept for
 * the whole day is one number for each of their rows.
 */

/** A batch has about this many rows. Their objects take some 30 MiB. */
export const BATCH_ROWS = 60_000;
/** A client's own objects take as much memory as this many rows. */
const ROWS_PER_CLIENT = 3;

/** The rows of one batch that lie in one chunk, in their order. */
export type BatchPart = readonly [chunk: ChunkExtent, rows: Uint32Array];

export class DayBatches {
  readonly #chunks: ChunkExtent[] = [];
  /** The rows of each batch, numbered through all the chunks. */
  readonly #batches: Uint32Array[] = [];

  /** `isSuspect` has a 1 at each of the ids in `suspects`. */
  constructor(day: number, parts: Iterable<DayPart>, isSuspect: Uint8Array, suspects: readonly number[]) {
    const ids = new Uint32Array(suspects).sort();
    const counts = new Uint32Array(ids.length);
    for (const { columns, rows } of parts) countRows(columns.get('client'), rows, isSuspect, ids, counts);
    const groups = groupClients(counts);
    // A client that is too large for a batch is cut by time, so its rows are kept with their times.
    const lists = groups.sizes.map((size) => (size > BATCH_ROWS ? new Float64Array(size) : new Uint32Array(size)));
    const filled = new Uint32Array(lists.length);
    let first = 0;
    for (const { columns, rows } of parts) {
      const [clients, times] = columns.several('client', 'time');
      const since = columns.chunk.min_time - (day * DAY - MARGIN);
      for (const row of markedRows(rows, clients, isSuspect)) {
        const group = lists.length === 1 ? 0 : groups.ofClient[lowerBound(clients[row], ids)];
        const time = groups.sizes[group] > BATCH_ROWS ? Math.floor((since + times[row]) / 1000) : 0;
        lists[group][filled[group]++] = time * 2 ** 32 + first + row;
      }
      this.#chunks.push(columns.chunk);
      first += columns.chunk.requests;
    }
    this.#batches = lists.flatMap((list) => (list instanceof Uint32Array ? list : cutByTime(list)));
  }

  get bytes(): number {
    return this.#batches.reduce((sum, { byteLength }) => sum + byteLength, 0);
  }

  get length(): number {
    return this.#batches.length;
  }

  partsOf(batch: number): BatchPart[] {
    const numbers = this.#batches[batch];
    let [first, end] = [0, 0];
    return this.#chunks.flatMap((chunk): BatchPart[] => {
      const [start, base] = [end, first];
      first += chunk.requests;
      while (numbers[end] < first) end++;
      return end > start ? [[chunk, numbers.subarray(start, end).map((number) => number - base)]] : [];
    });
  }
}

function countRows(
  clients: PackedColumn,
  rows: Int32Array,
  isSuspect: Uint8Array,
  ids: Uint32Array,
  counts: Uint32Array,
): void {
  for (const row of markedRows(rows, clients, isSuspect)) counts[lowerBound(clients[row], ids)]++;
}

/** Puts clients into groups of at most `BATCH_ROWS`. A client with more is a group of its own. */
function groupClients(counts: Uint32Array): { ofClient: Uint32Array; sizes: number[] } {
  const sizes: number[] = [];
  let weight = Infinity;
  const ofClient = counts.map((count) => {
    if (weight + count > BATCH_ROWS) {
      sizes.push(0);
      weight = 0;
    }
    weight += count + ROWS_PER_CLIENT;
    sizes[sizes.length - 1] += count;
    return sizes.length - 1;
  });
  return { ofClient, sizes };
}

/** The pieces have equal lengths, so that the last is never too short to show what its client is doing. */
function cutByTime(timedRows: Float64Array): Uint32Array[] {
  timedRows.sort();
  const pieces = Math.ceil(timedRows.length / BATCH_ROWS);
  const endOf = (piece: number): number => Math.round((piece * timedRows.length) / pieces);
  // Copying into 32 bits drops the time.
  return Array.from({ length: pieces }, (_, i) => new Uint32Array(timedRows.subarray(endOf(i), endOf(i + 1))).sort());
}
