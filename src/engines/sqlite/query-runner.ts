import { deserialize } from 'node:v8';
import { crc32 } from 'node:zlib';
import { LogsieveError } from '../../errors.js';
import type { Value } from '../../query/question.js';
import { Remote, type SendPiece } from '../../threads/remote.js';
import type { QueryJob } from './user-query.js';

export interface QueryMethods {
  /** Takes a snapshot of the database, and returns the names of the query's columns. */
  open(query: { path: string; job: QueryJob }): Promise<readonly string[]>;
  /** Streams the batches of rows. They are serialized, so that they can be checksummed. */
  rows(_: undefined, send: SendPiece<Buffer>): Promise<void>;
}

/** How many batches a run of a query has delivered, and their checksum. */
interface Delivered {
  readonly batches: number;
  readonly checksum: number;
}

const DIED = 'The query was ended by the system, perhaps for want of memory. Narrow it.';
const NOT_REPEATED =
  'The query made way for a writer, and then gave other rows than before, so its output is incomplete. Run it again.';

/** One run of a query, in a child process. SQLite cannot be interrupted, but a process can be killed. */
export class QueryRunner {
  /** Resolves once the process has opened the database and taken its snapshot. */
  readonly columns: Promise<readonly string[]>;
  delivered: Delivered = { batches: 0, checksum: 0 };
  readonly #child = Remote.inProcess<QueryMethods>(
    'dist/engines/sqlite/query-process.js',
    () => new LogsieveError(DIED),
  );
  readonly #batches = this.#child.stream('rows', undefined);

  constructor(path: string, job: QueryJob) {
    this.columns = this.#child.call('open', { path, job });
  }

  /** The next batch, which is empty after the last. */
  async next(): Promise<Value[][]> {
    const bytes = await this.#nextBytes();
    return bytes ? deserialize(bytes) : [];
  }

  /** Skips the batches that an earlier run delivered. Throws if this run's batches differ from them. */
  async skip({ batches, checksum }: Delivered): Promise<void> {
    while (this.delivered.batches < batches) if (!(await this.#nextBytes())) break;
    if (this.delivered.checksum !== checksum) throw new LogsieveError(NOT_REPEATED);
  }

  /** Resolves when the process has released the database. Further requests for rows fail with `message`. */
  kill(message = DIED): Promise<void> {
    return this.#child.kill(new LogsieveError(message));
  }

  async #nextBytes(): Promise<Buffer | undefined> {
    await this.columns;
    const { done, value } = await this.#batches.next();
    if (done) return undefined;
    this.delivered = { batches: this.delivered.batches + 1, checksum: crc32(value, this.delivered.checksum) };
    return value;
  }
}
