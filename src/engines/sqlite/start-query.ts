import { LogsieveError } from '../../errors.js';
import type { Value } from '../../query/question.js';
import { copyInMemory, isPrivate, withCopy } from '../../store/sessions/private-copy.js';
import { closeReader } from '../../store/sessions/reader.js';
import { Snapshot } from '../../store/sessions/snapshot.js';
import { type Database, explainDatabaseError, fileBytes } from '../../store/sqlite/database.js';
import { QueryRunner } from './query-runner.js';
import { BATCH_ROWS } from './row-batches.js';
import type { OpenQuery, QueryJob } from './user-query.js';

/*
 * The user's SQL may run for any length of time, and SQLite cannot be interrupted. So the SQL runs in this process only
 * if it has no time limit and reads a private database or copy. Otherwise it runs in a child process, which is killed
 * when the time is up or a writer needs the database. After making way for a writer, the query starts again on a copy
 * of the same snapshot and skips the rows that it has already delivered.
 */

/** Copying a database up to this size to memory takes far less time than starting a process. */
const SMALL_BYTES = 16 * 2 ** 20;
/**
 * Matches SQL that may give other rows on a second run. Before such a query delivers a full batch, it moves to a copy.
 */
const UNREPEATABLE = /random|\bnow\b|current_(?:date|time)|(?:date|time|julianday|unixepoch)\s*\(\s*\)/i;

/** A query in a child process. If that process must make way for a writer, a second one takes over. */
class ChildQuery implements OpenQuery {
  columns: readonly string[] = [];
  readonly batches = this.#read();
  readonly #db: Database;
  readonly #job: QueryJob;
  #runner: QueryRunner | undefined;
  #snapshot: Snapshot | undefined;
  #timer: NodeJS.Timeout | undefined;
  /** Why the query was ended early, if it was. */
  #failure: string | undefined;

  constructor(db: Database, job: QueryJob) {
    this.#db = db;
    this.#job = job;
  }

  async start(timeoutMs: number | undefined): Promise<void> {
    if (timeoutMs) this.#timer = setTimeout(() => this.#timeOut(timeoutMs), timeoutMs);
    if (isPrivate(this.#db)) return withCopy(this.#db, (copy, path) => this.#runOn(path).finally(() => copy.close()));
    await this.#runOn(this.#db.name);
    this.#snapshot = new Snapshot(this.#db, (copy) => this.#runOn(copy));
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    this.#failure ??= 'The query was closed.';
    await this.#runner?.kill(this.#failure);
    if (this.#snapshot) await this.#snapshot.close();
    else closeReader(this.#db);
  }

  async #runOn(path: string): Promise<void> {
    if (this.#failure) throw new LogsieveError(this.#failure);
    const earlier = this.#runner;
    this.#runner = new QueryRunner(path, this.#job);
    [this.columns] = await Promise.all([this.#runner.columns, earlier?.kill()]);
  }

  #timeOut(ms: number): void {
    this.#failure = `The query timed out after ${ms / 1000} s. Narrow it, or raise --timeout.`;
    void this.#runner?.kill(this.#failure);
  }

  async *#read(): AsyncGenerator<Value[][]> {
    let delivered = { batches: 0, checksum: 0 };
    for (;;) {
      const runner = this.#runner as QueryRunner;
      try {
        await runner.skip(delivered);
        const rows = await runner.next();
        if (rows.length === BATCH_ROWS && UNREPEATABLE.test(this.#job.sql)) await this.#snapshot?.move();
        if (runner !== this.#runner) continue;
        delivered = runner.delivered;
        // Closing first releases the database while the caller is busy with the last rows.
        if (rows.length < BATCH_ROWS) await this.close();
        if (rows.length > 0) yield rows;
        if (rows.length < BATCH_ROWS) return;
      } catch (error) {
        if (runner === this.#runner) throw error;
      }
    }
  }
}

async function startInChild(db: Database, job: QueryJob, timeoutMs: number | undefined): Promise<OpenQuery> {
  const query = new ChildQuery(db, job);
  try {
    await query.start(timeoutMs);
    return query;
  } catch (error) {
    await query.close();
    throw error;
  }
}

/** Starts the user's SQL, and takes ownership of `db`: a connection from `openReader`, or one to a private database. */
export async function startQuery(db: Database, job: QueryJob, timeoutMs: number | undefined): Promise<OpenQuery> {
  try {
    if (timeoutMs || !(isPrivate(db) || fileBytes(db) <= SMALL_BYTES)) return await startInChild(db, job, timeoutMs);
    const { runUserQuery } = await import('./user-query.js');
    if (isPrivate(db)) return runUserQuery(db, job);
    const copy = copyInMemory(db);
    closeReader(db);
    return runUserQuery(copy, job);
  } catch (error) {
    db.close();
    throw explainDatabaseError(error, db.name);
  }
}
