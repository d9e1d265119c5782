import { lineBlocks } from '../../input/blocks.js';
import type { Bytes } from '../../input/peek.js';
import { STDIN } from '../../input/sources.js';
import { type Chunk, chunkById } from '../../store/chunks/chunks.js';
import { chunkOfLine, lineFingerprints, lineHashes } from '../../store/chunks/line-arrays.js';
import { fileOfChunk } from '../../store/chunks/logs.js';
import { CHUNK_SPAN } from '../../store/columns/batch.js';
import type { Database } from '../../store/sqlite/database.js';
import { lineEnd, toBuffer } from '../../text/bytes.js';
import { fingerprintOf, hashRange, viewOf } from './content-hash.js';

/*
 * A request's own line is known by its number and its running hash, which do not change when the log is renamed,
 * compressed or added to. A pipe may have held any part of any logs, so for its requests an equal line will do.
 */

/** A stored line turns the running hash `seed` into `hash`. */
interface WantedLine {
  readonly id: number;
  readonly seed: number;
  readonly hash: number;
}

/** The lines of a pipe by their fingerprints, and all others by their negated numbers. */
export type WantedLines = Map<number, WantedLine[]>;

/** `requests` are stored ones, in the order of their ids, with the numbers of their lines. */
export function wantedLines(db: Database, requests: readonly (readonly [id: number, line: number])[]): WantedLines {
  const wanted: WantedLines = new Map();
  let last: { chunk: Chunk; hashes: Uint32Array; fingerprints: ArrayLike<number> } | undefined;
  for (const [id, line] of requests) {
    if (last?.chunk.id !== chunkOfLine(id)) {
      const chunk = chunkById(db, chunkOfLine(id)) as Chunk;
      const fingerprints = fileOfChunk(db, chunk) === STDIN ? lineFingerprints(db, chunk) : [];
      last = { chunk, hashes: lineHashes(db, chunk.id), fingerprints };
    }
    const index = id % CHUNK_SPAN;
    const key = last.fingerprints[index] || -line;
    const each = { id, seed: index > 0 ? last.hashes[index - 1] : last.chunk.seed, hash: last.hashes[index] };
    if (!wanted.get(key)?.push(each)) wanted.set(key, [each]);
  }
  return wanted;
}

/** Takes the first line under a key that passes a test off the list. */
function take(wanted: WantedLines, key: number, test: (line: WantedLine) => boolean): WantedLine | undefined {
  const lines = wanted.get(key);
  const at = lines?.findIndex(test) ?? -1;
  if (at < 0 || !lines) return undefined;
  if (lines.length === 1) wanted.delete(key);
  return lines.splice(at, 1)[0];
}

/** The wanted lines that a log has, which are taken off the list. It stops reading after the last that could be. */
export async function* findLines(
  bytes: Bytes,
  wanted: WantedLines,
): AsyncGenerator<{ id: number; line: number; content: Buffer }> {
  const last = [...wanted.keys()].reduce((most, key) => Math.max(most, key < 0 ? -key : Infinity), 0);
  let [line, hash] = [0, 0];
  for await (const block of lineBlocks(bytes)) {
    const buffer = toBuffer(block);
    const view = viewOf(buffer);
    let [start, end] = [0, 0];
    const isOwn = (each: WantedLine): boolean => each.hash === hash >>> 0;
    const isEqual = (each: WantedLine): boolean => hashRange(view, start, end, each.seed | 0) >>> 0 === each.hash;
    for (; start < buffer.length; start = end + 1) {
      if (++line > last || wanted.size === 0) return;
      end = lineEnd(block, start);
      hash = hashRange(view, start, end, hash);
      // One log may be stored under several labels.
      for (let own = take(wanted, -line, isOwn); own; own = take(wanted, -line, isOwn))
        yield { id: own.id, line, content: Buffer.from(buffer.subarray(start, end)) };
      const equal = last === Infinity && take(wanted, fingerprintOf(view, start, end), isEqual);
      if (equal) yield { id: equal.id, line, content: Buffer.from(buffer.subarray(start, end)) };
    }
  }
}
