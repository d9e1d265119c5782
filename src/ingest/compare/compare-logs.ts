import { logsToCompare, markCompared } from '../../store/chunks/logs.js';
import type { WriteSession } from '../../store/sessions/session.js';
import { type ChunkCopies, copyFalseRepeats } from './false-repeats.js';
import { type DroppedCopies, dropRedundantCopies } from './redundant-copies.js';
import { StoredLogs } from './stored-logs.js';

/*
 * Start here to read this folder. While an import reads, it takes every line that equals a stored line for a repeat and
 * gives it no row. That is wrong when two servers log the same health check, and only the whole logs can show it. So
 * the logs are compared afterwards:
 *
 * 1. sharing-profile.ts measures where two logs have equal lines, and relation.ts decides if they are one log or two.
 * 2. false-repeats.ts gives a row to each repeat that turns out to be a different request.
 * 3. redundant-copies.ts removes such rows again when a later log shows that both logs were parts of it.
 *
 * The comparison reads only the database. If an import is killed before it, the next import does it.
 */

interface Comparison {
  readonly copied: readonly ChunkCopies[];
  readonly dropped: readonly DroppedCopies[];
  /** By the id of a log, the ids of the logs that it was found to differ from. */
  readonly differentLogs: ReadonlyMap<number, readonly number[]>;
}

/** Checks the repeats of a label's logs that have gained lines, and of its other logs that cover the same time. */
export function compareLogs(session: WriteSession, label: string): Comparison {
  const logs = new StoredLogs(session.db, label);
  const ids = logsToCompare(session.db, label);
  const outcomes = ids.map((id) => copyFalseRepeats(session, logs, logs.get(id)));
  const dropped = ids.flatMap((id) => dropRedundantCopies(session.db, logs, logs.get(id)));
  markCompared(session.db, label);
  return {
    copied: outcomes.flatMap(({ copied }) => copied),
    dropped,
    differentLogs: new Map(ids.map((id, i) => [id, outcomes[i].differentLogs])),
  };
}
