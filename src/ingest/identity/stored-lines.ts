import { type ChunkSpan, chunkSpan, chunkSpans } from '../../store/chunks/chunk-search.js';
import { chunkById } from '../../store/chunks/chunks.js';
import { chunkOfLine, lineFingerprints } from '../../store/chunks/line-arrays.js';
import { CHUNK_SPAN } from '../../store/columns/batch.js';
import type { Database } from '../../store/sqlite/database.js';
import type { ByteString } from '../../text/bytes.js';
import type { CutLines, Lead } from './cut-line.js';
import { LineIndex } from './line-index.js';
import { OldLines } from './old-lines.js';
import type { ParsedLines } from './parsed-lines.js';
import type { Position } from './position.js';
import { StoredChunk } from './stored-chunk.js';
import { overlap } from './time-spans.js';

/** A chunk up to this size is indexed as soon as it is stored. Thousands of them would otherwise be passed over again and again. */
const SMALL_CHUNK_LINES = 256;

type IsFree = (chunk: StoredChunk, index: number) => boolean;

interface Unindexed extends ChunkSpan {
  /** The lines before this one are indexed. */
  readonly from: number;
  readonly isDue: boolean;
}

/**
 * The stored lines of one label. Equal lines have equal times, so a chunk is indexed only once an input comes to its
 * span of time. A nightly import thus reads next to nothing of the earlier nights.
 */
export class StoredLines {
  readonly #db: Database;
  readonly #label: string;
  readonly #chunks = new Map<number, StoredChunk | undefined>();
  readonly #index = new LineIndex();
  readonly #old: OldLines;
  /** The latest indexed unfinished line that follows each running hash. */
  readonly #unfinished = new Map<number, number>();
  #unindexed: Map<number, Unindexed> | undefined;
  #cutLines: CutLines | undefined;
  #prepared: ParsedLines | undefined;
  /** For the fingerprints of those lines, the entry up to which none was free. Many equal lines would take quadratic time. */
  readonly #searched = new Map<number, number>();

  constructor(db: Database, label: string) {
    this.#db = db;
    this.#label = label;
    this.#old = new OldLines(db);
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

  /** To be told of each chunk that is stored, changed or removed. Its lines before `from` are as they were. */
  noteChange(id: number, from = 0): void {
    const [unindexed, span] = [this.#unindexed, chunkSpan(this.#db, id)];
    if (span) this.#chunks.get(id)?.saveLearnt();
    this.#chunks.delete(id);
    if (span)
      unindexed?.set(id, {
        ...span,
        from: Math.min(from, unindexed.get(id)?.from ?? from),
        isDue: span.lines <= SMALL_CHUNK_LINES,
      });
    else unindexed?.delete(id);
  }

  /** Indexes the chunks that may hold some of these lines. Returns whether any line at all is indexed. */
  prepare(lines: ParsedLines, isOwn: (chunk: ChunkSpan) => boolean): boolean {
    if (this.#prepared === lines) return this.size > 0;
    this.#prepared = lines;
    this.#searched.clear();
    this.#unindexed ??= new Map(
      chunkSpans(this.#db, this.#label).map((span) => [span.id, { ...span, from: 0, isDue: false }]),
    );
    for (const span of this.#unindexed.values()) {
      const isNear =
        span.isDue || span.first_time === null || overlap(span, lines.span, (span.zone ?? undefined) !== lines.zone);
      if (isNear && !isOwn(span)) this.#add(span);
    }
    return this.size > 0;
  }

  /** The id of a stored line that equals one of the prepared lines, is no repeat, and `isFree`; or else 0. */
  find(lines: ParsedLines, line: number, isFree: IsFree): number {
    const fingerprint = lines.parsed.fingerprints[line];
    for (const id of this.#old.requestsLike(lines, line)) this.learn(id, fingerprint);
    const index = this.#index;
    let isNoneFree = true;
    for (
      let entry = index.entry(fingerprint, this.#searched.get(fingerprint));
      entry !== 0;
      entry = index.entry(fingerprint, entry)
    ) {
      const id = index.idOf(entry);
      const chunk = this.#ifFree(id, isFree);
      if (chunk?.has(id % CHUNK_SPAN, lines, line)) return id;
      // Another line has the same fingerprint, and may yet be looked for.
      if (chunk) isNoneFree = false;
      if (isNoneFree) this.#searched.set(fingerprint, entry);
    }
    const timeless = this.#old.timelessLike(lines, line);
    if (timeless === 0) return 0;
    this.learn(timeless, fingerprint);
    return this.#ifFree(timeless, isFree) ? timeless : 0;
  }

  /** An unfinished line that was stored after just the lines that give this running hash. */
  unfinishedAfter(hash: number): StoredChunk | undefined {
    const id = this.#unfinished.get(hash);
    return id === undefined ? undefined : this.chunk(id);
  }

  /** Whether the unfinished last line of an input is the start of a stored line. Few inputs end so, and this loads late. */
  async hasLineStarting(text: ByteString, position: Position, lead: Lead): Promise<boolean> {
    const { CutLines } = await import('./cut-line.js');
    this.#cutLines ??= new CutLines(this.#db, this.#label);
    return this.#cutLines.isKnown(text, position, lead);
  }

  /** Notes the fingerprint of a line that may have been stored without one. */
  learn(id: number, fingerprint: number): void {
    const chunkId = chunkOfLine(id);
    if (!this.chunk(chunkId)?.learn(id % CHUNK_SPAN, fingerprint) || this.#unindexed?.has(chunkId) !== false) return;
    this.#index.add(id, Uint32Array.of(fingerprint));
    this.#searched.clear();
  }

  /** Must come before a commit, since repeats are compared with the lines that they repeat by these fingerprints. */
  saveLearnt(): void {
    for (const chunk of this.#chunks.values()) chunk?.saveLearnt();
  }

  #ifFree(id: number, isFree: IsFree): StoredChunk | undefined {
    const [chunk, index] = [this.chunk(chunkOfLine(id)), id % CHUNK_SPAN];
    return chunk && !chunk.isRepeat(index) && isFree(chunk, index) ? chunk : undefined;
  }

  #add({ id, from }: Unindexed): void {
    this.#unindexed?.delete(id);
    const chunk = this.chunk(id);
    if (!chunk) return;
    const fingerprints = chunk.fingerprints?.slice() ?? lineFingerprints(this.#db, chunk.record);
    for (let i = from; chunk.record.repeats > 0 && i < fingerprints.length; i++)
      if (chunk.isRepeat(i)) fingerprints[i] = 0;
    this.#index.add(id * CHUNK_SPAN + from, fingerprints.subarray(from));
    this.#old.add(chunk);
    if (chunk.record.provisional) this.#unfinished.set(chunk.record.seed, id);
  }
}
