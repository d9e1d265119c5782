import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { packageFile } from '../../../package-files.js';
import { hasKind } from '../../../query/sources.js';
import { release } from '../../../store/columns/release.js';
import type { Database } from '../../../store/sqlite/database.js';
import { threadCount } from '../../../threads.js';
import { type Job, type Piece, prepareJob } from './jobs.js';
import { type Assignment, type Delivery, NEXT, OVER, USED } from './progress.js';

/*
 * A long pass over a dictionary is shared with other threads, each of which takes the next batch that nobody has. This
 * thread never waits for them: what has not come back when the batches run out, it does itself. So a thread that is slow,
 * fails, or finds the database changed costs time and nothing else.
 */

/** This thread uses every piece, and more than these could not be kept up with. */
const MOST_WORKERS = 4;
/** Starting a worker takes about a third of this. */
const WORTHWHILE_MS = 300;
/** Before so much time has passed, most of it went to compiling, and says little about the rest. */
const TRIAL_MS = 40;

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

  /** `state` is that of the snapshot. Without one, no other connection can be known to see the same. */
  constructor(db: Database, state: string | undefined) {
    this.#db = db;
    this.#state = state;
  }

  /** Each batch once, in any order. A piece is valid until the next is asked for. */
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
        release(own.bytes);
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
      });
      // If the fault is in the data, this thread meets it too and reports it.
      worker.on('error', () => {});
      const ended: Promise<unknown> = new Promise((resolve) => worker.on('exit', resolve)).then(() =>
        this.#running.delete(ended),
      );
      this.#running.add(ended);
      return port1;
    });
  }
}
