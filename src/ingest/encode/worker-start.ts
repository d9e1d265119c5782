import { statSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { packageFile } from '../../package-files.js';

/* This file has almost no imports, so that the command line can start the worker before it loads anything else. */

/** Below this much input, starting a worker takes longer than it saves. */
export const WORKER_WORTHWHILE = 1024 * 1024;
/** V8 would otherwise let the worker's garbage grow to several times its live data. */
const HEAP_LIMITS = { maxYoungGenerationSizeMb: 32, maxOldGenerationSizeMb: 512 };

let early: Worker | undefined;

function spawn(): Worker {
  return new Worker(packageFile('dist/ingest/encode/worker.js'), { resourceLimits: HEAP_LIMITS, execArgv: [] });
}

function isLargeFile(word: string): boolean {
  try {
    return statSync(word).size >= WORKER_WORTHWHILE && !word.endsWith('.db');
  } catch {
    return false;
  }
}

/** Starts a worker for the next import if an argument names a large file. An unused worker does not delay the exit. */
export function startWorkerEarly(words: readonly string[]): void {
  if (!words.some(isLargeFile)) return;
  const worker = spawn();
  const forget = (): void => {
    if (early === worker) early = undefined;
  };
  early = worker.on('error', forget).on('exit', forget);
  worker.unref();
}

export function takeWorker(): Worker {
  const worker = early ?? spawn();
  early = undefined;
  worker.ref();
  return worker;
}
