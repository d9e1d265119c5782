import type { StreamState } from '../../formats/format.js';
import type { Chunk } from '../../store/chunks/chunks.js';

/** How far an input has been read: to the end of a chunk of a stored log. At the `START`, both ids are undefined. */
export interface Position {
  readonly chunkId?: number;
  readonly logId?: number;
  /** The number of the next line, from 1. */
  readonly line: number;
  /** The running hash of the lines so far. */
  readonly hash: number;
  readonly state: StreamState;
}

export const START: Position = { line: 1, hash: 0, state: {} };

export function after(chunk: Chunk): Position {
  return {
    chunkId: chunk.id,
    logId: chunk.log_id,
    line: chunk.first_line + chunk.lines,
    hash: chunk.last_hash,
    state: JSON.parse(chunk.state),
  };
}
