import { logsToCompare, markCompared } from '../../store/chunks/logs.js';
import type { WriteSession } from '../../store/sessions/session.js';
import { type ChunkCopies, copyOwnRequests } from './own-requests.js';
import { StoredLogs } from './stored-logs.js';
import { dropSurplusCopies } from './surplus-copies.js';

/*
 * An import takes each line that equals a stored one for a repeat. Only with the whole of a log can it tell whether
 * that was right. Where it was not, the repeat gets a copy of the row. And where a later log shows that two were parts
 * of one after all, the copy goes again. All of this works on what is stored, so a kill only delays it.
 */

export interface Settlement {
  readonly copied: readonly ChunkCopies[];
  /** By chunk, how many requests had been stored twice. */
  readonly removed: readonly (readonly [chunkId: number, requests: number])[];
  /** By the id of a log, those that it was found to differ from. */
  readonly different: ReadonlyMap<number, readonly number[]>;
}

/** Compares the logs of a label that have gained lines, and those of their time, with the logs that they repeat. */
export function settle(session: WriteSession, label: string): Settlement {
  const logs = new StoredLogs(session.db, label);
  const ids = logsToCompare(session.db, label);
  const found = ids.map((id) => copyOwnRequests(session, logs, logs.get(id)));
  const removed = ids.flatMap((id) => dropSurplusCopies(session.db, logs, logs.get(id)));
  markCompared(session.db, label);
  return {
    copied: found.flatMap(({ copied }) => copied),
    removed,
    different: new Map(ids.map((id, i) => [id, found[i].different])),
  };
}
