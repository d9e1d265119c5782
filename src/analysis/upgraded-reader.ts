import { openReader } from '../store/sessions/reader.js';
import type { WriteSession } from '../store/sessions/session.js';
import type { Database } from '../store/sqlite/database.js';
import type { WaitOptions } from '../store/sqlite/waiting.js';

/** Loaded only when it is needed, since the rules take a while to load. */
async function afterUpgrade(session: WriteSession): Promise<void> {
  const { renewFindings, rulesFor } = await import('./freshness.js');
  renewFindings(session, rulesFor(session.db, undefined));
}

/**
 * A read-only connection for answering questions. A database of an earlier release gets this release's findings along
 * with its tables, because a user who may only read could not renew them later.
 */
export function openUpgraded(path: string, waiting?: WaitOptions): Promise<Database> {
  return openReader(path, { ...waiting, afterUpgrade });
}
