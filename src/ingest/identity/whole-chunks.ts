import { type Cursor, LONGEST_CHUNK } from '../../input/cursor.js';
import { rowHolders } from '../../store/chunks/chunk-lines.js';
import {
  chunkStartingWith,
  chunksEndingWith,
  lineCounts,
  type Place,
  provisionalLengths,
} from '../../store/chunks/chunk-search.js';
import type { Chunk } from '../../store/chunks/chunks.js';
import { lineFingerprints, lineSources } from '../../store/chunks/line-arrays.js';
import type { Database } from '../../store/sqlite/database.js';
import { lineEnd, viewOf } from '../../text/bytes.js';
import { checksum, fingerprintOf, hashRange, runningHashes } from '../line-hashes.js';

/* Recognises the stored chunks that an input starts with, by hashing alone. Most known lines are found here. */

/** Confirms a match by the last line's fingerprint, because one 32-bit hash matches by chance too often. */
function lastLineMatches(db: Database, chunk: Chunk, bytes: Buffer): boolean {
  const end = chunk.length - (chunk.provisional ? 0 : 1);
  if (bytes.length < chunk.length || (!chunk.provisional && bytes[end] !== 0x0a)) return false;
  const start = end === 0 ? 0 : bytes.lastIndexOf(0x0a, end - 1) + 1;
  const stored = lineFingerprints(db, chunk).at(-1);
  return stored === 0 || stored === fingerprintOf(viewOf(bytes), start, end);
}

/** Whether the sources of a chunk's repeats are all still stored. An undo may have removed some. */
function hasAllSources(db: Database, chunk: Chunk): boolean {
  const holderOf = rowHolders(db);
  return chunk.repeats === 0 || lineSources(db, chunk).every((source) => source <= 0 || holderOf(source) !== 0);
}

/** Whether a line starts with, or equals, the unfinished line that a chunk holds. */
export function continuesLine(db: Database, chunk: Chunk, line: Buffer): boolean {
  if (!chunk.provisional || line.length < chunk.length) return false;
  return (
    hashRange(viewOf(line), 0, chunk.length, chunk.seed | 0) >>> 0 === chunk.last_hash &&
    lastLineMatches(db, chunk, line)
  );
}

/** The provisional chunks at a place in a log that hold this line or a start of it. */
export function unfinishedForms(db: Database, place: Place, line: Buffer): Chunk[] {
  return provisionalLengths(db, place, line.length).flatMap((length) => {
    const hash = hashRange(viewOf(line), 0, length, place.hash | 0) >>> 0;
    return chunksEndingWith(db, place, hash, 1, hash).filter((chunk) => continuesLine(db, chunk, line));
  });
}

/** The longest chunk at a place in a log that holds exactly the next lines of the cursor. The cursor does not move. */
export async function chunkAhead(db: Database, place: Place, cursor: Cursor): Promise<Chunk | undefined> {
  const [firstHash] = runningHashes(cursor.ahead, place.hash, 1);
  const longest = chunkStartingWith(db, place, firstHash);
  if (!longest) return undefined;
  await cursor.fillSoon(longest.length);
  const isLongest = !longest.provisional && longest.digest.equals(checksum(cursor.ahead.subarray(0, longest.length)));
  if (isLongest && hasAllSources(db, longest)) return longest;
  // The checksum is missing or differs, so each chunk that starts with this line is tried by its running hash.
  await cursor.fillSoon(LONGEST_CHUNK);
  const { ahead } = cursor;
  const hashes = runningHashes(ahead, place.hash, longest.lines);
  const isUnfinished = lineEnd(ahead, 0) === ahead.length;
  for (const lines of lineCounts(db, place, firstHash, hashes.length).reverse()) {
    const chunk = chunksEndingWith(db, place, firstHash, lines, hashes[lines - 1])
      .sort((a, b) => a.repeats - b.repeats)
      .find(
        (each) =>
          Boolean(each.provisional) === isUnfinished && lastLineMatches(db, each, ahead) && hasAllSources(db, each),
      );
    if (chunk) return chunk;
  }
  return undefined;
}
