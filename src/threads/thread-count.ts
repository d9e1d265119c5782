import { availableParallelism } from 'node:os';

/** How many cores to use: all of them, unless `LOGSIEVE_THREADS` gives a number. */
export function threadCount(): number {
  return Number.parseInt(process.env.LOGSIEVE_THREADS ?? '', 10) || availableParallelism();
}
