import type { WriteSession } from '../sessions/session.js';

/** How long a reader that began before the deletion is given to end. */
const READER_WAIT_MS = 5000;

export const UNERASED =
  "The deleted data is still in the database's files, because another program has been reading them since before. Close it, and run the command again.";

export interface EraseOptions {
  /**
   * Whether to write the whole file anew, which takes time and free space but gives space back. SQLite zeroes what it
   * deletes, but not the copies that it left in a page when it moved rows about, so only this is sure.
   */
  readonly rewrite?: boolean;
  readonly waitMs?: number;
}

/**
 * Commits, and takes what was deleted out of every file of the database, also while a follower has it open.
 * Returns false if a reader still needs the old pages.
 */
export async function eraseDeleted(
  session: WriteSession,
  { rewrite = true, waitMs = READER_WAIT_MS }: EraseOptions = {},
): Promise<boolean> {
  session.commit();
  if (rewrite) session.db.exec('VACUUM');
  return session.flush(waitMs);
}

/** For a deletion that ends in a rewrite: zeroing its pages first would only take time and disk space. */
export function skipZeroing({ db }: WriteSession): void {
  db.pragma('secure_delete = OFF');
}
