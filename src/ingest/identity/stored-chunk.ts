import { type Chunk, lineTimes, rejectedLines } from '../../store/chunks/chunks.js';
import { lineFingerprints, lineHashes, lineSources, saveFingerprints } from '../../store/chunks/line-arrays.js';
import type { Database } from '../../store/sqlite/database.js';
import type { ParsedLines } from './parsed-lines.js';

/** What it takes to tell whether a line is one of a stored chunk's. */
export class StoredChunk {
  readonly record: Chunk;
  /** Kept only while some are missing, or have to stand in for running hashes that were lost. */
  readonly fingerprints: Uint32Array | undefined;
  readonly #db: Database;
  readonly #hashes: Uint32Array;
  readonly #isRepeat: Uint8Array | undefined;
  #times: Float64Array | undefined;
  #rejected: ReadonlySet<number> | undefined;
  #hasLearnt = false;

  constructor(db: Database, record: Chunk) {
    const fingerprints = lineFingerprints(db, record);
    this.#db = db;
    this.record = record;
    this.#hashes = lineHashes(db, record.id);
    this.fingerprints = fingerprints.includes(0) || !this.hasHashes ? fingerprints : undefined;
    if (record.repeats > 0) this.#isRepeat = Uint8Array.from(lineSources(db, record), (source) => Number(source > 0));
  }

  get hasHashes(): boolean {
    return this.#hashes.length > 0;
  }

  isRepeat(index: number): boolean {
    return this.#isRepeat?.[index] === 1;
  }

  isRejected(index: number): boolean {
    this.#rejected ??= new Set(rejectedLines(this.#db, this.record.id));
    return this.#rejected.has(index);
  }

  /** Whether the stored line at `index` is the line `line` of an input: it must change the running hash in the same way. */
  has(index: number, lines: ParsedLines, line: number): boolean {
    if (this.hasHashes)
      return lines.hashFrom(index > 0 ? this.#hashes[index - 1] : this.record.seed, line) === this.#hashes[index];
    if (this.fingerprints?.[index]) return this.fingerprints[index] === lines.parsed.fingerprints[line];
    this.#times ??= lineTimes(this.#db, this.record);
    return Object.is(this.#times[index], lines.times[line]);
  }

  /** Gives a line its fingerprint, and returns whether it lacked one. */
  learn(index: number, fingerprint: number): boolean {
    if (this.fingerprints?.[index] !== 0) return false;
    this.fingerprints[index] = fingerprint;
    this.#hasLearnt = true;
    return true;
  }

  saveLearnt(): void {
    if (this.#hasLearnt && this.fingerprints) saveFingerprints(this.#db, this.record.id, this.fingerprints);
    this.#hasLearnt = false;
  }
}
