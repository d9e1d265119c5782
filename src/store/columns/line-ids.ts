/** A line's id is its chunk's id times this, plus its index in the chunk. */
export const CHUNK_SPAN = 2 ** 20;

/** The first and last possible id of a chunk's lines. */
export function idRange(chunkId: number): [number, number] {
  return [chunkId * CHUNK_SPAN, (chunkId + 1) * CHUNK_SPAN - 1];
}
