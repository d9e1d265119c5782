import { existsSync } from 'node:fs';
import { signColumns } from '../columns/column-checks.js';
import { isCurrent, migrate, refuseForeign, schemaVersion } from '../schema/migrations.js';
import { BUSY_TIMEOUT_MS, connect, type Database, explainDatabaseError, requireDatabase } from '../sqlite/database.js';
import { createFile, databaseFiles, requireWritable } from '../sqlite/files.js';
import { describeHolders } from '../sqlite/lock-holders.js';
import { lastSerial, saveSetting } from '../sqlite/settings.js';
import { unlessBusy, type WaitOptions, waitFor, within } from '../sqlite/waiting.js';
import { LARGE_WAL_BYTES, leaveFlusher, trimLargeWal } from './flusher.js';
import { isOnHold, tryFlush, tryRest, tryStartWal, tryStartWalOnHold } from './journal.js';
import { WriteLock } from './write-lock.js';

export interface WriteOptions extends WaitOptions {
  readonly create?: boolean;
}

const CACHE_KIB = 16 * 1024;
/** Most readers are done in a moment, so they are given this long before a writer goes on without them. */
const READER_GRACE_MS = 700;

/** The one writer of a database. write-lock.ts keeps other writers out, and journal.ts lets readers carry on. */
export class WriteSession {
  readonly db: Database;
  /** Marks the findings that the current transaction adds, so that a reader who has seen one serial has seen all of it. */
  serial = 0;
  readonly #lock: WriteLock;
  #endOfHold: NodeJS.Timeout | undefined;

  private constructor(db: Database, lock: WriteLock) {
    this.db = db;
    this.#lock = lock;
  }

  static async open(path: string, options: WriteOptions = {}): Promise<WriteSession> {
    if (!options.create) requireDatabase(path);
    else if (!existsSync(path)) createFile(path);
    requireWritable(path);
    await refuseForeign(path, options);
    const session = new WriteSession(connect(path, { fileMustExist: true }), new WriteLock(path));
    try {
      await session.acquire(options);
      return session;
    } catch (error) {
      session.close();
      throw error;
    }
  }

  /** A session on a database that nobody else can reach: by default a new one that vanishes when it is closed. */
  static scratch(db: Database = connect('')): WriteSession {
    const session = new WriteSession(db, new WriteLock(''));
    db.pragma(`cache_size = -${CACHE_KIB}`);
    migrate(db);
    signColumns(db);
    return session;
  }

  /** Waits for the turn to write. */
  async acquire(options: WaitOptions): Promise<void> {
    const { db } = this;
    await this.#lock.take(options);
    this.#atOnce(() => trimLargeWal(db, options));
    const ready = (start: (db: Database) => boolean) => (): boolean =>
      this.#atOnce(
        () =>
          // The page size can only be set before there is a WAL.
          unlessBusy(() => schemaVersion(db) === 0 && migrate(db)) &&
          start(db) &&
          unlessBusy(() => db.exec('BEGIN IMMEDIATE; ROLLBACK')),
      );
    if (!(await within(READER_GRACE_MS, ready(tryStartWal))))
      await waitFor(ready(tryStartWalOnHold), db.name, () => describeHolders(databaseFiles(db.name)), options);
    db.exec(`PRAGMA synchronous = NORMAL; PRAGMA cache_size = -${CACHE_KIB}`);
    db.pragma(`journal_size_limit = ${LARGE_WAL_BYTES}`);
    // An import is often undone because it stored what it should not have.
    db.pragma('secure_delete = ON');
    if (!isCurrent(schemaVersion(db))) migrate(db);
    signColumns(db);
  }

  /** Lets other writers have their turn, while the connection stays open. */
  release(): void {
    this.#lock.release();
    // This open connection keeps everybody else from ending a hold, so it has to try that itself.
    if (!this.#endOfHold && isOnHold(this.db)) this.#endOfHold = setInterval(() => this.#tryEndHold(), 200).unref();
  }

  /** For a session that has let go of its turn: takes it for one short transaction. */
  async inTurn<Result>(options: WaitOptions, write: () => Result): Promise<Result> {
    await this.acquire(options);
    try {
      return this.db.transaction(write).immediate();
    } finally {
      this.release();
    }
  }

  begin(): void {
    if (this.db.inTransaction) return;
    this.db.exec('BEGIN IMMEDIATE');
    this.serial = lastSerial(this.db) + 1;
    saveSetting(this.db, 'serial', this.serial);
  }

  commit(): void {
    if (this.db.inTransaction) this.db.exec('COMMIT');
  }

  rollBack(): void {
    if (this.db.inTransaction) this.db.exec('ROLLBACK');
  }

  /** Commits, moves all changes into the database file and empties the WAL. False if a reader outlasts `waitMs`. */
  async flush(waitMs = READER_GRACE_MS): Promise<boolean> {
    this.commit();
    if (this.db.memory) return true;
    const isFlushed = await within(waitMs, () => this.#atOnce(() => tryFlush(this.db)));
    // The end of a hold takes the WAL away.
    if (isFlushed) await this.acquire({});
    return isFlushed;
  }

  /** Drops any uncommitted work and leaves the database as one whole file, now or when the last reader has ended. */
  async end(options: WaitOptions): Promise<void> {
    const { db } = this;
    try {
      this.rollBack();
      // Otherwise the writer who has the turn sees to it.
      if (!(await within(READER_GRACE_MS, () => this.#lock.tryTake()))) return;
      if (await within(READER_GRACE_MS, () => this.#atOnce(() => tryFlush(db)))) this.#atOnce(() => tryRest(db));
      else leaveFlusher(db, options);
    } catch {
      // The disk is full. The WAL keeps what was committed until the next command.
    } finally {
      this.close();
    }
  }

  /** Drops any uncommitted work. */
  close(): void {
    clearInterval(this.#endOfHold);
    this.db.close();
    this.#lock.release();
  }

  /** SQLite's own waiting would stop this whole process, and tell nobody. */
  #atOnce<Result>(attempt: () => Result): Result {
    this.db.pragma('busy_timeout = 0');
    try {
      return attempt();
    } finally {
      this.db.pragma(`busy_timeout = ${BUSY_TIMEOUT_MS}`);
    }
  }

  #tryEndHold(): void {
    if (this.#lock.isHeld || this.db.inTransaction) return;
    try {
      if (isOnHold(this.db) && !(this.#lock.tryTake() && this.#atOnce(() => tryRest(this.db)))) return;
    } catch {
      // The next turn meets the same fault, and reports it.
    } finally {
      this.#lock.release();
    }
    clearInterval(this.#endOfHold);
    this.#endOfHold = undefined;
  }
}

/** Runs `work` as the only writer, and commits if it succeeds. */
export async function writing<Result>(
  path: string,
  options: WriteOptions,
  work: (session: WriteSession) => Result | Promise<Result>,
): Promise<Result> {
  let session: WriteSession | undefined;
  try {
    session = await WriteSession.open(path, options);
    const result = await work(session);
    session.commit();
    return result;
  } catch (error) {
    throw explainDatabaseError(error, path);
  } finally {
    await session?.end(options);
  }
}
