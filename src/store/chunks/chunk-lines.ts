import { CHUNK_SPAN } from '../columns/line-ids.js';
import type { Database } from '../sqlite/database.js';
import { type Chunk, chunkById, lineTimes } from './chunks.js';
import { goneLines } from './gone-lines.js';
import { chunkOfLine, lineFingerprints, lineSources } from './line-arrays.js';

/** The kinds of lines. Headers, blank lines and rejected lines are `other`. */
export const LINE = { other: 0, request: 1, repeat: 2, gone: 3 } as const;

export interface ChunkLines {
  readonly kinds: Uint8Array;
  readonly fingerprints: Uint32Array;
  /** The time of each request, and NaN for other lines. */
  readonly times: Float64Array;
}

export function linesOfChunk(db: Database, chunk: Chunk): ChunkLines {
  const [kinds, times] = [new Uint8Array(chunk.lines), lineTimes(db, chunk)];
  const sources = chunk.repeats > 0 ? lineSources(db, chunk) : undefined;
  for (const [first, last] of goneLines(db, chunk.id)) kinds.fill(LINE.gone, first, last + 1);
  for (let i = 0; i < kinds.length; i++) {
    if (sources && sources[i] > 0) kinds[i] = LINE.repeat;
    else if (!Number.isNaN(times[i])) kinds[i] = LINE.request;
  }
  return { kinds, times, fingerprints: lineFingerprints(db, chunk) };
}

/**
 * Returns a function that finds the row behind a line. It follows repeats to their source, which may itself have become
 * a repeat, and returns the id of the line that has the row. It returns 0 if that line's import was undone.
 */
export function rowHolders(db: Database): (id: number) => number {
  const byChunk = new Map<number, ArrayLike<number> | undefined>();
  const holderOf = (id: number): number => {
    const chunkId = chunkOfLine(id);
    if (!byChunk.has(chunkId)) {
      const chunk = chunkById(db, chunkId);
      byChunk.set(chunkId, chunk && (chunk.repeats > 0 ? lineSources(db, chunk) : []));
    }
    const sources = byChunk.get(chunkId);
    if (!sources) return 0;
    return sources[id % CHUNK_SPAN] > 0 ? holderOf(sources[id % CHUNK_SPAN]) : id;
  };
  return holderOf;
}
