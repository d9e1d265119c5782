import { lineBlocks } from '../../input/blocks.js';
import type { Bytes } from '../../input/peek.js';
import { type Chunk, chunkById } from '../../store/chunks/chunks.js';
import { chunkOfLine, lineFingerprints, lineHashes } from '../../store/chunks/line-arrays.js';
import { CHUNK_SPAN } from '../../store/columns/batch.js';
import type { Database } from '../../store/sqlite/database.js';
import { lineEnd, toBuffer } from '../../text/bytes.js';
import { fingerprintOf, hashRange, viewOf } from './content-hash.js';

/** A stored line turns the running hash `seed` into `hash`. */
interface WantedLine {
  readonly id: number;
  readonly line: number;
  readonly seed: number;
  readonly hash: number;
}

/** Stored lines by their fingerprints. Those that an earlier release stored without one are under their negated numbers. */
export type WantedLines = Map<number, WantedLine[]>;

/** `requests` are stored ones, in the order of their ids, with the numbers of their lines. */
export function wantedLines(db: Database, requests: readonly (readonly [id: number, line: number])[]): WantedLines {
  const wanted: WantedLines = new Map();
  let last: { chunk: Chunk; hashes: Uint32Array; fingerprints: Uint32Array } | undefined;
  for (const [id, line] of requests) {
    if (last?.chunk.id !== chunkOfLine(id)) {
      const chunk = chunkById(db, chunkOfLine(id)) as Chunk;
      last = { chunk, hashes: lineHashes(db, chunk.id), fingerprints: lineFingerprints(db, chunk) };
    }
    const index = id % CHUNK_SPAN;
    const key = last.fingerprints[index] || -line;
    const each = { id, line, seed: index > 0 ? last.hashes[index - 1] : last.chunk.seed, hash: last.hashes[index] };
    if (!wanted.get(key)?.push(each)) wanted.set(key, [each]);
  }
  return wanted;
}

/**
 * The wanted lines that a log has. One that is found under its own number is taken off the list. One that is found
 * elsewhere stays on it, since an equal line may yet come in its place.
 */
export async function* findLines(
  bytes: Bytes,
  wanted: WantedLines,
): AsyncGenerator<{ id: number; line: number; content: Buffer }> {
  const found = new Set<number>();
  let line = 0;
  for await (const block of lineBlocks(bytes)) {
    const buffer = toBuffer(block);
    const view = viewOf(buffer);
    for (let start = 0, end = 0; start < buffer.length; start = end + 1) {
      if (wanted.size === 0) return;
      end = lineEnd(block, start);
      for (const key of [fingerprintOf(view, start, end), -++line]) {
        const equal = wanted.get(key)?.filter(({ seed, hash }) => hashRange(view, start, end, seed | 0) >>> 0 === hash);
        if (!equal) continue;
        const inPlace = equal.filter((each) => each.line === line);
        for (const { id } of inPlace.length > 0 ? inPlace : equal.filter((each) => !found.has(each.id)).slice(0, 1)) {
          found.add(id);
          yield { id, line, content: Buffer.from(buffer.subarray(start, end)) };
        }
        const left = wanted.get(key)?.filter((each) => !inPlace.includes(each)) ?? [];
        if (left.length > 0) wanted.set(key, left);
        else wanted.delete(key);
      }
    }
  }
}
