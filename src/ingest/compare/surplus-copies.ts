import { dropCopies } from '../../store/requests/copies.js';
import type { Database } from '../../store/sqlite/database.js';
import { isPartOf, relationOf } from './relation.js';
import type { StoredLog } from './stored-log.js';
import type { StoredLogs } from './stored-logs.js';

type Removed = (readonly [chunkId: number, requests: number])[];

/** Drops the copies that one part has of another's lines, as far as the whole log has fewer than both together. */
function dropBetween(db: Database, logs: StoredLogs, whole: StoredLog, part: StoredLog, original: StoredLog): Removed {
  const copies = part.chunks.map((chunk) => logs.linesBySource(chunk, 'copies').get(original.id) ?? []);
  if (copies.every(({ length }) => length === 0)) return [];
  // The lines of two servers with each only once, as from `sort -u`, bring no request and prove nothing.
  if (!whole.hasRequests && relationOf(part, original).kind !== 'neighbours') return [];
  const inWhole = whole.fingerprintsNear(part);
  const stored = [part, original].map((log) => log.ownFingerprintsNear(part));
  const dropped = new Map<number, number>();
  const isSurplus = (fingerprint: number): boolean => {
    dropped.set(fingerprint, (dropped.get(fingerprint) ?? 0) + 1);
    const surplus = stored[0].count(fingerprint) + stored[1].count(fingerprint) - inWhole.count(fingerprint);
    return Number(dropped.get(fingerprint)) <= surplus;
  };
  const removed = part.chunks.flatMap((chunk, i): Removed => {
    const indexes = copies[i].filter((index) => isSurplus(part.linesOf(chunk).fingerprints[index]));
    return indexes.length === 0 ? [] : [[chunk.id, dropCopies(db, chunk, indexes)]];
  });
  logs.noteChange(part);
  return removed;
}

/** Two greps of a log look like two servers, and so their common lines are stored twice, until the log itself comes. */
export function dropSurplusCopies(db: Database, logs: StoredLogs, whole: StoredLog): Removed {
  const sources = logs.sourcesOf(whole);
  const hasCopies = ({ chunks }: StoredLog): boolean => chunks.some(({ copies }) => copies > 0);
  if (![whole, ...sources].some(hasCopies)) return [];
  // The latest first, since a copy may itself have been copied.
  const parts = [whole, ...sources.filter((source) => isPartOf(source, whole))].sort((a, b) => b.id - a.id);
  return parts
    .filter(hasCopies)
    .flatMap((part) =>
      parts.flatMap((original) =>
        original === part ? [] : dropBetween(db, logs, whole, logs.get(part.id), logs.get(original.id)),
      ),
    );
}
