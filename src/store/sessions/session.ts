import { existsSync } from 'node:fs';
import { addMissingChecksums } from '../columns/column-checks.js';
import { isCurrent, migrate, refuseForeign, schemaVersion } from '../schema/migrations.js';
import { atOnce, connect, type Database, explainDatabaseError, requireDatabase } from '../sqlite/database.js';
import { createFile, databaseFiles, requireWritable } from '../sqlite/files.js';
import { describeHolders } from '../sqlite/lock-holders.js';
import { lastSerial, saveSetting } from '../sqlite/settings.js';
import { unlessBusy, type WaitOptions, waitFor } from '../sqlite/waiting.js';
import { Checkpoints, LARGE_WAL_BYTES } from './checkpoints.js';
import { tryBriefly, waitForReaders } from './giving-way.js';
import { tryEndWal, tryStartWal } from './journal.js';
import { WriteLock } from './write-lock.js';

export interface WriteOptions extends WaitOptions {
  readonly create?: boolean;
}

const CACHE_KIB = 16 * 1024;

/** The one writer of a database. write-lock.ts keeps other writers out, and journal.ts lets readers carry on. */
export class WriteSession {
  readonly db: Database;
  /**
   * The number of the current transaction. New findings are stamped with it, so that readers can ask for those after a
   * serial.
   */
  serial = 0;
  readonly checkpoints: Checkpoints;
  readonly #lock: WriteLock;
  /** Which session started the WAL. While this connection is open, nobody else can end the WAL. */
  #walStarter: 'this' | 'another' | undefined;

  private constructor(db: Database, lock: WriteLock) {
    this.db = db;
    this.#lock = lock;
    this.checkpoints = new Checkpoints(db, lock);
  }

  static async open(path: string, options: WriteOptions = {}): Promise<WriteSession> {
    if (!options.create) requireDatabase(path);
    else if (!existsSync(path)) createFile(path);
    requireWritable(path);
    await refuseForeign(path, options);
    const session = new WriteSession(connect(path, { fileMustExist: true }), new WriteLock(path));
    try {
      await session.acquire(options);
      session.checkpoints.start(options);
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
    addMissingChecksums(db);
    return session;
  }

  /** Waits for the turn to write. */
  async acquire(options: WaitOptions): Promise<void> {
    const { db } = this;
    await this.#lock.take(options);
    const isNobodyWriting = (): boolean => atOnce(db, () => unlessBusy(() => db.exec('BEGIN IMMEDIATE; ROLLBACK')));
    await waitFor(isNobodyWriting, db.name, () => describeHolders(databaseFiles(db.name)), options);
    if (!this.#walStarter) await waitForReaders(() => atOnce(db, () => this.#tryStart()), db.name, options);
    // A pipe cannot be read again, so every commit is synced.
    db.exec(`PRAGMA synchronous = FULL; PRAGMA cache_size = -${CACHE_KIB}`);
    db.pragma(`journal_size_limit = ${LARGE_WAL_BYTES}`);
    // An import is often undone because it stored what it should not have.
    db.pragma('secure_delete = ON');
    if (!isCurrent(schemaVersion(db))) migrate(db);
    addMissingChecksums(db);
  }

  /** Lets other writers have their turn, while the connection stays open. */
  release(): void {
    this.#lock.release();
  }

  /** Takes the write lock for one short transaction. It is for a session that has called `release`. */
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

  /** Drops any uncommitted work and closes. It throws unless the database file alone then has every change. */
  async end(options: WaitOptions): Promise<void> {
    const endWal = (): boolean => this.#lock.ifFree(() => atOnce(this.db, tryEndWal));
    try {
      this.rollBack();
      // A user who has interrupted the command does not want to wait for another program.
      await this.checkpoints.finish(options.signal?.aborted ? { onWait: options.onWait, waitMs: 0 } : options);
      // A WAL that another session started belongs to a long-running program, such as a follower, so waiting to end it
      // is useless.
      if (!endWal() && this.#walStarter === 'this') await tryBriefly(endWal, this.db.name);
    } finally {
      this.close();
    }
  }

  /** Drops any uncommitted work. */
  close(): void {
    this.checkpoints.stop();
    this.db.close();
    this.#lock.release();
  }

  #tryStart(): boolean {
    const { db } = this;
    // The page size can only be set before there is a WAL.
    if (!unlessBusy(() => schemaVersion(db) === 0 && migrate(db))) return false;
    // A WAL that nobody uses was left by a killed writer, and is ended first.
    const starter = tryEndWal(db) ? 'this' : 'another';
    if (tryStartWal(db)) this.#walStarter = starter;
    return this.#walStarter !== undefined;
  }
}

/** Runs `work` as the only writer, and commits if it succeeds. When it returns, the database file alone is whole. */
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
    await session.end(options);
    return result;
  } catch (error) {
    // Explain the error before cleaning up, which changes the free space. An error in the clean-up must not hide this
    // one.
    const explained = explainDatabaseError(error, path);
    if (session?.db.open) await session.end({ waitMs: 0 }).catch(() => {});
    throw explained;
  }
}
