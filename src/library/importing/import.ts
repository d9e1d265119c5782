import { UsageError } from '../../errors.js';
import type { FollowOptions } from '../../ingest/follow.js';
import { importLogs } from '../../ingest/import-logs.js';
import type { ImportOptions } from '../../ingest/import-options.js';
import type { ImportSummary } from '../../ingest/summary.js';
import { abortSignal, boolean, callback, checked, count, type Shape, text, texts } from '../../options.js';
import { databasePath, type LogsieveOptions, PARSE } from '../source/settings.js';

/** How logs are imported. The database and the rules are the `Logsieve`'s. */
export type ImportSettings = Omit<ImportOptions, 'db' | 'rules'>;
export type FollowSettings = Omit<FollowOptions, 'db' | 'rules'>;

export const IMPORT: Shape<ImportSettings> = {
  ...PARSE,
  label: text,
  reread: boolean,
  keep: text,
  dryRun: boolean,
  signal: abortSignal,
  onProgress: callback,
  onWait: callback,
  waitMs: count,
};

const FOLLOW: Shape<FollowSettings> = { ...IMPORT, onProblem: callback };

export function runImport(
  settings: LogsieveOptions,
  paths: string | readonly string[],
  given?: ImportSettings,
): Promise<ImportSummary> {
  return importLogs(texts(paths, 'paths'), {
    ...checked(IMPORT, given),
    db: databasePath(settings),
    rules: settings.rules,
  });
}

export async function runFollow(
  settings: LogsieveOptions,
  paths: string | readonly string[],
  given: FollowSettings,
): Promise<ImportSummary> {
  const options = checked(FOLLOW, given);
  if (!options.signal) throw new UsageError('follow needs a "signal" that tells it when to stop.');
  const { followLogs } = await import('../../ingest/follow.js');
  return followLogs(texts(paths, 'paths'), { ...options, db: databasePath(settings), rules: settings.rules });
}
