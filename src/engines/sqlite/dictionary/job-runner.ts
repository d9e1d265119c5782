import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { packageFile } from '../../../package-files.js';
import { hasKind } from '../../../query/sources.js';
import { release } from '../../../store/columns/release.js';
import type { Database } from '../../../store/sqlite/database.js';
import { threadCount } from '../../../threads/thread-count.js';
import { type Job, type Piece, prepareJob } from './jobs.js';
import { type Assignment, type Delivery, NEXT, OVER, USED } from './progress.js';

/*
 * A long pass over a dictionary is shared with worker threads, each of which claims the next free batch. This thread
 * never waits for a worker: when no free batch is left, it does the undelivered ones itself. So a worker that is slow,
 * fails or sees a changed database costs only time.
 *
 * The callers are synchronous and cannot await a `Remote`. So batches are claimed in shared memory, and their results
 * are polled.
 */

/** This thread consumes every piece, and could not keep up with more workers. */
const MOST_WORKERS = 4;
/** Shorter passes are not shared. Starting a worker takes about a third of this time. */
const WORTHWHILE_MS = 300;
/** A pass is timed for this long before its length is estimated, because its first milliseconds go to compiling. */
const TRIAL_MS = 40;

/** A worker keeps nothing from one batch to the next. V8 would let its garbage take 48 MiB. */
const HEAP_LIMITS = { maxYoungGenerationSizeMb: 6 };

function receive(ports: readonly MessagePort[]): Delivery | undefined {
  for (const port of ports) {
    const delivery = receiveMessageOnPort(port)?.message;
    if (delivery) return delivery;
  }
  return undefined;
}

export class JobRunner {
  readonly #db: Database;
  readonly #state: string | undefined;
  readonly #running = new Set<Promise<unknown>>();

  /** `state` identifies the snapshot that `db` sees. Without it no work is shared, as a worker might see other data. */
  constructor(db: Database, state: string | undefined) {
    this.#db = db;
    this.#state = state;
  }

  /** Yields the result of each batch once, in any order. A piece is valid until the next one is requested. */
  *run(job: Job): Generator<Piece> {
    const { batches, piece } = prepareJob(this.#db, job);
    const progress = new Int32Array(new SharedArrayBuffer(8));
    const isUsed = new Uint8Array(batches);
    const started = performance.now();
    let ports: MessagePort[] | undefined;
    try {
      for (let used = 0; used < batches; used++) {
        const spent = performance.now() - started;
        if (!ports && spent > TRIAL_MS && (spent / used) * (batches - used) > WORTHWHILE_MS)
          ports = this.#share(job, progress);
        let delivery = ports && receive(ports);
        while (delivery && isUsed[delivery.batch] === 1) delivery = ports && receive(ports);
        const next = delivery?.batch ?? Atomics.add(progress, NEXT, 1);
        const batch = next < batches ? next : isUsed.indexOf(0);
        const own = delivery ?? piece(batch);
        isUsed[batch] = 1;
        yield own;
        for (const array of [own.ids, own.bytes, own.ends]) release(array);
        Atomics.store(progress, USED, used + 1);
        Atomics.notify(progress, USED);
      }
    } finally {
      Atomics.store(progress, NEXT, OVER);
      Atomics.store(progress, USED, OVER);
      Atomics.notify(progress, USED);
      for (const port of ports ?? []) port.close();
    }
  }

  /** Resolves when no worker has the database open. */
  async settled(): Promise<void> {
    await Promise.all(this.#running);
  }

  #share(job: Job, progress: Int32Array): MessagePort[] {
    const state = this.#state;
    // Only this thread has the GeoIP files open.
    if (!state || hasKind(job.expressions, 'geo')) return [];
    return Array.from({ length: Math.min(MOST_WORKERS, threadCount() - 1) }, () => {
      const { port1, port2: port } = new MessageChannel();
      const workerData: Assignment = { path: this.#db.name, state, job, progress, port };
      const worker = new Worker(packageFile('dist/engines/sqlite/dictionary/worker.js'), {
        workerData,
        transferList: [port],
        execArgv: [],
        resourceLimits: HEAP_LIMITS,
      });
      // If the data is at fault, this thread runs into the same error and reports it.
      worker.on('error', () => {});
      const ended: Promise<unknown> = new Promise((resolve) => worker.on('exit', resolve)).then(() =>
        this.#running.delete(ended),
      );
      this.#running.add(ended);
      return port1;
    });
  }
}
