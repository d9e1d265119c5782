import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode, LogsieveError } from '../../errors.js';

export interface WaitOptions {
  readonly signal?: AbortSignal;
  /**
   * Called when another process makes this one wait. It is called again with `isLong` if the wait lasts long enough for
   * a warning.
   */
  readonly onWait?: (message: string, isLong: boolean) => void;
  /**
   * How long to wait for another writer, or another program's transaction, before giving up. By default ten minutes.
   */
  readonly waitMs?: number;
}

/** The database stayed locked for as long as the caller would wait. */
export class LockTimeout extends LogsieveError {}

const RETRY_MS = 50;
const NOTICED_MS = 200;
const LONG_MS = 5000;
export const WAIT_LIMIT_MS = 600_000;

/** Runs an action. Returns false if the database was locked. */
export function unlessBusy(action: () => unknown): boolean {
  try {
    action();
    return true;
  } catch (error) {
    if (errorCode(error).startsWith('SQLITE_BUSY')) return false;
    throw error;
  }
}

/** Tries until the attempt succeeds, or returns false when the time is up. */
export async function within(ms: number, attempt: () => boolean): Promise<boolean> {
  for (const end = performance.now() + ms; !attempt(); await sleep(RETRY_MS)) {
    if (performance.now() >= end) return false;
  }
  return true;
}

function spanText(ms: number): string {
  return ms >= 120_000 ? `${Math.round(ms / 60_000)} min` : `${Math.round(ms / 1000)} s`;
}

/**
 * Retries until the attempt succeeds, and throws when the time is up. `holder` names the process in the way, for the
 * messages.
 */
export async function waitFor(
  attempt: () => boolean,
  path: string,
  holder: () => string,
  { signal, onWait, waitMs = WAIT_LIMIT_MS }: WaitOptions,
  activity: 'writing to' | 'reading' = 'writing to',
): Promise<void> {
  const started = performance.now();
  const notices = [NOTICED_MS, LONG_MS];
  const isDone = await within(waitMs, () => {
    if (attempt()) return true;
    signal?.throwIfAborted();
    if (performance.now() - started < (notices[0] ?? Infinity)) return false;
    const isLong = notices.shift() === LONG_MS;
    const waiting = `for ${holder()} to finish ${activity} ${path}`;
    onWait?.(
      isLong ? `Still waiting ${waiting}. The limit is ${spanText(waitMs)}; --wait changes it.` : `Waiting ${waiting}.`,
      isLong,
    );
    return false;
  });
  if (isDone) return;
  throw new LockTimeout(
    `Gave up after waiting ${spanText(waitMs)} for ${holder()}, which has locked ${path}. Let it finish or stop it, or allow longer with --wait.`,
  );
}
