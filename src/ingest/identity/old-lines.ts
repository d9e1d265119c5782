import { lineTimes } from '../../store/chunks/chunks.js';
import { chunkOfLine } from '../../store/chunks/line-arrays.js';
import { CHUNK_SPAN } from '../../store/columns/batch.js';
import type { Database } from '../../store/sqlite/database.js';
import { LineIndex } from './line-index.js';
import type { ParsedLines } from './parsed-lines.js';
import type { StoredChunk } from './stored-chunk.js';

/*
 * Finds the lines that releases 1.0 and 1.1 stored, which have running hashes but no fingerprints. A request is sought
 * by its time. A pruned or rejected line has no time, so those are tried one by one.
 */

/**
 * Trying takes time, and a 32-bit hash is matched by chance once in four billion tries. So an import may try for a few
 * seconds at first, and earns more with each line that it looks for.
 */
const TRIES = { atFirst: 60_000_000, perStoredLine: 4, perSoughtLine: 100 };

function timeKey(time: number): number {
  return Math.imul(Math.floor(time / 1000) ^ (time % 1000), 0x9e37_79b1) || 1;
}

export class OldLines {
  readonly #db: Database;
  readonly #byTime = new LineIndex();
  readonly #chunks = new Map<number, StoredChunk>();
  readonly #timeless: { readonly chunk: StoredChunk; readonly indexes: Uint32Array }[] = [];
  /** Where in `#timeless` the last line was found. A log's next line is most likely soon after it. */
  #found = { list: 0, at: 0 };
  #tries = TRIES.atFirst;

  constructor(db: Database) {
    this.#db = db;
  }

  add(chunk: StoredChunk): void {
    const { record, fingerprints } = chunk;
    if (!fingerprints || !chunk.hasHashes) return;
    const times = lineTimes(this.#db, record);
    const keys = fingerprints.map((known, i) => (known || Number.isNaN(times[i]) ? 0 : timeKey(times[i])));
    const indexes = keys.map((_, i) => i).filter((i) => fingerprints[i] + keys[i] === 0);
    this.#chunks.set(record.id, chunk);
    if (record.requests > 0) this.#byTime.add(record.id * CHUNK_SPAN, keys);
    if (indexes.length > 0) this.#timeless.push({ chunk, indexes });
    this.#tries += TRIES.perStoredLine * indexes.length;
  }

  /** The ids of the old requests that equal a line. */
  requestsLike(lines: ParsedLines, line: number): number[] {
    const ids: number[] = [];
    const key = this.#byTime.size > 0 && lines.isRequest(line) ? timeKey(lines.times[line]) : 0;
    for (let entry = key && this.#byTime.entry(key); entry !== 0; entry = this.#byTime.entry(key, entry)) {
      const id = this.#byTime.idOf(entry);
      const chunk = this.#chunks.get(chunkOfLine(id));
      if (chunk?.fingerprints?.[id % CHUNK_SPAN] === 0 && chunk.has(id % CHUNK_SPAN, lines, line)) ids.push(id);
    }
    return ids;
  }

  /** The id of an old line without a request that equals a line, or 0. */
  timelessLike(lines: ParsedLines, line: number): number {
    const lists = this.#timeless;
    const time = lines.times[line];
    this.#tries += TRIES.perSoughtLine;
    for (
      let step = 0, from = this.#found.at;
      step <= lists.length && lists.length > 0 && this.#tries > 0;
      step++, from = 0
    ) {
      const list = (this.#found.list + step) % lists.length;
      const { chunk, indexes } = lists[list];
      const { id, first_time, last_time } = chunk.record;
      this.#tries--;
      if (time < Number(first_time) || time > Number(last_time)) continue;
      for (let at = from; at < indexes.length; at++, this.#tries--) {
        if (chunk.fingerprints?.[indexes[at]] !== 0 || !chunk.has(indexes[at], lines, line)) continue;
        this.#found = { list, at };
        return id * CHUNK_SPAN + indexes[at];
      }
    }
    return 0;
  }
}
