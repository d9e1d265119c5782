import { existsSync, rmSync, statSync } from 'node:fs';
import { fileProblem, LogsieveError } from '../../errors.js';
import { connect, type Database } from '../sqlite/database.js';
import { besideDatabase, createFile, isWritable, matchAccess } from '../sqlite/files.js';
import { describeHolders, lockHolders } from '../sqlite/lock-holders.js';
import { unlessBusy, type WaitOptions, waitFor } from '../sqlite/waiting.js';

/**
 * Writers take turns by an exclusive lock on an empty SQLite file beside the database, which the system releases
 * however the process ends. The file has the database's owner and permissions, so whoever may write may lock.
 */
export class WriteLock {
  readonly #database: string;
  readonly #path: string;
  #held: Database | undefined;

  constructor(database: string, suffix: '-lock' | '-push' = '-lock') {
    this.#database = database;
    this.#path = besideDatabase(database, suffix);
  }

  /** Returns false if another writer holds the lock. */
  tryTake(): boolean {
    if (this.#held) return true;
    if (!this.#makeUsable()) return false;
    const inode = (): number | undefined => statSync(this.#path, { throwIfNoEntry: false })?.ino;
    const opened = inode();
    const lock = connect(this.#path, { timeout: 0 });
    try {
      // If the file was replaced meanwhile, this lock is on the old one and keeps nobody out.
      if (unlessBusy(() => lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')) && inode() === opened)
        this.#held = lock;
    } finally {
      if (!this.#held) lock.close();
    }
    return this.#held !== undefined;
  }

  /** Runs `attempt` under the lock. Returns false if the attempt fails, or if another writer holds the lock. */
  ifFree(attempt: () => boolean): boolean {
    if (this.#held) return attempt();
    try {
      return this.tryTake() && attempt();
    } finally {
      this.release();
    }
  }

  take(options: WaitOptions): Promise<void> {
    const holder = (): string => describeHolders([this.#path], 'another logsieve');
    return waitFor(() => this.tryTake(), this.#database, holder, options);
  }

  release(): void {
    if (!this.#held) return;
    this.#held.close();
    this.#held = undefined;
    matchAccess(this.#path, this.#database);
  }

  /**
   * Makes sure that this user can write the lock file. A file left by an earlier owner of the database is replaced once
   * nobody holds it.
   */
  #makeUsable(): boolean {
    if (isWritable(this.#path)) return true;
    if (existsSync(this.#path)) {
      if (lockHolders([this.#path]).length > 0) return false;
      try {
        rmSync(this.#path, { force: true });
      } catch (error) {
        throw new LogsieveError(`Cannot use or replace the lock file ${this.#path}: ${fileProblem(error)}`);
      }
    }
    createFile(this.#path, this.#database);
    return true;
  }
}
