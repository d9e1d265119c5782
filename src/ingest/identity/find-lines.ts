import { lineBlocks } from '../../input/blocks.js';
import type { Bytes } from '../../input/peek.js';
import { CHUNK_SPAN } from '../../store/columns/batch.js';
import { lineHashes } from '../../store/columns/columns.js';
import type { Database } from '../../store/sqlite/database.js';
import { lineEnd, toBuffer } from '../../text/bytes.js';
import { hashRange, viewOf } from './content-hash.js';

/*
 * A stored line is known by its number and by the hash of its log up to and including it. Neither changes when the log
 * is renamed, compressed or added to.
 */

/** Request ids, by the number of their line and then by the hash. */
export type WantedLines = Map<number, Map<number, number[]>>;

/** `requests` are stored ones, with the numbers of their lines. */
export function wantedLines(db: Database, requests: readonly (readonly [id: number, line: number])[]): WantedLines {
  const wanted: WantedLines = new Map();
  let chunk = { id: -1, hashes: new Uint32Array(0) as Uint32Array };
  for (const [id, line] of requests) {
    const chunkId = Math.floor(id / CHUNK_SPAN);
    if (chunk.id !== chunkId) chunk = { id: chunkId, hashes: lineHashes(db, chunkId) };
    const hash = chunk.hashes[id % CHUNK_SPAN];
    const byHash = wanted.get(line) ?? new Map<number, number[]>();
    wanted.set(line, byHash.set(hash, [...(byHash.get(hash) ?? []), id]));
  }
  return wanted;
}

/** The wanted lines that a log has, which are taken off the list. It stops reading after the last that could be. */
export async function* findLines(
  bytes: Bytes,
  wanted: WantedLines,
): AsyncGenerator<{ id: number; line: number; content: Buffer }> {
  const last = [...wanted.keys()].reduce((a, b) => Math.max(a, b), 0);
  let [line, hash] = [0, 0];
  for await (const block of lineBlocks(bytes)) {
    const buffer = toBuffer(block);
    const view = viewOf(buffer);
    for (let start = 0, end = 0; start < buffer.length; start = end + 1) {
      if (++line > last) return;
      end = lineEnd(block, start);
      hash = hashRange(view, start, end, hash);
      const byHash = wanted.get(line);
      for (const id of byHash?.get(hash >>> 0) ?? [])
        yield { id, line, content: Buffer.from(buffer.subarray(start, end)) };
      if (byHash?.delete(hash >>> 0) && byHash.size === 0) wanted.delete(line);
    }
  }
}
