import { chunkById } from '../../store/chunks/chunks.js';
import { type ForgottenLine, forgottenBetween, hasForgottenLines } from '../../store/chunks/gone-lines.js';
import { KEPT_OF_REJECT } from '../../store/columns/batch.js';
import type { Database } from '../../store/sqlite/database.js';
import { toBuffer, viewOf } from '../../text/bytes.js';
import { groupBy } from '../../text/group-by.js';
import { hashRange } from '../line-hashes.js';
import type { ParsedLines } from './parsed-lines.js';
import { continuesLine } from './whole-chunks.js';

type StoredForgottenLine = ForgottenLine & { readonly chunk_id: number };

/**
 * A forgotten line is looked up by a "clue", which for a request is its time. A rejected line has no time, so its clue
 * is a 16-bit hash, too short to reveal the content. It is negative, to keep it apart from times.
 */
export function clueOfRejected(kept: Uint8Array): number {
  return -1 - (hashRange(viewOf(kept), 0, kept.length, 0) & 0xffff);
}

/**
 * The indexes of the lines that were forgotten, under any label. If the input has already read the chunk of a forgotten
 * line, a second equal line is another request.
 */
function forgottenOneByOne(db: Database, lines: ParsedLines, hasRead: (chunkId: number) => boolean): number[] {
  if (!hasForgottenLines(db)) return [];
  const { hits, rejects } = lines.parsed;
  const { first_time, last_time } = lines.span;
  const forgotten = [
    ...(first_time === null ? [] : forgottenBetween(db, first_time, Number(last_time))),
    ...(rejects.length === 0 ? [] : forgottenBetween(db, -Infinity, -1)),
  ];
  const byClue = groupBy(forgotten, (line) => line.clue);
  if (byClue.size === 0) return [];
  const clues = [
    ...Array.from(hits.line, (index, row) => [index, hits.time[row]]),
    // The line may have been stored with its secrets blanked or kept, so both forms are tried.
    ...rejects.flatMap(([index, , kept]) =>
      [...new Set([toBuffer(kept), lines.bytesOf(index).subarray(0, KEPT_OF_REJECT)].map(clueOfRejected))].map(
        (clue) => [index, clue],
      ),
    ),
  ];
  const isForgotten = (index: number, { seed, hash, chunk_id }: StoredForgottenLine): boolean => {
    if (lines.hashFrom(seed, index) === hash) return !hasRead(chunk_id);
    // The line may have been forgotten while it was unfinished.
    const chunk = chunkById(db, chunk_id);
    return chunk !== undefined && continuesLine(db, chunk, lines.bytesOf(index));
  };
  return clues.flatMap(([index, clue]) => (byClue.get(clue)?.some((line) => isForgotten(index, line)) ? index : []));
}

/** The indexes of all lines that must not be stored: forgotten lines, and other lines of people who were forgotten. */
export function forgottenAmong(db: Database, lines: ParsedLines, hasRead: (chunkId: number) => boolean): number[] {
  return [...lines.parsed.forgotten, ...forgottenOneByOne(db, lines, hasRead)];
}
