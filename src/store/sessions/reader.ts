import { existsSync } from 'node:fs';
import { errorCode } from '../../errors.js';
import { hasUnsignedColumns } from '../columns/column-checks.js';
import { isCurrent, schemaVersion } from '../schema/migrations.js';
import { BUSY_TIMEOUT_MS, connect, type Database, explainDatabaseError, requireDatabase } from '../sqlite/database.js';
import { besideDatabase, isWritable, mayWrite, walBytes } from '../sqlite/files.js';
import { describeHolders } from '../sqlite/lock-holders.js';
import { LockTimeout, unlessBusy, type WaitOptions, waitFor, within } from '../sqlite/waiting.js';
import { isWriterAsking } from './giving-way.js';
import { tryRest } from './journal.js';
import { openPrivateCopy } from './private-copy.js';
import { type WriteSession, writing } from './session.js';
import { WriteLock } from './write-lock.js';

/** The journal is in a state that only a writer can put right, or that one is just passing through. */
const NEEDS_WRITER = /^SQLITE_(?:READONLY|CANTOPEN)/;
const PASSING_MS = 200;
/** Long enough for a writer's next attempt, and no great loss if another program keeps that writer waiting. */
const WRITER_FIRST_MS = 300;

/**
 * Whether reading would create WAL files that belong to this user, who may not write, and so lock out those who may.
 * In exclusive mode SQLite asks for a write lock before it creates them, and only then, which shows that it would.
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

/** A read-only connection to the file itself, unless that needs a writer first. */
async function openFile(path: string, options: WaitOptions): Promise<Database | undefined> {
  // Readers that overlap would otherwise never leave the moment that a writer needs to start the WAL.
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
  /** More to do to the database or its copy, if it needed a writer. */
  readonly afterUpgrade?: AfterUpgrade;
}

/** A read-only connection, to be closed with `closeReader`. It never creates a database. */
export async function openReader(path: string, options: ReadOptions = {}): Promise<Database> {
  const { migrate = 'in place', afterUpgrade = () => {} } = options;
  requireDatabase(path);
  let db: Database | undefined;
  try {
    db = await openFile(path, options);
    if (db && (migrate === 'never' || (isCurrent(schemaVersion(db)) && !hasUnsignedColumns(db)))) return db;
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

/** A read-only connection leaves the WAL behind, so the last reader out makes the database one file again if it may. */
export function closeReader(db: Database): void {
  const path = db.name;
  db.close();
  if (!existsSync(besideDatabase(path, '-wal')) || !mayWrite(path)) return;
  const lock = new WriteLock(path);
  let writer: Database | undefined;
  try {
    if (!lock.tryTake()) return;
    writer = connect(path, { fileMustExist: true, timeout: 0 });
    tryRest(writer);
  } catch {
    // The answer is right all the same, and the next writer reports whatever is wrong.
  } finally {
    writer?.close();
    lock.release();
  }
}
