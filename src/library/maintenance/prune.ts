import { renewFindings, rulesFor } from '../../analysis/freshness.js';
import { LogsieveError, UsageError } from '../../errors.js';
import { abortSignal, callback, checked, count, type Shape, text } from '../../options.js';
import { isReread, lastRun, runState } from '../../store/chunks/runs.js';
import { eraseDeleted, skipZeroing } from '../../store/removal/erase.js';
import { removeRun, removeUnusedValues } from '../../store/removal/removal.js';
import { removeBefore } from '../../store/removal/retention.js';
import { writing } from '../../store/sessions/session.js';
import { databaseBytes } from '../../store/sqlite/files.js';
import type { WaitOptions } from '../../store/sqlite/waiting.js';
import { keptMs, parseMoment } from '../../time/moment.js';
import { Zone } from '../../time/zone.js';
import { databasePath, type LogsieveOptions } from '../source/settings.js';
import { moment } from '../source/snapshot.js';

/* The operations that change what is stored. */

export const WAIT: Shape<WaitOptions> = { signal: abortSignal, onWait: callback, waitMs: count };

export type UndoResult = { readonly run: number; readonly removed: number };

export async function undoRun(
  settings: LogsieveOptions,
  which: number | 'last',
  given?: WaitOptions,
): Promise<UndoResult> {
  const run = which === 'last' ? which : count(which, 'run');
  return writing(databasePath(settings), checked(WAIT, given), (session) => {
    const id = run === 'last' ? lastRun(session.db) : run;
    const state = id === undefined ? undefined : runState(session.db, id);
    if (id === undefined || state === undefined || state === 'undone') {
      const numbered = state ? `Run ${run} is already undone` : `There is no import run ${run}`;
      throw new LogsieveError(
        `${run === 'last' ? 'There is no import run to undo' : numbered}. "logsieve status" lists the runs.`,
      );
    }
    const rules = rulesFor(session.db, settings.rules);
    session.begin();
    const removed = removeRun(session.db, id);
    removeUnusedValues(session.db);
    renewFindings(session, rules);
    eraseDeleted(session, { rewrite: false });
    if (isReread(session.db, id))
      settings.onNote?.(
        `Run ${id} read known lines again, and that stays. To go back, reread them with the earlier options.`,
      );
    return { run: id, removed };
  });
}

/** Give one of `before` and `keep`. */
export interface PruneOptions extends WaitOptions {
  /** A time as in the filters. */
  readonly before?: string | Date;
  /** A length such as `90d`. */
  readonly keep?: string;
}

export type PruneResult = {
  readonly removed: number;
  readonly before: string;
  /** Of those removed, the requests that a ClickHouse server in use had not been sent. */
  readonly unpushed: number;
  /** Of the database with its write-ahead log, in bytes. */
  readonly size_before: number;
  readonly size_after: number;
};

const PRUNE: Shape<PruneOptions> = { before: moment, keep: text, ...WAIT };

function cutoffOf({ before, keep }: PruneOptions, zone: Zone): number {
  const given = keep ?? before;
  if (given === undefined || (before !== undefined && keep !== undefined))
    throw new UsageError('Give one of --before DATE and --keep LENGTH, such as --keep 90d.');
  if (typeof given !== 'string') return given.getTime();
  const isLength = keep !== undefined || /^-?[\d.]+[ms]$/i.test(given);
  return isLength ? Math.max(0, Date.now() - keptMs(given)) : parseMoment(given, zone, Date.now());
}

export async function pruneRequests(settings: LogsieveOptions, given: PruneOptions): Promise<PruneResult> {
  const options = checked(PRUNE, given);
  const zone = new Zone(settings.timezone);
  const [time, path] = [cutoffOf(options, zone), databasePath(settings)];
  const result = await writing(path, options, (session) => {
    const size = databaseBytes(path);
    session.begin();
    skipZeroing(session);
    const { removed, unpushed } = removeBefore(session.db, time);
    removeUnusedValues(session.db);
    renewFindings(session, rulesFor(session.db, settings.rules));
    eraseDeleted(session);
    return { removed, before: zone.iso(time), unpushed, size_before: size };
  });
  return { ...result, size_after: databaseBytes(path) };
}
