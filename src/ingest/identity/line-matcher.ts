import { type ChunkSpan, chunkStartingWith } from '../../store/chunks/chunk-search.js';
import type { Chunk } from '../../store/chunks/chunks.js';
import { chunkOfLine, lineHashes, lineSources } from '../../store/chunks/line-arrays.js';
import { chunksFromLine } from '../../store/chunks/logs.js';
import { CHUNK_SPAN } from '../../store/columns/batch.js';
import type { Database } from '../../store/sqlite/database.js';
import type { ParsedLines } from './parsed-lines.js';
import type { Position } from './position.js';
import type { StoredChunk } from './stored-chunk.js';
import type { StoredLines } from './stored-lines.js';
import { continuesLine } from './whole-chunks.js';

/** Where an input's lines are looked for. */
export interface Search {
  readonly db: Database;
  readonly label: string;
  readonly stored: StoredLines;
  readonly position: Position;
  /** The logs that this input's log is known to differ from. */
  readonly others: ReadonlySet<number> | undefined;
  /** The unfinished forms of the input's next line, which are about to be replaced by it. */
  readonly replaced: readonly Chunk[];
}

export interface Matches {
  /** For each line, the id of the stored line that it repeats, or 0. */
  readonly sources: Float64Array;
  /** Stored unfinished lines, each with the index of the line that is its longer form. */
  readonly outgrown: { readonly chunk: Chunk; readonly line: number }[];
}

/**
 * Pairs the lines of one input with equal stored lines. Each stored line serves once, so a line that the input has
 * twice and the database once is new once. Whether the two logs are really one is decided later, in settle.ts.
 */
export class LineMatcher {
  /** The chunks that the input has had whole, in their order. */
  readonly passed = new Set<number>();
  /** The stored line after the one that was last matched, or 0. Repeats come in runs, so it is tried first. */
  expected = 0;
  /** Whether the input has had a stored request. */
  hasMatched = false;
  /** Whether the input's log has the chunks that it passed, or repeats of them. */
  isStartInLog = false;
  readonly #taken = new Map<number, Uint8Array>();

  /** The input has had a whole chunk. */
  pass(db: Database, stored: StoredLines, chunk: Chunk): void {
    const sources = chunk.repeats > 0 ? lineSources(db, chunk) : [];
    this.passed.add(chunk.id);
    this.hasMatched ||= chunk.first_time !== null;
    for (const source of sources) if (source > 0) this.#take(stored, source);
    if (chunk.provisional) return;
    const lastSource = Math.max(0, sources.at(-1) ?? 0);
    this.expected = lineAfter({ db, stored }, lastSource) || firstLineAfter(db, chunk) || lineAfterHeader(db, chunk);
  }

  /** Whether a chunk holds lines that the input has had already. */
  isOwn({ logId, line }: Position, chunk: Pick<ChunkSpan, 'id' | 'log_id' | 'first_line'>): boolean {
    return (chunk.log_id === logId && chunk.first_line < line) || this.passed.has(chunk.id);
  }

  hasHad(stored: StoredLines, position: Position, chunkId: number): boolean {
    const chunk = stored.chunk(chunkId)?.record;
    return chunk !== undefined && this.isOwn(position, chunk);
  }

  match(lines: ParsedLines, search: Search): Matches {
    const { db, label, stored, position, others, replaced } = search;
    const { hashes, fingerprints, provisional } = lines.parsed;
    const matches: Matches = { sources: new Float64Array(lines.count), outgrown: [] };
    const isOwn = (chunk: ChunkSpan): boolean => this.isOwn(position, chunk);
    const isFree = ({ record }: StoredChunk, index: number): boolean =>
      !this.#taken.get(record.id)?.[index] &&
      !this.isOwn(position, record) &&
      !others?.has(record.log_id) &&
      replaced.every(({ id }) => id !== record.id);
    const alike = chunkStartingWith(db, { ...position, label }, hashes[0]);
    let expected = alike && !holds(stored, this.expected, lines, 0) ? alike.id * CHUNK_SPAN : this.expected;
    for (let line = 0; line < lines.count; line++) {
      if (expected === 0 && !stored.prepare(lines, isOwn)) break;
      const [chunk, index] = [expected === 0 ? undefined : stored.chunk(chunkOfLine(expected)), expected % CHUNK_SPAN];
      const isExpected = chunk?.has(index, lines, line) === true;
      let source = 0;
      if (isExpected) stored.learn(expected, fingerprints[line]);
      if (!lines.isSkipped(line)) {
        if (isExpected && !chunk.isRepeat(index) && isFree(chunk, index)) source = expected;
        else if (stored.prepare(lines, isOwn)) source = stored.find(lines, line, isFree);
      }
      matches.sources[line] = source;
      const unfinished = (chunk?.record.provisional ? chunk : stored.unfinishedAfter(hashes[line - 1]))?.record;
      if (unfinished && isLongerForm(db, unfinished, lines.bytesOf(line)))
        matches.outgrown.push({ chunk: unfinished, line });
      // An unfinished line is read again once it has grown.
      if (provisional) return matches;
      if (source !== 0) this.#take(stored, source);
      expected = lineAfter(search, source) || (isExpected ? lineAfter(search, expected) : 0);
    }
    if (!provisional) this.expected = expected;
    return matches;
  }

  #take(stored: StoredLines, id: number): void {
    const [chunkId, index] = [chunkOfLine(id), id % CHUNK_SPAN];
    let taken = this.#taken.get(chunkId);
    // The last chunk of a log that is being followed may have grown.
    if (!taken || taken.length <= index) {
      const longer = new Uint8Array(stored.chunk(chunkId)?.record.lines ?? 0);
      longer.set(taken ?? []);
      taken = longer;
      this.#taken.set(chunkId, taken);
    }
    taken[index] = 1;
    this.hasMatched = true;
  }
}

function isLongerForm(db: Database, unfinished: Chunk, line: Buffer): boolean {
  return line.length > unfinished.length && continuesLine(db, unfinished, line);
}

function holds(stored: StoredLines, id: number, lines: ParsedLines, line: number): boolean {
  return id !== 0 && stored.chunk(chunkOfLine(id))?.has(id % CHUNK_SPAN, lines, line) === true;
}

function firstLineAfter(db: Database, { log_id, first_line, lines }: Chunk): number {
  const [next = 0] = chunksFromLine(db, log_id, first_line + lines);
  return next * CHUNK_SPAN;
}

/** A header repeats no line, so what may follow it is found in a longer chunk that starts with it too. */
function lineAfterHeader(
  db: Database,
  { label, first_line, seed, first_hash, lines, last_hash, first_time }: Chunk,
): number {
  const longer = first_time === null && chunkStartingWith(db, { label, line: first_line, hash: seed }, first_hash);
  return longer && longer.lines > lines && lineHashes(db, longer.id)[lines - 1] === last_hash
    ? longer.id * CHUNK_SPAN + lines
    : 0;
}

function lineAfter({ db, stored }: Pick<Search, 'db' | 'stored'>, id: number): number {
  const record = id === 0 ? undefined : stored.chunk(chunkOfLine(id))?.record;
  if (!record) return 0;
  return (id % CHUNK_SPAN) + 1 < record.lines ? id + 1 : firstLineAfter(db, record);
}
