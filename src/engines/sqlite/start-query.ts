import { LogsieveError } from '../../errors.js';
import type { Value } from '../../query/question.js';
import { copyInMemory, isPrivate, withCopy } from '../../store/sessions/private-copy.js';
import { closeReader } from '../../store/sessions/reader.js';
import { Snapshot } from '../../store/sessions/snapshot.js';
import { type Database, explainDatabaseError, fileBytes } from '../../store/sqlite/database.js';
import { BATCH_ROWS } from './batches.js';
import { QueryRunner } from './query-runner.js';
import type { OpenQuery, QueryJob } from './user-query.js';

/*
 * The user's SQL may run for any time, and cannot be interrupted. So it runs in this process only on a private database
 * and without a time limit. Otherwise it runs in one that is killed when the time is up or a writer asks for the
 * database. In the second case it starts again on a copy of the same snapshot, and skips the rows already given.
 */

/** A database up to this size is copied to memory in far less time than a process starts in. */
const SMALL_BYTES = 16 * 2 ** 20;
/** SQL that may give other rows when it runs again. A result of several batches is taken from a copy from the start. */
const UNREPEATABLE = /random|\bnow\b|current_(?:date|time)|(?:date|time|julianday|unixepoch)\s*\(\s*\)/i;

/** A query in another process, and in a second one if the first had to give way. */
class SeparateQuery implements OpenQuery {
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
    this.#runner = new QueryRunner({ path, job: this.#job });
    [this.columns] = await Promise.all([this.#runner.columns, earlier?.kill()]);
  }

  #timeOut(ms: number): void {
    this.#failure = `The query timed out after ${ms / 1000} s. Narrow it, or raise --timeout.`;
    void this.#runner?.kill(this.#failure);
  }

  async *#read(): AsyncGenerator<Value[][]> {
    let given = { batches: 0, checksum: 0 };
    for (;;) {
      const runner = this.#runner as QueryRunner;
      try {
        await runner.skip(given);
        const rows = await runner.next();
        if (rows.length === BATCH_ROWS && UNREPEATABLE.test(this.#job.sql)) await this.#snapshot?.move();
        if (runner !== this.#runner) continue;
        given = runner.progress;
        // Nothing is held while the caller is busy with the last rows.
        if (rows.length < BATCH_ROWS) await this.close();
        if (rows.length > 0) yield rows;
        if (rows.length < BATCH_ROWS) return;
      } catch (error) {
        if (runner === this.#runner) throw error;
      }
    }
  }
}

async function startSeparately(db: Database, job: QueryJob, timeoutMs: number | undefined): Promise<OpenQuery> {
  const query = new SeparateQuery(db, job);
  try {
    await query.start(timeoutMs);
    return query;
  } catch (error) {
    await query.close();
    throw error;
  }
}

/** Starts the user's SQL on a connection from `openReader` or to a private database, which it takes over. */
export async function startQuery(db: Database, job: QueryJob, timeoutMs: number | undefined): Promise<OpenQuery> {
  try {
    if (timeoutMs || !(isPrivate(db) || fileBytes(db) <= SMALL_BYTES)) return await startSeparately(db, job, timeoutMs);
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
