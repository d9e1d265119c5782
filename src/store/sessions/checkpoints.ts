import { statSync } from 'node:fs';
import { atOnce, connect, type Database } from '../sqlite/database.js';
import { besideDatabase } from '../sqlite/files.js';
import { LockTimeout, unlessBusy, type WaitOptions } from '../sqlite/waiting.js';
import { askReadersToGiveWay, describeReaders, stopAsking, waitForReaders } from './giving-way.js';
import type { WriteLock } from './write-lock.js';

/** A writer that has not written for this long is idle. A follower of a busy log writes more often. */
const IDLE_MS = 300;
/**
 * A long-running writer is not held up by readers. So it gives an ordinary report this long to end before asking it to
 * give way.
 */
const PATIENCE_MS = 2000;
/** A WAL is truncated to this size. If a reader keeps it larger, the user is warned. */
export const LARGE_WAL_BYTES = 256 * 2 ** 20;

/**
 * Runs a checkpoint. Returns the number of pages left in the WAL, or undefined if a reader kept some from being copied.
 */
function checkpoint(db: Database, mode: 'TRUNCATE' | 'PASSIVE'): number | undefined {
  let pages: number | undefined;
  unlessBusy(() => {
    const [{ busy, log, checkpointed }] = db.pragma(`wal_checkpoint(${mode})`) as Record<string, number>[];
    // Both counts are -1 if there is no WAL, and also if another checkpoint was running.
    if (log === checkpointed && (log >= 0 || busy === 0)) pages = Math.max(log, 0);
  });
  return pages;
}

/** Moves a writer's changes from the WAL into the database file, so that a copy of that one file is whole. */
export class Checkpoints {
  readonly #db: Database;
  readonly #lock: WriteLock;
  #timer: NodeJS.Timeout | undefined;
  #mustEmpty = false;
  #blockedSince: number | undefined;
  #warn: WaitOptions['onWait'];

  constructor(db: Database, lock: WriteLock) {
    this.#db = db;
    this.#lock = lock;
  }

  /** Starts checkpointing whenever the writer is idle, as a follower or an import from a silent pipe often is. */
  start({ onWait }: WaitOptions): void {
    this.#warn = onWait;
    this.#timer = setInterval(() => this.#runIfIdle(), IDLE_MS / 2).unref();
  }

  stop(): void {
    clearInterval(this.#timer);
    if (this.#blockedSince !== undefined) stopAsking(this.#db.name);
  }

  /**
   * Truncates the WAL, so that it holds no deleted data. This happens as soon as readers allow, and at the latest in
   * `finish`.
   */
  emptyWal(): void {
    this.#mustEmpty = true;
    this.#attempt();
  }

  /** Runs the last checkpoint and releases the write lock. Other writers can go on while this one waits for readers. */
  async finish(options: WaitOptions): Promise<void> {
    this.stop();
    const isDone = this.#attempt();
    this.#lock.release();
    try {
      if (!isDone) await waitForReaders(() => this.#attempt(), this.#db.name, options);
    } catch (error) {
      if (!(error instanceof LockTimeout)) throw error;
      const left = this.#mustEmpty ? 'what it deleted is still in the files' : 'only in the -wal file';
      throw new LockTimeout(
        `${error.message} The change is stored, but ${left}. Afterwards, "logsieve status" finishes the job.`,
      );
    }
  }

  #attempt(): boolean {
    const pages = atOnce(this.#db, (db) => checkpoint(db, 'TRUNCATE'));
    if (pages === 0) this.#mustEmpty = false;
    return pages !== undefined && !this.#mustEmpty;
  }

  /**
   * Checkpoints on a second connection. An import keeps a transaction open while it waits for its pipe, and a
   * connection cannot checkpoint inside a transaction.
   */
  #attemptAside(): boolean {
    const db = connect(this.#db.name, { fileMustExist: true, timeout: 0 });
    try {
      return checkpoint(db, 'PASSIVE') !== undefined;
    } finally {
      db.close();
    }
  }

  #runIfIdle(): void {
    try {
      const wal = statSync(besideDatabase(this.#db.name, '-wal'));
      const isLarge = wal.size > LARGE_WAL_BYTES;
      if (wal.size === 0 || (Date.now() - wal.mtimeMs < IDLE_MS && !isLarge && !this.#mustEmpty)) return;
      // If another writer holds the lock, that writer will checkpoint.
      this.#lock.ifFree(() => {
        if (this.#db.inTransaction ? this.#attemptAside() : this.#attempt()) this.#noteDone();
        else this.#noteBlocked(isLarge);
        return true;
      });
    } catch {
      // The next write, or `finish`, meets the same fault and reports it.
    }
  }

  #noteDone(): void {
    if (this.#blockedSince !== undefined) stopAsking(this.#db.name);
    this.#blockedSince = undefined;
  }

  #noteBlocked(isWalLarge: boolean): void {
    const path = this.#db.name;
    this.#blockedSince ??= performance.now();
    if (performance.now() - this.#blockedSince < PATIENCE_MS) return;
    askReadersToGiveWay(path);
    if (!isWalLarge) return;
    this.#warn?.(`The -wal file beside ${path} will grow until ${describeReaders(path)} has finished reading.`, true);
    this.#warn = undefined;
  }
}
