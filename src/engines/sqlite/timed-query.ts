import { fork } from 'node:child_process';
import { LogsieveError, UsageError } from '../../errors.js';
import { packageFile } from '../../package-files.js';
import type { Value } from '../../query/question.js';
import { databaseSize } from '../../store/chunks/inventory.js';
import type { Database } from '../../store/sqlite/database.js';
import type { OpenQuery, QueryJob } from './user-query.js';

/** The child's first message. `source` is a path, or the bytes of a database that has none. */
export interface QueryOrder {
  readonly source: string | Buffer;
  readonly job: QueryJob;
}

const LARGEST_IMAGE = 2 ** 30;

function imageOf(db: Database): Buffer {
  try {
    if (databaseSize(db) <= LARGEST_IMAGE) return db.serialize();
    throw new UsageError('These logs are too large for --timeout with --from. Import them, or leave --timeout out.');
  } finally {
    db.close();
  }
}

/** The child's answer to each message: the columns, then batches of rows, then nothing. */
export interface QueryReply {
  readonly columns?: readonly string[];
  readonly rows?: Value[][];
  readonly error?: string;
}

/** Nothing can interrupt a running SQLite statement here, so one with a time limit runs in a process that can be killed. */
export async function runTimedQuery(source: string | Database, job: QueryJob, timeoutMs: number): Promise<OpenQuery> {
  let message: QueryOrder | 'more' = { source: typeof source === 'string' ? source : imageOf(source), job };
  const child = fork(packageFile('dist/engines/sqlite/query-process.js'), {
    serialization: 'advanced',
    stdio: ['pipe', 'ignore', 'ignore', 'ipc'],
    execArgv: [],
  });
  let failure = new LogsieveError('The query was ended by the system, perhaps for want of memory. Narrow it.');
  let answer = (_: QueryReply | undefined): void => {};
  const timer = setTimeout(() => {
    failure = new LogsieveError(`The query timed out after ${timeoutMs / 1000} s. Narrow it, or raise --timeout.`);
    child.kill('SIGKILL');
  }, timeoutMs);
  const stop = (): void => {
    clearTimeout(timer);
    child.kill('SIGKILL');
  };
  child.on('message', (reply: QueryReply) => answer(reply)).on('exit', () => answer(undefined));
  const ask = async (): Promise<QueryReply> => {
    const reply = await new Promise<QueryReply | undefined>((resolve) => {
      answer = resolve;
      child.send(message, (error) => error && resolve(undefined));
      message = 'more';
    });
    if (reply && reply.error === undefined) return reply;
    stop();
    throw reply ? new LogsieveError(reply.error) : failure;
  };
  async function* batches(): AsyncGenerator<Value[][]> {
    for (let { rows } = await ask(); rows; { rows } = await ask()) yield rows;
  }
  return { columns: (await ask()).columns ?? [], batches: batches(), close: stop };
}
