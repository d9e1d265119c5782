import { type ChunkLines, LINE, linesOfChunk } from '../../store/chunks/chunk-lines.js';
import { type Chunk, requestColumn, type TimeSpan } from '../../store/chunks/chunks.js';
import { lineFingerprints, lineHashes } from '../../store/chunks/line-arrays.js';
import { chunksOfLog, fileOfChunk } from '../../store/chunks/logs.js';
import type { Database } from '../../store/sqlite/database.js';
import { joinArrays } from '../../text/growing-array.js';
import { joinSpans, overlap } from '../identity/time-spans.js';
import { Fingerprints } from './fingerprints.js';

/** A stored log, for comparing with others. The arrays of a long one are read a chunk at a time. */
export class StoredLog {
  readonly id: number;
  readonly chunks: readonly Chunk[];
  readonly span: TimeSpan;
  /** The time for which it is known to have every line of its input. Once its start is removed, that is only the time of its own requests. */
  readonly wholeSpan: TimeSpan;
  readonly hasRequests: boolean;
  readonly #db: Database;
  /** Whether it has times without an offset, which another reading may have put in another zone. */
  readonly #hasLocalTimes: boolean;
  #last: { readonly chunk: Chunk; readonly lines: ChunkLines } | undefined;
  #near: { readonly key: string; readonly all: Fingerprints } | undefined;
  #hashes: { readonly chunk: Chunk; readonly hashes: Uint32Array } | undefined;

  constructor(db: Database, id: number) {
    this.#db = db;
    this.id = id;
    this.chunks = chunksOfLog(db, id);
    this.span = joinSpans(this.chunks);
    const ofRequests = this.chunks.map(({ min_time, max_time }) => ({ first_time: min_time, last_time: max_time }));
    this.wholeSpan = this.chunks[0].first_line === 1 ? this.span : joinSpans(ofRequests);
    this.hasRequests = this.chunks.some(({ requests }) => requests > 0);
    this.#hasLocalTimes = this.chunks.some(({ state }) => 'lastLocalTime' in JSON.parse(state));
  }

  /** The name of the file that it was last read from. */
  get file(): string {
    return fileOfChunk(this.#db, this.chunks[this.chunks.length - 1]);
  }

  /** Whether one of its chunks may have a line in common with another log. */
  mayShare(chunk: Chunk, other: StoredLog): boolean {
    return (
      chunk.first_time === null ||
      other.span.first_time === null ||
      overlap(chunk, other.span, this.#hasLocalTimes || other.#hasLocalTimes)
    );
  }

  linesOf(chunk: Chunk): ChunkLines {
    if (this.#last?.chunk !== chunk) this.#last = { chunk, lines: linesOfChunk(this.#db, chunk) };
    return this.#last.lines;
  }

  /** The fingerprints of the lines that it may have in common with another log. */
  fingerprintsNear(other: StoredLog): Fingerprints {
    const near = this.#chunksNear(other);
    const key = near.map(({ id }) => id).join();
    if (this.#near?.key !== key)
      this.#near = { key, all: new Fingerprints(near.map((chunk) => lineFingerprints(this.#db, chunk))) };
    return this.#near.all;
  }

  /** The same without its repeats. */
  ownFingerprintsNear(other: StoredLog): Fingerprints {
    return new Fingerprints(
      this.#chunksNear(other).map((chunk) => this.#ofKinds(chunk, (kind) => kind !== LINE.repeat)),
    );
  }

  /** The fingerprints of the requests that it may share with another log, in order, with repeats and those that are gone. */
  sequenceNear(other: StoredLog): Uint32Array {
    const parts = this.#chunksNear(other).map((chunk) => this.#ofKinds(chunk, (kind) => kind !== LINE.other));
    return joinArrays(Uint32Array, parts);
  }

  /** For each of a chunk's requests, the id of its client or path. */
  valuesOf(chunk: Chunk, name: 'client' | 'path'): ArrayLike<number> {
    return requestColumn(this.#db, chunk, name);
  }

  /** The running hash after the line with this number. */
  hashAt(line: number): number | undefined {
    const has = (chunk: Chunk): boolean => line >= chunk.first_line && line < chunk.first_line + chunk.lines;
    const chunk = this.#hashes && has(this.#hashes.chunk) ? this.#hashes.chunk : this.chunks.find(has);
    if (!chunk) return undefined;
    if (this.#hashes?.chunk !== chunk) this.#hashes = { chunk, hashes: lineHashes(this.#db, chunk.id) };
    return this.#hashes.hashes[line - chunk.first_line];
  }

  #chunksNear(other: StoredLog): Chunk[] {
    return this.chunks.filter((chunk) => this.mayShare(chunk, other));
  }

  #ofKinds(chunk: Chunk, isWanted: (kind: number) => boolean): Uint32Array {
    const { kinds, fingerprints } = this.linesOf(chunk);
    const wanted = new Uint32Array(kinds.length);
    let count = 0;
    for (let i = 0; i < kinds.length; i++) if (isWanted(kinds[i])) wanted[count++] = fingerprints[i];
    return wanted.subarray(0, count);
  }
}
