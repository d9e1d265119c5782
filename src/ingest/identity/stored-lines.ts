import { type ChunkSpan, chunkSpan, chunkSpans } from '../../store/chunks/chunk-search.js';
import { chunkById } from '../../store/chunks/chunks.js';
import { chunkOfLine, lineFingerprints } from '../../store/chunks/line-arrays.js';
import { CHUNK_SPAN } from '../../store/columns/line-ids.js';
import type { Database } from '../../store/sqlite/database.js';
import type { ByteString } from '../../text/bytes.js';
import { LegacyLines } from './legacy-lines.js';
import { LineIndex } from './line-index.js';
import type { LinePrefixes, MatchState } from './line-prefixes.js';
import type { ParsedLines } from './parsed-lines.js';
import type { Position } from './position.js';
import { StoredChunk } from './stored-chunk.js';
import { type Unindexed, UnindexedChunks } from './unindexed-chunks.js';

/** Whether the line at an index of a chunk may serve as a source. */
type CanClaim = (chunk: StoredChunk, index: number) => boolean;

/**
 * Finds the stored lines of one label by fingerprint. Equal lines have equal times, so a chunk is indexed only when an
 * input reaches its span of time. A nightly import therefore reads almost nothing of the earlier nights.
 */
export class StoredLines {
  readonly #db: Database;
  readonly #label: string;
  readonly #chunks = new Map<number, StoredChunk | undefined>();
  readonly #index = new LineIndex();
  readonly #legacy: LegacyLines;
  /** The ids of the indexed provisional chunks, by the running hash before them. */
  readonly #unfinished = new Map<number, number>();
  /** They are listed on first use. */
  #unindexed: UnindexedChunks | undefined;
  #prefixes: LinePrefixes | undefined;
  /** The lines that `indexAround` was last called for. */
  #indexedAround: ParsedLines | undefined;
  /**
   * By fingerprint, the entry of the index up to which no line can be claimed. A search resumes there, because many
   * equal lines would otherwise take quadratic time.
   */
  readonly #exhausted = new Map<number, number>();

  constructor(db: Database, label: string) {
    this.#db = db;
    this.#label = label;
    this.#legacy = new LegacyLines(db);
  }

  /** How many lines are indexed. */
  get size(): number {
    return this.#index.size;
  }

  chunk(id: number): StoredChunk | undefined {
    if (!this.#chunks.has(id)) {
      const record = chunkById(this.#db, id);
      this.#chunks.set(id, record && new StoredChunk(this.#db, record));
    }
    return this.#chunks.get(id);
  }

  /** The chunk that holds a line. */
  chunkOf(lineId: number): StoredChunk | undefined {
    return lineId === 0 ? undefined : this.chunk(chunkOfLine(lineId));
  }

  /** Call this after storing, changing or removing a chunk. `from` is the index of the first line that changed. */
  invalidate(id: number, from = 0): void {
    const [unindexed, span] = [this.#unindexed, chunkSpan(this.#db, id)];
    if (span) this.#chunks.get(id)?.saveNewFingerprints();
    this.#chunks.delete(id);
    if (span) unindexed?.add(span, from);
    else unindexed?.delete(id);
  }

  /** Indexes the chunks that are near these lines in time, unless `isExcluded`. Returns whether any line is indexed. */
  indexAround(lines: ParsedLines, isExcluded: (chunk: ChunkSpan) => boolean): boolean {
    if (this.#indexedAround === lines) return this.size > 0;
    this.#indexedAround = lines;
    this.#exhausted.clear();
    this.#unindexed ??= new UnindexedChunks(chunkSpans(this.#db, this.#label));
    for (const chunk of this.#unindexed.around(lines)) if (!isExcluded(chunk)) this.#addToIndex(chunk);
    return this.size > 0;
  }

  /** The id of a source for one of the lines, or 0. `indexAround` must have been called for them. */
  find(lines: ParsedLines, line: number, canClaim: CanClaim): number {
    const fingerprint = lines.parsed.fingerprints[line];
    for (const id of this.#legacy.findByTime(lines, line)) this.addFingerprint(id, fingerprint);
    const index = this.#index;
    let hasCollision = false;
    const first = index.entry(fingerprint, this.#exhausted.get(fingerprint));
    for (let entry = first; entry !== 0; entry = index.entry(fingerprint, entry)) {
      const id = index.idOf(entry);
      const chunk = this.#chunkIfClaimable(id, canClaim);
      if (chunk?.equalsLine(id % CHUNK_SPAN, lines, line)) return id;
      // A different line has the same fingerprint. A later search may need it, so no search may resume past it.
      if (chunk) hasCollision = true;
      if (!hasCollision) this.#exhausted.set(fingerprint, entry);
    }
    const id = this.#legacy.findByTrial(lines, line);
    if (id === 0) return 0;
    this.addFingerprint(id, fingerprint);
    return this.#chunkIfClaimable(id, canClaim) ? id : 0;
  }

  /** The provisional chunk that was stored right after lines with this running hash. */
  unfinishedAfter(hash: number): StoredChunk | undefined {
    const id = this.#unfinished.get(hash);
    return id === undefined ? undefined : this.chunk(id);
  }

  /** Whether the unfinished last line of an input is the start of a stored line. */
  async hasLineStarting(text: ByteString, position: Position, matches: MatchState): Promise<boolean> {
    // Few inputs end inside a line, so this is loaded on demand.
    const { LinePrefixes } = await import('./line-prefixes.js');
    this.#prefixes ??= new LinePrefixes(this.#db, this.#label);
    return this.#prefixes.startsStoredLine(text, position, matches);
  }

  /** Gives a stored line its fingerprint, if it has none. Releases 1.0 and 1.1 stored no fingerprints. */
  addFingerprint(id: number, fingerprint: number): void {
    const wasMissing = this.chunk(chunkOfLine(id))?.addFingerprint(id % CHUNK_SPAN, fingerprint);
    if (!wasMissing || !this.#isIndexed(chunkOfLine(id))) return;
    this.#index.add(id, Uint32Array.of(fingerprint));
    this.#exhausted.clear();
  }

  /** Call this before each commit. compare/ needs the stored fingerprints of every source. */
  saveNewFingerprints(): void {
    for (const chunk of this.#chunks.values()) chunk?.saveNewFingerprints();
  }

  #isIndexed(chunkId: number): boolean {
    return this.#unindexed !== undefined && !this.#unindexed.has(chunkId);
  }

  /** A repeat has no row, and so is never a source. */
  #chunkIfClaimable(id: number, canClaim: CanClaim): StoredChunk | undefined {
    const [chunk, index] = [this.chunkOf(id), id % CHUNK_SPAN];
    return chunk && !chunk.isRepeat(index) && canClaim(chunk, index) ? chunk : undefined;
  }

  #addToIndex({ id, from }: Unindexed): void {
    this.#unindexed?.delete(id);
    const chunk = this.chunk(id);
    if (!chunk) return;
    const fingerprints = chunk.fingerprints?.slice() ?? lineFingerprints(this.#db, chunk.record);
    for (let i = from; chunk.record.repeats > 0 && i < fingerprints.length; i++)
      if (chunk.isRepeat(i)) fingerprints[i] = 0;
    this.#index.add(id * CHUNK_SPAN + from, fingerprints.subarray(from));
    this.#legacy.add(chunk);
    if (chunk.record.provisional) this.#unfinished.set(chunk.record.seed, id);
  }
}
