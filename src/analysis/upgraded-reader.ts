import { openReader } from '../store/sessions/reader.js';
import type { WriteSession } from '../store/sessions/session.js';
import type { Database } from '../store/sqlite/database.js';
import type { WaitOptions } from '../store/sqlite/waiting.js';

/** The rules are imported only here, because loading them slows the start of every reader. */
async function afterUpgrade(session: WriteSession): Promise<void> {
  const { renewFindings, rulesFor } = await import('./freshness.js');
  renewFindings(session, rulesFor(session.db, undefined));
}

/**
 * Opens a read-only connection for answering questions. If the database has to be migrated, its findings are renewed at
 * the same time, because a user who may only read could not renew them later.
 */
export function openUpgraded(path: string, waiting?: WaitOptions): Promise<Database> {
  return openReader(path, { ...waiting, afterUpgrade });
}
