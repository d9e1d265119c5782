import { dropCopies } from '../../store/requests/repeat-copies.js';
import type { Database } from '../../store/sqlite/database.js';
import { isPartOf, relationOf } from './relation.js';
import type { StoredLog } from './stored-log.js';
import type { StoredLogs } from './stored-logs.js';

/*
 * Two greps of one log look like the logs of two servers, so the lines that they share are stored twice. When the whole
 * log is imported, it shows how often each line really occurred, and the copies beyond that count are dropped.
 */

export interface DroppedCopies {
  readonly chunkId: number;
  readonly requests: number;
}

/** Drops the copies in `part` of rows of `original`, while the two together have a line more often than `whole`. */
function dropCopiesOf(
  db: Database,
  logs: StoredLogs,
  whole: StoredLog,
  part: StoredLog,
  original: StoredLog,
): DroppedCopies[] {
  const copies = part.chunks.map((chunk) => logs.linesBySource(chunk, 'copies').get(original.id) ?? []);
  if (copies.every(({ length }) => length === 0)) return [];
  // `sort -u` over two servers' logs also has each line once, so a log without a new request proves nothing.
  if (!whole.hasRequests && relationOf(part, original).kind !== 'neighbours') return [];
  const inWhole = whole.fingerprintsNear(part);
  const [inPart, inOriginal] = [part, original].map((log) => log.fingerprintsWithoutRepeatsNear(part));
  const copiesSeen = new Map<number, number>();
  const isRedundant = (fingerprint: number): boolean => {
    const seen = (copiesSeen.get(fingerprint) ?? 0) + 1;
    copiesSeen.set(fingerprint, seen);
    return seen <= inPart.count(fingerprint) + inOriginal.count(fingerprint) - inWhole.count(fingerprint);
  };
  const dropped = part.chunks.flatMap((chunk, i) => {
    const indexes = copies[i].filter((index) => isRedundant(part.linesOf(chunk).fingerprints[index]));
    return indexes.length === 0 ? [] : { chunkId: chunk.id, requests: dropCopies(db, chunk, indexes) };
  });
  logs.invalidate(part);
  return dropped;
}

/** Drops the copies that `whole` shows to be redundant, among itself and the logs that are parts of it. */
export function dropRedundantCopies(db: Database, logs: StoredLogs, whole: StoredLog): DroppedCopies[] {
  const sources = logs.sourcesOf(whole);
  const hasCopies = ({ chunks }: StoredLog): boolean => chunks.some(({ copies }) => copies > 0);
  if (![whole, ...sources].some(hasCopies)) return [];
  // The latest log goes first, because a copy may itself have been copied.
  const parts = [whole, ...sources.filter((source) => isPartOf(source, whole))].sort((a, b) => b.id - a.id);
  return parts
    .filter(hasCopies)
    .flatMap((part) =>
      parts.flatMap((original) =>
        original === part ? [] : dropCopiesOf(db, logs, whole, logs.get(part.id), logs.get(original.id)),
      ),
    );
}
