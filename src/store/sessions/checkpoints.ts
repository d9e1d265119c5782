import { statSync } from 'node:fs';
import { atOnce, connect, type Database } from '../sqlite/database.js';
import { besideDatabase } from '../sqlite/files.js';
import { LockTimeout, unlessBusy, type WaitOptions } from '../sqlite/waiting.js';
import { askReaders, describeReaders, stopAsking, waitForReaders } from './giving-way.js';
import type { WriteLock } from './write-lock.js';

/** A writer that has not written for this long is idle. A follower of a busy log writes more often. */
const IDLE_MS = 300;
/** A writer that stays loses nothing by a reader, so it lets an ordinary report end before it asks for a copy. */
const PATIENCE_MS = 2000;
/** A WAL shrinks back to this size. One that a reader has kept from shrinking is worth a warning. */
export const LARGE_WAL_BYTES = 256 * 2 ** 20;

/** The pages in the WAL once all of them are in the database file too, or undefined if a reader prevents that. */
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

  /** Does so whenever the writer is idle, as a follower or an import from a silent pipe often is. */
  start({ onWait }: WaitOptions): void {
    this.#warn = onWait;
    this.#timer = setInterval(() => this.#runIfIdle(), IDLE_MS / 2).unref();
  }

  stop(): void {
    clearInterval(this.#timer);
    if (this.#blockedSince !== undefined) stopAsking(this.#db.name);
  }

  /** Takes the old pages out of the WAL too: now, or as soon as readers allow, and at the latest in `finish`. */
  emptyWal(): void {
    this.#mustEmpty = true;
    this.#attempt();
  }

  /** Does so for the last time, and gives up the turn to write. Other writers go on while it waits for readers. */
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

  /** An import keeps a transaction open while it waits for its pipe, and a connection in one cannot checkpoint. */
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
      // Another writer who has the turn sees to it.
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
    askReaders(path);
    if (!isWalLarge) return;
    this.#warn?.(`The -wal file beside ${path} will grow until ${describeReaders(path)} has finished reading.`, true);
    this.#warn = undefined;
  }
}
