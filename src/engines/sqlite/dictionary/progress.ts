import type { MessagePort } from 'node:worker_threads';
import type { Job, Piece } from './jobs.js';

/* What job-runner.ts and its workers exchange. */

/** Indexes into `progress`: the next unclaimed batch, and the number of batches that the main thread has consumed. */
export const NEXT = 0;
export const USED = 1;
/** Both counters are set to this when the job is over. */
export const OVER = 2 ** 30;

export interface Assignment {
  readonly path: string;
  /** The `stateOf` the main thread's snapshot. */
  readonly state: string;
  readonly job: Job;
  readonly progress: Int32Array;
  readonly port: MessagePort;
}

export interface Delivery extends Piece {
  readonly batch: number;
}
