import { setTimeout as sleep } from 'node:timers/promises';
import { openUpgraded } from '../../analysis/upgraded-reader.js';
import { UsageError } from '../../errors.js';
import { Feed } from '../../ingest/feed.js';
import { importLogs } from '../../ingest/import-logs.js';
import type { ImportOptions } from '../../ingest/import-options.js';
import { isStream } from '../../input/sources.js';
import { closeReader } from '../../store/sessions/reader.js';
import { writing } from '../../store/sessions/session.js';
import { withTemporaryDatabase } from '../../store/sqlite/temporary-files.js';
import { renewIfDue } from '../source/current-findings.js';
import { accountFor } from '../source/from-logs.js';
import { databasePath, type Logs, type LogsieveOptions, waitingOf } from '../source/settings.js';

/* A server answers for hours, so the logs of `from` are imported once, and not for each answer. */

export interface LastingOptions {
  /** Logs whose new lines are imported all the while. */
  readonly follow: readonly string[];
  /** How logs are imported. The signal ends everything. */
  readonly importing: Omit<ImportOptions, 'db' | 'rules'> & { readonly signal: AbortSignal };
}

export interface LastingSource {
  /** They name a database or a server, never logs. */
  readonly settings: LogsieveOptions;
  readonly isGrowing: boolean;
  /** Resolves when the signal says to stop, and rejects if the logs can no longer be read. */
  untilStopped(): Promise<void>;
}

type Use = (source: LastingSource) => Promise<void>;

const LOOK_MS = 50;

/** Feeds the database from each list of paths while `use` runs, which starts when what they hold now is stored. */
async function feeding(
  settings: LogsieveOptions,
  lists: string[][],
  { importing }: LastingOptions,
  use: Use,
): Promise<void> {
  const { signal, onProgress: _, ...options } = importing;
  const feeds: Feed[] = [];
  const until = async (isDone: () => boolean): Promise<void> => {
    for (; !signal.aborted; await sleep(LOOK_MS)) {
      for (const feed of feeds) feed.throwIfFailed();
      if (isDone()) return;
    }
  };
  try {
    for (const paths of lists) {
      const order = { paths, options: { ...options, db: databasePath(settings), rules: settings.rules } };
      feeds.push(new Feed(order, settings.onNote ?? (() => {})));
    }
    await until(() => feeds.every(({ isReady }) => isReady));
    if (signal.aborted) return;
    // Judging all requests again takes longer than a query may.
    await renewIfDue(settings);
    await use({ settings, isGrowing: feeds.length > 0, untilStopped: () => until(() => false) });
  } finally {
    const haveFinished = await Promise.all(feeds.map((feed) => feed.finish()));
    // An import that was killed has left its changes in the WAL, and a stop that is no failure must not.
    if (signal.aborted && haveFinished.includes(false))
      await writing(databasePath(settings), { create: true, waitMs: 0 }, () => {});
  }
}

/** A user who may not upgrade a database of an earlier release reads a copy, which must not be made for each answer. */
async function withReadable(
  settings: LogsieveOptions,
  use: (settings: LogsieveOptions) => Promise<void>,
): Promise<void> {
  const path = databasePath(settings);
  const reader = await openUpgraded(path, waitingOf(settings));
  // A copy goes by the original's name, but its connection could write.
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

export async function withLastingSource(settings: LogsieveOptions, options: LastingOptions, use: Use): Promise<void> {
  const followed = options.follow.length > 0 ? [[...options.follow]] : [];
  if (settings.clickhouse && followed.length > 0)
    throw new UsageError('--follow imports into a database, so it cannot be used with --clickhouse.');
  if (!settings.from && !settings.clickhouse && followed.length === 0)
    return withReadable(settings, (readable) => feeding(readable, [], options, use));
  if (!settings.from) return feeding(settings, followed, options, use);
  const logs = settings.from as Logs;
  const paths = [logs.paths].flat();
  const files = paths.filter((path) => !isStream(path));
  const pipes = paths.filter(isStream).map((path) => [path]);
  return withTemporaryDatabase(async (db) => {
    if (files.length > 0) {
      const summary = await importLogs(files, { ...options.importing, db, rules: settings.rules });
      if (options.importing.signal.aborted) return;
      accountFor(summary, logs, settings.onNote ?? (() => {}));
    }
    await feeding({ ...settings, from: undefined, db }, [...pipes, ...followed], options, use);
  });
}
