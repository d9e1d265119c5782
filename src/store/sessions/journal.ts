import { existsSync, rmSync, writeFileSync } from 'node:fs';
import type { Database } from '../sqlite/database.js';
import { besideDatabase, createFile, walBytes } from '../sqlite/files.js';
import { unlessBusy } from '../sqlite/waiting.js';

/*
 * At rest the database is one plain file, which can be copied, and read by a user who may not write beside it.
 * While it is written it has a write-ahead log (WAL), so that readers and the writer pass each other.
 *
 * SQLite changes mode only when nobody is reading. But it also uses any WAL that it finds, whatever the header says
 * (`pagerOpenWalIfPresent` in its pager.c), so a writer that meets a reader starts the WAL itself. That reader knows
 * nothing of the WAL and reads the plain file, which therefore must not change: no checkpoint may run until some
 * connection has had the database to itself. The `-hold` file says so to every later writer.
 *
 * Everything here needs the write lock, and a connection with no busy timeout and no open transaction.
 */

/** SQLite's default. */
const CHECKPOINT_PAGES = 1000;

/** Whether the database has a WAL now. Only a read makes a connection notice one. */
function usesWal(db: Database): boolean {
  db.pragma('user_version');
  return db.pragma('journal_mode', { simple: true }) === 'wal';
}

export function isOnHold(db: Database): boolean {
  return existsSync(besideDatabase(db.name, '-hold'));
}

/** Makes the database one plain file. False if another connection is in the way. */
export function tryRest(db: Database): boolean {
  if (!unlessBusy(() => usesWal(db) && db.pragma('journal_mode = DELETE'))) return false;
  rmSync(besideDatabase(db.name, '-hold'), { force: true });
  return true;
}

/** Made in advance, or they would get the group of the writer, or the owner of a reader who comes between. */
function createWalFiles(path: string): void {
  for (const suffix of ['-shm', '-wal'] as const) createFile(besideDatabase(path, suffix), path);
}

/** Starts the WAL in SQLite's own way, unless there is one. False if a reader or another program is in the way. */
export function tryStartWal(db: Database): boolean {
  if (isOnHold(db)) tryRest(db);
  return unlessBusy(() => {
    if (!usesWal(db)) {
      createWalFiles(db.name);
      db.pragma('journal_mode = WAL');
    }
    db.pragma(`wal_autocheckpoint = ${isOnHold(db) ? 0 : CHECKPOINT_PAGES}`);
  });
}

/** Starts the WAL behind the backs of those who read the plain file. False if another program is writing. */
export function tryStartWalOnHold(db: Database): boolean {
  if (!unlessBusy(() => db.exec('BEGIN IMMEDIATE'))) return false;
  try {
    if (!usesWal(db)) {
      createFile(besideDatabase(db.name, '-hold'), db.name);
      createWalFiles(db.name);
      // An empty file counts as none. One too short for a header is a WAL with nothing in it.
      writeFileSync(besideDatabase(db.name, '-wal'), '\0');
    }
  } finally {
    db.exec('ROLLBACK');
  }
  db.pragma('wal_autocheckpoint = 0');
  // Writing the header raises its change counter, by which those readers later see that their cache is stale.
  return unlessBusy(() => db.pragma(`user_version = ${db.pragma('user_version', { simple: true })}`)) && usesWal(db);
}

/** Moves all changes into the database file and empties the WAL. False if a reader still needs the old pages. */
export function tryFlush(db: Database): boolean {
  if (isOnHold(db)) return tryRest(db);
  return unlessBusy(() => db.pragma('wal_checkpoint(TRUNCATE)')) && walBytes(db.name) === 0;
}
