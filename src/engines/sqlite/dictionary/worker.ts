import { workerData } from 'node:worker_threads';
import { connect } from '../../../store/sqlite/database.js';
import { addReportFunctions } from '../sql/functions.js';
import { prepareJob } from './jobs.js';
import { type Assignment, type Delivery, NEXT, USED } from './progress.js';
import { stateOf } from './result-cache.js';

/*
 * The worker thread of job-runner.ts. It does batches on its own connection, if that sees the main thread's snapshot.
 */

/** The workers stay at most this many batches ahead of the main thread, because waiting results take memory. */
const MOST_AHEAD = 64;

const { path, state, job, progress, port }: Assignment = workerData;
const db = connect(path, { readonly: true, fileMustExist: true, timeout: 0 });
try {
  db.exec('PRAGMA cache_size = -1000; BEGIN');
  addReportFunctions(db, undefined);
  const { batches, piece } = prepareJob(db, job);
  for (const isSame = stateOf(db) === state; isSame; ) {
    const used = Atomics.load(progress, USED);
    if (Atomics.load(progress, NEXT) - used > MOST_AHEAD) {
      Atomics.wait(progress, USED, used);
      continue;
    }
    const batch = Atomics.add(progress, NEXT, 1);
    if (batch >= batches) break;
    const { ids, bytes, ends } = piece(batch);
    const delivery: Delivery = { batch, ids, bytes, ends };
    port.postMessage(delivery, [ids.buffer, bytes.buffer, ends.buffer] as ArrayBuffer[]);
  }
} finally {
  db.close();
}
