import { Worker } from 'node:worker_threads';

const CHECK_EVERY_MS = 200;

/**
 * Ends this child process when its parent ends. While SQLite blocks the main thread, only a second thread can notice.
 * The parent passes its process id as the first argument, because it may be gone before this process has started.
 */
export function endWithParent(): void {
  process.on('disconnect', () => process.exit());
  const check = `process.ppid === ${Number(process.argv[2])} || process.kill(process.pid, 'SIGKILL')`;
  new Worker(`setInterval(() => ${check}, ${CHECK_EVERY_MS});`, { eval: true }).unref();
}
