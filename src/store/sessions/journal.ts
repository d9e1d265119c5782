import { existsSync, rmSync } from 'node:fs';
import type { Database } from '../sqlite/database.js';
import { besideDatabase, createFile } from '../sqlite/files.js';
import { unlessBusy } from '../sqlite/waiting.js';

/*
 * At rest the database is one plain file, which can be copied, and read by a user who may not write beside it.
 * While it is written it has a write-ahead log (WAL), so that readers and the writer pass each other.
 * Each function here makes one attempt, on a connection with no busy timeout and no open transaction.
 */

/** Whether the database has a WAL now. Only a read makes a connection notice one. */
function usesWal(db: Database): boolean {
  db.pragma('user_version');
  return db.pragma('journal_mode', { simple: true }) === 'wal';
}

/** Makes the database one plain file. False if another connection is in the way. */
export function tryEndWal(db: Database): boolean {
  if (!unlessBusy(() => usesWal(db) && db.pragma('journal_mode = DELETE'))) return false;
  rmSync(besideDatabase(db.name, '-hold'), { force: true });
  return true;
}

/** Starts the WAL, unless there is one. False if another connection is in a transaction. */
export function tryStartWal(db: Database): boolean {
  // A `-hold` file means that release 1.1 left a WAL that the database's header does not mention. That WAL must be
  // ended first.
  if (existsSync(besideDatabase(db.name, '-hold')) && !tryEndWal(db)) return false;
  return unlessBusy(() => {
    if (usesWal(db)) return;
    db.exec('BEGIN EXCLUSIVE; ROLLBACK');
    // If SQLite created these files, they would get the writer's group, or belong to a reader who happened to come
    // first.
    for (const suffix of ['-shm', '-wal'] as const) createFile(besideDatabase(db.name, suffix), db.name);
    db.exec('PRAGMA journal_mode = WAL; PRAGMA user_version');
  });
}
