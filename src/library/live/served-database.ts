import { setTimeout as sleep } from 'node:timers/promises';
import { openUpgraded } from '../../analysis/upgraded-reader.js';
import { UsageError } from '../../errors.js';
import { BackgroundImport } from '../../ingest/follow/background-import.js';
import type { RunOptions } from '../../ingest/import-options.js';
import { importPaths } from '../../ingest/run/import-paths.js';
import { isStream } from '../../input/sources.js';
import type { Filters } from '../../query/filters.js';
import { closeReader } from '../../store/sessions/reader.js';
import { writing } from '../../store/sessions/session.js';
import { withTemporaryDatabase } from '../../store/sqlite/temporary-files.js';
import { renewIfDue } from '../source/current-findings.js';
import { checkFilters } from '../source/filter-options.js';
import { reportUnread } from '../source/from-logs.js';
import {
  checkedSettings,
  databasePath,
  importSettings,
  type LogsieveOptions,
  type Settings,
  waitingOf,
} from '../source/settings.js';

/*
 * Prepares the database that `serve` reads. A server answers for hours, so the logs of `from` are imported only once.
 */

export interface ServingOptions {
  /** The filters that the screen starts with. They are only checked. */
  readonly filters: Filters;
  /** Logs whose new lines are imported all the while. */
  readonly follow: readonly string[];
  /** How logs are imported. The signal ends everything. */
  readonly importing: Omit<RunOptions, 'db' | 'rules'> & { readonly signal: AbortSignal };
}

export interface ServedDatabase {
  /** These name a database or a ClickHouse server, and never have `from`. */
  readonly settings: Settings;
  readonly isGrowing: boolean;
  /** What keeps lines of the followed logs from being stored just now. */
  problems(): readonly string[];
  /** Resolves when the signal says to stop, and rejects if the logs can no longer be read. */
  untilStopped(): Promise<void>;
}

type Use = (source: ServedDatabase) => Promise<void>;

const POLL_MS = 50;

/** Follows each list of logs into the database. Once their present lines are stored, it runs `use`. */
async function whileFollowing(
  settings: Settings,
  lists: string[][],
  { importing }: ServingOptions,
  use: Use,
): Promise<void> {
  const { signal, onProgress: _, ...options } = importing;
  const backgroundImports: BackgroundImport[] = [];
  const until = async (isDone: () => boolean): Promise<void> => {
    for (; !signal.aborted; await sleep(POLL_MS)) {
      for (const backgroundImport of backgroundImports) backgroundImport.throwIfFailed();
      if (isDone()) return;
    }
  };
  try {
    for (const paths of lists) {
      const order = { paths, options: { ...options, ...importSettings(settings) } };
      backgroundImports.push(new BackgroundImport(order, settings.onNote ?? (() => {})));
    }
    await until(() => backgroundImports.every(({ isReady }) => isReady));
    if (signal.aborted) return;
    // Judging all requests again would run past a query's time limit, so it is done before the first query.
    await renewIfDue(settings);
    await use({
      settings,
      isGrowing: backgroundImports.length > 0,
      problems: () => backgroundImports.flatMap(({ problems }) => problems),
      untilStopped: () => until(() => false),
    });
  } finally {
    const haveFinished = await Promise.all(backgroundImports.map((backgroundImport) => backgroundImport.finish()));
    // An import that had to be killed left its changes in the WAL. Opening the database for writing moves them into the
    // file.
    if (signal.aborted && haveFinished.includes(false))
      await writing(databasePath(settings), { create: true, waitMs: 0 }, () => {});
  }
}

/** A user who may not migrate an earlier release's database reads a migrated copy. This makes that copy just once. */
async function withReadable(settings: Settings, use: (settings: Settings) => Promise<void>): Promise<void> {
  const path = databasePath(settings);
  const reader = await openUpgraded(path, waitingOf(settings));
  // Only the connection to the original file is read-only. The connection to a copy is not.
  if (reader.readonly) {
    closeReader(reader);
    return use(settings);
  }
  return withTemporaryDatabase(async (db) => {
    await reader.backup(db).finally(() => reader.close());
    settings.onNote?.(
      `${path} needs a writer before it can be read in place, so this shows a copy of it as it is now.`,
    );
    await use({ ...settings, db });
  });
}

export async function withServedDatabase(given: LogsieveOptions, options: ServingOptions, use: Use): Promise<void> {
  const settings = checkedSettings(given);
  checkFilters(settings, options.filters);
  const followed = options.follow.length > 0 ? [[...options.follow]] : [];
  if (settings.clickhouse && followed.length > 0)
    throw new UsageError('--follow imports into a database, so it cannot be used with --clickhouse.');
  if (!settings.from && !settings.clickhouse && followed.length === 0)
    return withReadable(settings, (readable) => whileFollowing(readable, [], options, use));
  if (!settings.from) return whileFollowing(settings, followed, options, use);
  const logs = settings.from;
  const { paths } = logs;
  const files = paths.filter((path) => !isStream(path));
  const pipes = paths.filter(isStream).map((path) => [path]);
  return withTemporaryDatabase(async (db) => {
    if (files.length > 0) {
      const summary = await importPaths(files, { ...options.importing, db, rules: settings.rules });
      if (options.importing.signal.aborted) return;
      reportUnread(summary, logs, settings.onNote ?? (() => {}));
    }
    await whileFollowing({ ...settings, from: undefined, db }, [...pipes, ...followed], options, use);
  });
}
