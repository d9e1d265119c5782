import { Worker } from 'node:worker_threads';

/**
 * If the parent is killed while SQLite is busy, only another thread can notice and end this process. The parent gives its
 * id as the first argument, because it may be gone before this process has started.
 */
export function endWithParent(): void {
  const watch = `const parent = ${Number(process.argv[2])}; setInterval(() => process.ppid === parent || process.kill(process.pid, 'SIGKILL'), 200);`;
  new Worker(watch, { eval: true }).unref();
}
