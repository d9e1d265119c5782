import { type ChildProcess, fork } from 'node:child_process';
import { packageFile } from '../package-files.js';
import { Refusal } from './api/route.js';
import type { RouteName } from './api/routes.js';
import type { Source } from './api/source.js';

/* Nothing can interrupt SQLite, so queries run in processes that can be killed. */

export interface Job {
  readonly name: RouteName;
  readonly query: string;
  readonly isCsv: boolean;
}

export type Reply =
  { readonly text: string; readonly isLast: boolean } | { readonly status: Refusal['status']; readonly error: string };

export interface PoolOptions {
  readonly size: number;
  /** Whether processes wait for work, or start for each job. */
  readonly isWarm: boolean;
  /** For each piece of an answer. */
  readonly timeoutMs: number;
}

const MOST_WAITING = 200;
/** Most dropped queries are nearly done, and finishing one costs less than starting a process. */
const GRACE_MS = 200;
/** A download that nobody reads holds a process and a snapshot. */
const STALLED_MS = 60_000;
const DROPPED = 'The request was dropped.';

class QueryProcess {
  /** Why it is no more, once that is so. */
  ended: Refusal | undefined;
  readonly ready: Promise<unknown>;
  readonly #child: ChildProcess;
  #onReply = (_: Reply): void => {};

  constructor(source: Source) {
    const lost = new Refusal(500, 'The query was ended by the system, perhaps for want of memory. Narrow it.');
    this.#child = fork(packageFile('dist/serve/query-process.js'), [String(process.pid)], {
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      execArgv: [],
    })
      .on('message', (reply: Reply) => this.#onReply(reply))
      .on('error', () => this.kill(lost))
      .on('exit', () => this.kill(lost));
    this.ready = this.ask(source);
  }

  ask(message: object): Promise<Reply> {
    return new Promise((resolve) => {
      this.#onReply = resolve;
      if (this.ended) this.kill(this.ended);
      else this.#child.send(message);
    });
  }

  kill(reason: Refusal): void {
    this.ended ??= reason;
    this.#child.kill('SIGKILL');
    this.#onReply({ status: this.ended.status, error: this.ended.message });
  }
}

export class QueryPool {
  readonly #source: Source;
  readonly #options: PoolOptions;
  readonly #all = new Set<QueryProcess>();
  readonly #idle: QueryProcess[] = [];
  /** The requests that wait for a process, in order. */
  readonly #waiting = new Set<(process: QueryProcess) => void>();
  #starting = 0;
  #isClosed = false;

  constructor(source: Source, options: PoolOptions) {
    this.#source = source;
    this.#options = options;
  }

  /** Starts the processes, so that the first screen need not wait for them. */
  warmUp(): void {
    this.#dispatch();
  }

  /** Yields the pieces of the answer, and returns the last. The signal says that it is no longer wanted. */
  async *run(job: Job, signal: AbortSignal): AsyncGenerator<string, string> {
    const process = await this.#take(signal);
    const { timeoutMs } = this.#options;
    const late = `The query took over ${timeoutMs / 1000} s. Narrow the time or the filters, or raise --timeout.`;
    let timer: NodeJS.Timeout | undefined;
    let isBetweenPieces = false;
    const killAfter = (ms: number, reason: Refusal): void => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        process.kill(reason);
        // Nobody may ever ask for the next piece, which would have given the place back.
        if (isBetweenPieces) this.#giveBack(process);
      }, ms).unref();
    };
    const drop = (): void => killAfter(GRACE_MS, new Refusal(400, DROPPED));
    signal.addEventListener('abort', drop);
    try {
      for (;;) {
        if (signal.aborted) drop();
        else killAfter(timeoutMs, new Refusal(504, late));
        const reply = await process.ask(job);
        if ('error' in reply) throw new Refusal(reply.status, reply.error);
        if (reply.isLast) return reply.text;
        isBetweenPieces = true;
        if (!signal.aborted) killAfter(STALLED_MS, new Refusal(504, 'The download stalled.'));
        yield reply.text;
        isBetweenPieces = false;
      }
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', drop);
      if (isBetweenPieces || !this.#options.isWarm) process.kill(new Refusal(400, DROPPED));
      this.#giveBack(process);
    }
  }

  close(): void {
    this.#isClosed = true;
    for (const process of this.#all) process.kill(new Refusal(503, 'The server is stopping.'));
  }

  #take(signal: AbortSignal): Promise<QueryProcess> {
    return new Promise((resolve, reject) => {
      if (signal.aborted) throw new Refusal(400, DROPPED);
      if (this.#waiting.size >= MOST_WAITING)
        throw new Refusal(503, 'Too many queries are waiting. Try again shortly.');
      this.#waiting.add(resolve);
      signal.addEventListener('abort', () => this.#waiting.delete(resolve) && reject(new Refusal(400, DROPPED)));
      this.#dispatch();
    });
  }

  #giveBack(process: QueryProcess): void {
    if (process.ended) this.#all.delete(process);
    else this.#idle.push(process);
    this.#dispatch();
  }

  /** Hands idle processes to those who wait, and starts any that are missing. */
  #dispatch(): void {
    for (const process of this.#idle.splice(0)) {
      const [next] = this.#waiting;
      if (process.ended) this.#all.delete(process);
      else if (this.#waiting.delete(next)) next(process);
      else this.#idle.push(process);
    }
    const { size, isWarm } = this.#options;
    const wanted = isWarm ? size : Math.min(size, this.#all.size - this.#starting + this.#waiting.size);
    while (!this.#isClosed && this.#all.size < wanted) void this.#start();
  }

  async #start(): Promise<void> {
    const process = new QueryProcess(this.#source);
    this.#all.add(process);
    this.#starting++;
    await process.ready;
    this.#starting--;
    const [next] = this.#waiting;
    if (!process.ended) this.#giveBack(process);
    // One that cannot start fails a request. Starting another at once could go on for ever.
    else if (this.#waiting.delete(next)) next(process);
    else this.#all.delete(process);
  }
}
