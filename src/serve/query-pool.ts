import { Remote, type SendPiece } from '../threads/remote.js';
import { Refusal } from './api/route.js';
import type { RouteName } from './api/routes.js';
import type { Source } from './api/source.js';

/* Nothing can interrupt SQLite, so the explorer's queries run in child processes, which can be killed. */

export interface Job {
  readonly name: RouteName;
  readonly query: string;
  readonly format: 'json' | 'csv' | 'markdown';
  /** Only the server's own process hears from the import. */
  readonly importProblems?: readonly string[];
}

export interface QueryMethods {
  open(given: { source: Source; isYielding?: boolean }): Promise<void>;
  /** Streams all pieces of the answer but the last. Returns the last piece, or why the request is refused. */
  answer(job: Job, send: SendPiece<string>): Promise<string | Pick<Refusal, 'status' | 'message'>>;
}

type QueryProcess = Remote<QueryMethods>;

interface PoolOptions {
  readonly size: number;
  /** Whether processes are kept waiting for work. Otherwise one starts for each job. */
  readonly isWarm: boolean;
  /** Whether its processes give way to others that want the CPU. */
  readonly isYielding?: boolean;
  /** The time limit for each piece of an answer. */
  readonly timeoutMs: number;
}

/** Far more requests than a few open screens make at once. */
const MOST_WAITING = 200;
/** A query whose request was dropped may run on for this long. Most are nearly done, and a new process costs more. */
const GRACE_MS = 200;
/** A download that nobody reads is ended after this long, because it holds a process and a snapshot. */
const STALLED_MS = 60_000;

const dropped = (): Refusal => new Refusal(400, 'The request was dropped.');
const died = (): Refusal =>
  new Refusal(500, 'The query was ended by the system, perhaps for want of memory. Narrow it.');

export class QueryPool {
  readonly #source: Source;
  readonly #options: PoolOptions;
  readonly #all = new Set<QueryProcess>();
  readonly #idle: QueryProcess[] = [];
  /** The requests that wait for a process, oldest first. */
  readonly #waiting = new Set<(child: QueryProcess) => void>();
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

  /** Yields the pieces of the answer, and returns the last. `signal` aborts when the answer is no longer wanted. */
  async *run(job: Job, signal: AbortSignal): AsyncGenerator<string, string> {
    const child = await this.#acquire(signal);
    const { timeoutMs } = this.#options;
    const late = `The query took over ${timeoutMs / 1000} s. Narrow the time or the filters, or raise --timeout.`;
    let timer: NodeJS.Timeout | undefined;
    let isBetweenPieces = false;
    const killAfter = (ms: number, reason: Refusal): void => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        void child.kill(reason);
        // If nobody asks for the next piece, the `finally` below never runs.
        if (isBetweenPieces) this.#release(child);
      }, ms).unref();
    };
    const drop = (): void => killAfter(GRACE_MS, dropped());
    signal.addEventListener('abort', drop);
    try {
      for (const pieces = child.stream('answer', job); ; ) {
        if (signal.aborted) drop();
        else killAfter(timeoutMs, new Refusal(504, late));
        const { done, value } = await pieces.next();
        if (typeof value !== 'string') throw new Refusal(value.status, value.message);
        if (done) return value;
        isBetweenPieces = true;
        if (!signal.aborted) killAfter(STALLED_MS, new Refusal(504, 'The download stalled.'));
        yield value;
        isBetweenPieces = false;
      }
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', drop);
      if (isBetweenPieces || !this.#options.isWarm) void child.kill(dropped());
      this.#release(child);
    }
  }

  close(): void {
    this.#isClosed = true;
    for (const child of this.#all) void child.kill(new Refusal(503, 'The server is stopping.'));
  }

  #acquire(signal: AbortSignal): Promise<QueryProcess> {
    return new Promise((resolve, reject) => {
      if (signal.aborted) throw dropped();
      if (this.#waiting.size >= MOST_WAITING)
        throw new Refusal(503, 'Too many queries are waiting. Try again shortly.');
      this.#waiting.add(resolve);
      signal.addEventListener('abort', () => this.#waiting.delete(resolve) && reject(dropped()));
      this.#dispatch();
    });
  }

  #release(child: QueryProcess): void {
    if (child.isAlive) this.#idle.push(child);
    else this.#all.delete(child);
    this.#dispatch();
  }

  /** Hands a process to the oldest waiting request. Returns false if no request waits. */
  #handOver(child: QueryProcess): boolean {
    const [oldest] = this.#waiting;
    oldest?.(child);
    return this.#waiting.delete(oldest);
  }

  /** Hands idle processes to waiting requests, and starts the processes that are missing. */
  #dispatch(): void {
    for (const child of this.#idle.splice(0)) {
      if (!child.isAlive) this.#all.delete(child);
      else if (!this.#handOver(child)) this.#idle.push(child);
    }
    const { size, isWarm } = this.#options;
    const wanted = isWarm ? size : Math.min(size, this.#all.size - this.#starting + this.#waiting.size);
    while (!this.#isClosed && this.#all.size < wanted) void this.#start();
  }

  async #start(): Promise<void> {
    const child = Remote.inProcess<QueryMethods>('dist/serve/query-process.js', died);
    this.#all.add(child);
    this.#starting++;
    await child
      .call('open', { source: this.#source, isYielding: this.#options.isYielding })
      .catch((error: Error) => child.kill(error));
    this.#starting--;
    if (child.isAlive) this.#release(child);
    // A process that could not start fails one request. Starting another at once could go on for ever.
    else if (!this.#handOver(child)) this.#all.delete(child);
  }
}
