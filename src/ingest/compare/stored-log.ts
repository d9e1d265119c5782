import { type ChunkLines, LINE, linesOfChunk } from '../../store/chunks/chunk-lines.js';
import { type Chunk, requestColumn, type TimeSpan } from '../../store/chunks/chunks.js';
import { lineFingerprints, lineHashes } from '../../store/chunks/line-arrays.js';
import { chunksOfLog, fileOfChunk } from '../../store/chunks/logs.js';
import type { Database } from '../../store/sqlite/database.js';
import { joinArrays } from '../../text/typed-arrays.js';
import { joinSpans, overlap } from '../identity/time-spans.js';
import { FingerprintCounts } from './fingerprint-counts.js';

/** A stored log, for comparing with others. A log can be very long, so its lines are read one chunk at a time. */
export class StoredLog {
  readonly id: number;
  readonly chunks: readonly Chunk[];
  readonly span: TimeSpan;
  /**
   * The span of time for which the log is known to have every line of its input. If the log's start has been removed,
   * only the span of its stored requests is certain.
   */
  readonly completeSpan: TimeSpan;
  readonly hasRequests: boolean;
  readonly #db: Database;
  /** Whether it has times without an offset. Another import may have read the same times in another zone. */
  readonly #hasLocalTimes: boolean;
  #cachedLines: { readonly chunk: Chunk; readonly lines: ChunkLines } | undefined;
  #cachedCounts: { readonly key: string; readonly all: FingerprintCounts } | undefined;
  #cachedHashes: { readonly chunk: Chunk; readonly hashes: Uint32Array } | undefined;

  constructor(db: Database, id: number) {
    this.#db = db;
    this.id = id;
    this.chunks = chunksOfLog(db, id);
    this.span = joinSpans(this.chunks);
    const ofRequests = this.chunks.map(({ min_time, max_time }) => ({ first_time: min_time, last_time: max_time }));
    this.completeSpan = this.chunks[0].first_line === 1 ? this.span : joinSpans(ofRequests);
    this.hasRequests = this.chunks.some(({ requests }) => requests > 0);
    this.#hasLocalTimes = this.chunks.some(({ state }) => 'lastLocalTime' in JSON.parse(state));
  }

  /** The name of the file that the log was last read from. */
  get file(): string {
    return fileOfChunk(this.#db, this.chunks[this.chunks.length - 1]);
  }

  /** Whether a chunk of this log is close enough in time to another log to share a line with it. */
  isNear(chunk: Chunk, other: StoredLog): boolean {
    return (
      chunk.first_time === null ||
      other.span.first_time === null ||
      overlap(chunk, other.span, this.#hasLocalTimes || other.#hasLocalTimes)
    );
  }

  linesOf(chunk: Chunk): ChunkLines {
    if (this.#cachedLines?.chunk !== chunk) this.#cachedLines = { chunk, lines: linesOfChunk(this.#db, chunk) };
    return this.#cachedLines.lines;
  }

  /** The fingerprints of the chunks that are near another log. */
  fingerprintsNear(other: StoredLog): FingerprintCounts {
    const near = this.#chunksNear(other);
    const key = near.map(({ id }) => id).join();
    if (this.#cachedCounts?.key !== key)
      this.#cachedCounts = { key, all: new FingerprintCounts(near.map((chunk) => lineFingerprints(this.#db, chunk))) };
    return this.#cachedCounts.all;
  }

  fingerprintsWithoutRepeatsNear(other: StoredLog): FingerprintCounts {
    return new FingerprintCounts(
      this.#chunksNear(other).map((chunk) => this.#fingerprintsOfKinds(chunk, (kind) => kind !== LINE.repeat)),
    );
  }

  /** In order, the fingerprints of the requests near another log, including repeats and removed requests. */
  sequenceNear(other: StoredLog): Uint32Array {
    const parts = this.#chunksNear(other).map((chunk) =>
      this.#fingerprintsOfKinds(chunk, (kind) => kind !== LINE.other),
    );
    return joinArrays(Uint32Array, parts);
  }

  /** For each of a chunk's requests, the id of its client or path. */
  valueIdsOf(chunk: Chunk, name: 'client' | 'path'): ArrayLike<number> {
    return requestColumn(this.#db, chunk, name);
  }

  /** The running hash after the line with this number. */
  hashAt(line: number): number | undefined {
    const has = (chunk: Chunk): boolean => line >= chunk.first_line && line < chunk.first_line + chunk.lines;
    const chunk =
      this.#cachedHashes && has(this.#cachedHashes.chunk) ? this.#cachedHashes.chunk : this.chunks.find(has);
    if (!chunk) return undefined;
    if (this.#cachedHashes?.chunk !== chunk) this.#cachedHashes = { chunk, hashes: lineHashes(this.#db, chunk.id) };
    return this.#cachedHashes.hashes[line - chunk.first_line];
  }

  #chunksNear(other: StoredLog): Chunk[] {
    return this.chunks.filter((chunk) => this.isNear(chunk, other));
  }

  #fingerprintsOfKinds(chunk: Chunk, isWanted: (kind: number) => boolean): Uint32Array {
    const { kinds, fingerprints } = this.linesOf(chunk);
    const wanted = new Uint32Array(kinds.length);
    let count = 0;
    for (let i = 0; i < kinds.length; i++) if (isWanted(kinds[i])) wanted[count++] = fingerprints[i];
    return wanted.subarray(0, count);
  }
}
