import { LogsieveError } from '../../errors.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
/** A terminal that closes may send SIGHUP twice, so a second one must not end the process at once. */
const HANG_UP = 'SIGHUP';

/** Runs work that can stop cleanly. A first Ctrl-C, SIGTERM or SIGHUP asks it to; a second ends the process at once. */
export async function interruptibly<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const release = (): void => {
    for (const name of SIGNALS) process.off(name, stop);
  };
  const stop = (): void => {
    release();
    controller.abort(new LogsieveError('Stopped. Nothing is lost; run the same command again to finish.'));
  };
  for (const name of [...SIGNALS, HANG_UP]) process.on(name, stop);
  try {
    return await work(controller.signal);
  } catch (error) {
    throw controller.signal.aborted ? controller.signal.reason : error;
  } finally {
    release();
    process.off(HANG_UP, stop);
  }
}
