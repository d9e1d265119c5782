import { lineTimes } from '../../store/chunks/chunks.js';
import { chunkOfLine } from '../../store/chunks/line-arrays.js';
import { CHUNK_SPAN } from '../../store/columns/line-ids.js';
import type { Database } from '../../store/sqlite/database.js';
import { LineIndex } from './line-index.js';
import type { ParsedLines } from './parsed-lines.js';
import type { StoredChunk } from './stored-chunk.js';

/*
 * Finds the lines that releases 1.0 and 1.1 stored, which have running hashes but no fingerprints. A request is found
 * by its time. Pruned and rejected lines have no stored time, so they are tried one by one.
 */

/**
 * How many lines an import may try. Trials take time, and one in four billion matches a 32-bit hash by chance. The
 * budget lasts a few seconds at first, and grows with the number of stored and sought lines.
 */
const TRIAL_BUDGET = { atFirst: 60_000_000, perStoredLine: 4, perSoughtLine: 100 };

function timeKey(time: number): number {
  return Math.imul(Math.floor(time / 1000) ^ (time % 1000), 0x9e37_79b1) || 1;
}

export class LegacyLines {
  readonly #db: Database;
  readonly #byTime = new LineIndex();
  readonly #chunks = new Map<number, StoredChunk>();
  readonly #untimed: { readonly chunk: StoredChunk; readonly indexes: Uint32Array }[] = [];
  /** Where in `#untimed` the last line was found. The log's next line is probably soon after it. */
  #lastFound = { list: 0, at: 0 };
  #budget = TRIAL_BUDGET.atFirst;

  constructor(db: Database) {
    this.#db = db;
  }

  add(chunk: StoredChunk): void {
    const { record, fingerprints } = chunk;
    if (!fingerprints || !chunk.hasHashes) return;
    const times = lineTimes(this.#db, record);
    const keys = fingerprints.map((known, i) => (known || Number.isNaN(times[i]) ? 0 : timeKey(times[i])));
    const indexes = keys.map((_, i) => i).filter((i) => fingerprints[i] === 0 && keys[i] === 0);
    this.#chunks.set(record.id, chunk);
    if (record.requests > 0) this.#byTime.add(record.id * CHUNK_SPAN, keys);
    if (indexes.length > 0) this.#untimed.push({ chunk, indexes });
    this.#budget += TRIAL_BUDGET.perStoredLine * indexes.length;
  }

  /** The ids of the legacy requests that equal a line. */
  findByTime(lines: ParsedLines, line: number): number[] {
    const ids: number[] = [];
    const key = this.#byTime.size > 0 && lines.isRequest(line) ? timeKey(lines.times[line]) : 0;
    for (let entry = key && this.#byTime.entry(key); entry !== 0; entry = this.#byTime.entry(key, entry)) {
      const id = this.#byTime.idOf(entry);
      const chunk = this.#chunks.get(chunkOfLine(id));
      if (chunk?.fingerprints?.[id % CHUNK_SPAN] === 0 && chunk.equalsLine(id % CHUNK_SPAN, lines, line)) ids.push(id);
    }
    return ids;
  }

  /** The id of a pruned or rejected legacy line that equals a line, or 0. */
  findByTrial(lines: ParsedLines, line: number): number {
    const lists = this.#untimed;
    const time = lines.times[line];
    this.#budget += TRIAL_BUDGET.perSoughtLine;
    if (lists.length === 0) return 0;
    // The search starts at the last find and goes once around, so it ends with the start of the list that it began in.
    for (let step = 0; step <= lists.length && this.#budget > 0; step++) {
      const list = (this.#lastFound.list + step) % lists.length;
      const { chunk, indexes } = lists[list];
      const { id, first_time, last_time } = chunk.record;
      this.#budget--;
      if (time < Number(first_time) || time > Number(last_time)) continue;
      for (let at = step === 0 ? this.#lastFound.at : 0; at < indexes.length; at++, this.#budget--) {
        if (chunk.fingerprints?.[indexes[at]] !== 0 || !chunk.equalsLine(indexes[at], lines, line)) continue;
        this.#lastFound = { list, at };
        return id * CHUNK_SPAN + indexes[at];
      }
    }
    return 0;
  }
}
