import { type ChildProcess, fork } from 'node:child_process';
import { on, once } from 'node:events';
import { deserialize } from 'node:v8';
import { crc32 } from 'node:zlib';
import { LogsieveError } from '../../errors.js';
import { packageFile } from '../../package-files.js';
import type { Value } from '../../query/question.js';
import type { QueryJob } from './user-query.js';

export interface QueryOrder {
  readonly path: string;
  readonly job: QueryJob;
}

/** First the columns, then serialized batches of rows, then nothing. */
export interface QueryReply {
  readonly columns?: readonly string[];
  readonly rows?: Buffer;
  readonly error?: string;
}

/** How many batches a run has given, and their checksum. */
export interface Progress {
  readonly batches: number;
  readonly checksum: number;
}

const NOT_REPEATED =
  'The query made way for a writer, and then gave other rows than before, so its output is incomplete. Run it again.';

/** One run of a query in a process of its own. Nothing can interrupt a running SQLite statement, but this can be killed. */
export class QueryRunner {
  /** Resolves once the process has opened the database and taken its snapshot. */
  readonly columns: Promise<readonly string[]>;
  progress: Progress = { batches: 0, checksum: 0 };
  readonly #child: ChildProcess;
  readonly #replies: AsyncIterator<QueryReply[]>;
  #failure = 'The query was ended by the system, perhaps for want of memory. Narrow it.';

  constructor(order: QueryOrder) {
    this.#child = fork(packageFile('dist/engines/sqlite/query-process.js'), [String(process.pid)], {
      serialization: 'advanced',
      stdio: ['pipe', 'ignore', 'ignore', 'ipc'],
      execArgv: [],
    });
    this.#replies = on(this.#child, 'message', { close: ['close'] });
    this.columns = this.#ask(order).then(({ columns = [] }) => columns);
  }

  /** The next batch, which is empty after the last. */
  async next(): Promise<Value[][]> {
    const bytes = await this.#nextBytes();
    return bytes ? deserialize(bytes) : [];
  }

  /** Passes over what an earlier run has given, and throws unless this run gave the very same. */
  async skip({ batches, checksum }: Progress): Promise<void> {
    while (this.progress.batches < batches) if (!(await this.#nextBytes())) break;
    if (this.progress.checksum !== checksum) throw new LogsieveError(NOT_REPEATED);
  }

  /** Resolves when the process has let go of the database. Whoever still asks for rows is told `failure`. */
  async kill(failure = this.#failure): Promise<void> {
    this.#failure = failure;
    if (this.#child.kill('SIGKILL')) await once(this.#child, 'exit');
  }

  async #nextBytes(): Promise<Buffer | undefined> {
    await this.columns;
    const { rows } = await this.#ask('more');
    if (rows) this.progress = { batches: this.progress.batches + 1, checksum: crc32(rows, this.progress.checksum) };
    return rows;
  }

  async #ask(message: QueryOrder | 'more'): Promise<QueryReply> {
    this.#child.send(message, () => {});
    const reply: QueryReply = (await this.#replies.next()).value?.[0] ?? { error: this.#failure };
    if (reply.error !== undefined) throw new LogsieveError(reply.error);
    return reply;
  }
}
