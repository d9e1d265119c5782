import type { StreamState } from '../../formats/format.js';
import { type Chunk, ROOT } from '../../store/chunks/chunks.js';

/** A place in the tree of chunks: after the chunk `chunkId`. */
export interface Position {
  readonly chunkId: number;
  /** The number of the next line, from 1. */
  readonly line: number;
  readonly hash: number;
  readonly state: StreamState;
}

export const START: Position = { chunkId: ROOT, line: 1, hash: 0, state: {} };

export function after(chunk: Chunk): Position {
  return {
    chunkId: chunk.id,
    line: chunk.first_line + chunk.lines,
    hash: chunk.last_hash,
    state: JSON.parse(chunk.state),
  };
}
