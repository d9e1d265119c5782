import { existsSync } from 'node:fs';
import { errorCode } from '../../errors.js';
import { lacksChecksums } from '../columns/column-checks.js';
import { isCurrent, schemaVersion } from '../schema/migrations.js';
import { BUSY_TIMEOUT_MS, connect, type Database, explainDatabaseError, requireDatabase } from '../sqlite/database.js';
import { besideDatabase, isWritable, mayWrite, walBytes } from '../sqlite/files.js';
import { describeHolders } from '../sqlite/lock-holders.js';
import { LockTimeout, unlessBusy, type WaitOptions, waitFor, within } from '../sqlite/waiting.js';
import { isWriterAsking } from './giving-way.js';
import { tryEndWal } from './journal.js';
import { openPrivateCopy } from './private-copy.js';
import { type WriteSession, writing } from './session.js';
import { WriteLock } from './write-lock.js';

/**
 * These errors mean that the journal needs a writer to recover it, or that a writer is just switching journal modes.
 */
const NEEDS_WRITER = /^SQLITE_(?:READONLY|CANTOPEN)/;
const PASSING_MS = 200;
/**
 * How long a new reader holds back for a waiting writer. It covers the writer's next attempt, and is short in case
 * another program is what blocks that writer.
 */
const WRITER_FIRST_MS = 300;

/**
 * Whether reading would create WAL files owned by this user, who may not write. Such files would lock out the users who
 * may. In exclusive mode SQLite asks for a write lock just before it creates them, so the failure of that lock tells.
 */
function wouldCreateWal(path: string): boolean {
  if (isWritable(path) || existsSync(besideDatabase(path, '-wal'))) return false;
  const db = connect(path, { readonly: true, fileMustExist: true, timeout: 0 });
  try {
    db.exec('PRAGMA locking_mode = EXCLUSIVE; PRAGMA user_version');
    return false;
  } catch (error) {
    return errorCode(error) === 'SQLITE_IOERR_LOCK' && !existsSync(besideDatabase(path, '-wal'));
  } finally {
    db.close();
  }
}

/** Opens the file itself read-only. Returns undefined if a writer has to recover it first. */
async function openFile(path: string, options: WaitOptions): Promise<Database | undefined> {
  // Without this pause, overlapping readers could keep a writer from ever starting the WAL.
  await within(WRITER_FIRST_MS, () => !isWriterAsking(path) || walBytes(path) > 0);
  if (wouldCreateWal(path)) return undefined;
  const db = connect(path, { readonly: true, fileMustExist: true, timeout: 0 });
  let needsWriter = false;
  const tryRead = (): boolean => {
    try {
      needsWriter = false;
      return unlessBusy(() => schemaVersion(db));
    } catch (error) {
      needsWriter = NEEDS_WRITER.test(errorCode(error));
      if (!needsWriter) throw error;
      return true;
    }
  };
  try {
    await waitFor(tryRead, path, () => describeHolders([path]), options);
    if (!needsWriter || (await within(PASSING_MS, () => tryRead() && !needsWriter))) {
      db.pragma(`busy_timeout = ${BUSY_TIMEOUT_MS}`);
      return db;
    }
  } catch (error) {
    db.close();
    throw error;
  }
  db.close();
  return undefined;
}

type AfterUpgrade = (session: WriteSession) => Promise<void> | void;

/** Lets a writer migrate the database or finish its journal. False if this user may not, or would have to wait. */
async function tryUpgrade(path: string, afterUpgrade: AfterUpgrade): Promise<boolean> {
  if (!mayWrite(path)) return false;
  try {
    await writing(path, { waitMs: 0 }, afterUpgrade);
    return true;
  } catch (error) {
    if (error instanceof LockTimeout) return false;
    throw error;
  }
}

export interface ReadOptions extends WaitOptions {
  /** What to do with a database of an earlier release: migrate it if this user may, only a copy, or nothing. */
  readonly migrate?: 'in place' | 'a copy' | 'never';
  /** Runs on the database, or on its copy, after it was migrated or recovered. */
  readonly afterUpgrade?: AfterUpgrade;
}

/** A read-only connection, to be closed with `closeReader`. It never creates a database. */
export async function openReader(path: string, options: ReadOptions = {}): Promise<Database> {
  const { migrate = 'in place', afterUpgrade = () => {} } = options;
  requireDatabase(path);
  let db: Database | undefined;
  try {
    db = await openFile(path, options);
    if (db && (migrate === 'never' || (isCurrent(schemaVersion(db)) && !lacksChecksums(db)))) return db;
    db?.close();
    if (migrate === 'in place' && (await tryUpgrade(path, afterUpgrade)))
      return openReader(path, { ...options, migrate: 'a copy' });
    db = await openFile(path, options);
    return await openPrivateCopy(path, db, afterUpgrade);
  } catch (error) {
    db?.close();
    throw explainDatabaseError(error, path);
  }
}

/**
 * Closes a reader. A read-only connection cannot remove the WAL, so the last reader ends it on a second connection if
 * it may write.
 */
export function closeReader(db: Database): void {
  const path = db.name;
  db.close();
  if (!existsSync(besideDatabase(path, '-wal')) || !mayWrite(path)) return;
  const lock = new WriteLock(path);
  let writer: Database | undefined;
  try {
    if (!lock.tryTake()) return;
    writer = connect(path, { fileMustExist: true, timeout: 0 });
    tryEndWal(writer);
  } catch {
    // The reader's answer is unaffected, and the next writer reports whatever is wrong.
  } finally {
    writer?.close();
    lock.release();
  }
}
