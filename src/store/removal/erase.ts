import type { WriteSession } from '../sessions/session.js';
import { scalar } from '../sqlite/database.js';

export interface EraseOptions {
  /**
   * Whether to write the whole file anew, which takes time and free space but gives space back. SQLite zeroes what it
   * deletes, but not the copies that it left in a page when it moved rows about, so only this is sure.
   */
  readonly rewrite?: boolean;
}

/**
 * Commits, and takes what was deleted out of every file of the database, also while a follower has it open. If a reader
 * still needs the old pages, the session does so when that reader is gone, and does not end well without it.
 */
export function eraseDeleted(session: WriteSession, { rewrite = true }: EraseOptions = {}): void {
  const { db } = session;
  // Another program's ANALYZE keeps samples of indexed values there.
  if (scalar(db, "SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_stat4'")) db.exec('DELETE FROM sqlite_stat4');
  session.commit();
  if (rewrite) db.exec('VACUUM');
  session.checkpoints.emptyWal();
}

/** For a deletion that ends in a rewrite: zeroing its pages first would only take time and disk space. */
export function skipZeroing({ db }: WriteSession): void {
  db.pragma('secure_delete = OFF');
}
