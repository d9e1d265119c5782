import { chunkExtent, extentsBetween } from '../../store/chunks/chunks.js';
import { type ChunkExtent, ColumnReader } from '../../store/columns/columns.js';
import type { Database } from '../../store/sqlite/database.js';
import { counted } from '../../text/numbers.js';

/* Content identity cannot recognise a slice of a log, or logs joined in a new order. This notices them afterwards. */

/** Comparing is a safety net, so its cost is capped however much two inputs overlap. */
const MOST_CHUNKS = 16;
const MOST_RIVALS = 4;
const MOST_CONSIDERED = 64;
/** A few identical requests are ordinary where one rotated file ends and the next begins. */
const SUSPICIOUS = 5;

const COMPARED = ['time', 'client', 'path', 'kind', 'bytes', 'agent'] as const;

/** The chunks that one input added, and those that it passed over. */
export interface Addition {
  readonly file: string;
  readonly added: readonly number[];
  readonly walked: readonly number[];
}

function sharedTime(a: ChunkExtent, b: ChunkExtent): number {
  return Math.min(a.max_time, b.max_time) - Math.max(a.min_time, b.min_time);
}

/** The chunks of a stretch of time. They are read once for all the inputs of a run, of which there may be very many. */
class Neighbourhood {
  readonly #db: Database;
  /** By their first time. */
  readonly #chunks: ChunkExtent[];
  /** For each, the last time in it or any before it. */
  readonly #reach: number[];
  readonly #columns = new Map<number, Float64Array[]>();

  constructor(db: Database, chunks: ChunkExtent[]) {
    let reach = -Infinity;
    this.#db = db;
    this.#chunks = chunks.sort((a, b) => a.min_time - b.min_time || a.id - b.id);
    this.#reach = this.#chunks.map(({ max_time }) => {
      reach = Math.max(reach, max_time);
      return reach;
    });
  }

  /** The chunks older than `firstId` that overlap a chunk most. */
  rivalsOf(chunk: ChunkExtent, firstId: number, walked: ReadonlySet<number>): ChunkExtent[] {
    const chunks = this.#chunks;
    let [low, high] = [0, chunks.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((chunks[middle].min_time - chunk.max_time || chunks[middle].id - firstId) < 0) low = middle + 1;
      else high = middle;
    }
    const rivals: ChunkExtent[] = [];
    for (let i = low - 1; i >= 0 && this.#reach[i] >= chunk.min_time && rivals.length < MOST_CONSIDERED; i--) {
      const other = chunks[i];
      // Lines appended to a log may repeat its last second; only a longer overlap with its own past is telling.
      if (
        other.max_time >= chunk.min_time &&
        other.id < firstId &&
        (!walked.has(other.id) || sharedTime(chunk, other) > 0)
      )
        rivals.push(other);
    }
    return rivals.sort((a, b) => sharedTime(chunk, b) - sharedTime(chunk, a)).slice(0, MOST_RIVALS);
  }

  /** The times of a chunk's requests that equal one in its rivals. */
  repeatedTimes(chunk: ChunkExtent, rivals: readonly ChunkExtent[]): number[] {
    const keyOf = (columns: readonly Float64Array[], row: number): string =>
      columns.map((values) => values[row]).join();
    // A number that equal requests share, so that text is built only for the few that may be equal.
    const markOf = (columns: readonly Float64Array[], row: number): number =>
      (columns[0][row] + 31 * columns[1][row] + 8191 * columns[2][row]) & 0x3fff_ffff;
    const own = this.#read(chunk);
    const rows = Array.from({ length: chunk.requests }, (_, row) => row);
    const marks = new Set(rows.map((row) => markOf(own, row)));
    const stored = new Set<string>();
    for (const rival of rivals) {
      const theirs = this.#read(rival);
      for (let row = 0; row < rival.requests; row++) if (marks.has(markOf(theirs, row))) stored.add(keyOf(theirs, row));
    }
    return stored.size === 0 ? [] : rows.filter((row) => stored.has(keyOf(own, row))).map((row) => own[0][row]);
  }

  #read(chunk: ChunkExtent): Float64Array[] {
    if (this.#columns.size >= 4 * MOST_RIVALS) this.#columns.clear();
    const columns = this.#columns.get(chunk.id) ?? COMPARED.map((name) => new ColumnReader(this.#db, name).read(chunk));
    this.#columns.set(chunk.id, columns);
    return columns;
  }
}

/** How many of an input's new requests were found to equal requests stored before it, or 0 if too few to tell. */
function countRepeats(around: Neighbourhood, extents: readonly ChunkExtent[], { added, walked }: Addition): number {
  const isWalked = new Set(walked);
  const overlapping = extents
    .map((chunk) => ({ chunk, rivals: around.rivalsOf(chunk, added[0], isWalked) }))
    .filter(({ rivals }) => rivals.length > 0);
  const times = overlapping
    .filter((_, i) => i % Math.ceil(overlapping.length / MOST_CHUNKS) === 0)
    .flatMap(({ chunk, rivals }) => around.repeatedTimes(chunk, rivals));
  const total = extents.reduce((sum, chunk) => sum + chunk.requests, 0);
  const isTelling =
    times.length >= SUSPICIOUS || new Set(times).size > 1 || (times.length === total && walked.length === 0);
  return isTelling ? times.length : 0;
}

/** A sentence for each input whose new requests seem to repeat stored ones. */
export function repeatWarnings(db: Database, label: string, additions: readonly Addition[]): string[] {
  const extents = additions.map(({ added }) => added.flatMap((id) => chunkExtent(db, id) ?? []));
  const every = extents.flat();
  if (every.length === 0) return [];
  const from = every.reduce((least, chunk) => Math.min(least, chunk.min_time), Infinity);
  const to = every.reduce((most, chunk) => Math.max(most, chunk.max_time), 0);
  const around = new Neighbourhood(db, extentsBetween(db, label, from, to));
  return additions.flatMap((addition, i) => {
    const repeats = countRepeats(around, extents[i], addition);
    return repeats === 0
      ? []
      : `${addition.file}: at least ${counted(repeats, 'new request')} equal ones already stored and may now count twice, as happens when logs are cut, edited or joined.`;
  });
}
