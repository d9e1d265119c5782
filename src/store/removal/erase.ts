import type { WriteSession } from '../sessions/session.js';
import { scalar } from '../sqlite/database.js';

export interface EraseOptions {
  /**
   * Whether to rewrite the whole file, which takes time and temporary space, and shrinks the file. Only a rewrite
   * erases for certain: SQLite zeroes the rows that it deletes, but not the stale copies that it leaves when it moves
   * rows.
   */
  readonly rewrite?: boolean;
}

/**
 * Commits, and erases deleted data from every file of the database, even while a follower has it open. If a reader
 * still needs the old pages, they are erased when it finishes. Ending the session fails if that never happens.
 */
export function eraseDeleted(session: WriteSession, { rewrite = true }: EraseOptions = {}): void {
  const { db } = session;
  // If another program has run ANALYZE, `sqlite_stat4` holds samples of indexed values.
  if (scalar(db, "SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_stat4'")) db.exec('DELETE FROM sqlite_stat4');
  session.commit();
  if (rewrite) db.exec('VACUUM');
  session.checkpoints.emptyWal();
}

/** Call this before a deletion that ends in a rewrite. Zeroing the pages first would only waste time and disk space. */
export function skipZeroing({ db }: WriteSession): void {
  db.pragma('secure_delete = OFF');
}
