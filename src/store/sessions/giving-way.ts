import { closeSync, openSync, rmSync, statSync } from 'node:fs';
import { besideDatabase, databaseBytes, walBytes } from '../sqlite/files.js';
import { describeHolders } from '../sqlite/lock-holders.js';
import { WAIT_LIMIT_MS, type WaitOptions, waitFor, within } from '../sqlite/waiting.js';

/*
 * SQLite makes a writer wait for readers twice. It starts the WAL only when nobody reads, and it completes a checkpoint
 * only when nobody has an older snapshot. So a waiting writer asks logsieve's own readers to give way, by recreating an
 * empty `-wait` file again and again. A reader needs no write permission to see that file. If the request is missed,
 * the writer only waits longer.
 */

/** A request that is not renewed for this long comes from a writer that was killed. */
const REQUEST_LASTS_MS = 2000;
/** Most readers are done in a moment, and a wait that short is not worth a message. */
const SILENT_MS = 1000;
/**
 * The least time that readers get to give way, even under `--wait 0`: `ms`, plus the time to copy the database `copies`
 * times.
 */
const GRACE = { ms: 4000, copies: 5 };
const COPIED_BYTES_PER_MS = 300_000;

/** About how long a reader needs to copy a database of this size. */
export function copyingMs(bytes: number): number {
  return bytes / COPIED_BYTES_PER_MS;
}

export function askReadersToGiveWay(path: string): void {
  stopAsking(path);
  try {
    closeSync(openSync(besideDatabase(path, '-wait'), 'wx'));
  } catch {
    // Either another writer has just asked, or the disk is full. In that case the writer waits for the readers to
    // finish.
  }
}

export function stopAsking(path: string): void {
  rmSync(besideDatabase(path, '-wait'), { force: true });
}

export function isWriterAsking(path: string): boolean {
  const request = statSync(besideDatabase(path, '-wait'), { throwIfNoEntry: false });
  return request !== undefined && Math.abs(Date.now() - request.mtimeMs) < REQUEST_LASTS_MS;
}

/** Under a WAL every connection locks the database file, but only a transaction locks the `-shm` file. */
export function describeReaders(path: string): string {
  return describeHolders([walBytes(path) > 0 ? besideDatabase(path, '-shm') : path]);
}

/** Tries for a moment, and asks readers to give way meanwhile. */
export async function tryBriefly(attempt: () => boolean, path: string): Promise<boolean> {
  return within(SILENT_MS, asking(attempt, path)).finally(() => stopAsking(path));
}

/** Tries until the attempt succeeds, and asks readers to give way meanwhile. */
export async function waitForReaders(attempt: () => boolean, path: string, options: WaitOptions): Promise<void> {
  if (await tryBriefly(attempt, path)) return;
  const waitMs = Math.max(options.waitMs ?? WAIT_LIMIT_MS, GRACE.ms + GRACE.copies * copyingMs(databaseBytes(path)));
  try {
    await waitFor(asking(attempt, path), path, () => describeReaders(path), { ...options, waitMs }, 'reading');
  } finally {
    stopAsking(path);
  }
}

function asking(attempt: () => boolean, path: string): () => boolean {
  return () => {
    if (attempt()) return true;
    askReadersToGiveWay(path);
    return false;
  };
}
