import { UsageError } from '../../errors.js';
import { importLogs } from '../../ingest/import-logs.js';
import type { ImportProgress } from '../../ingest/import-options.js';
import type { ImportSummary } from '../../ingest/summary.js';
import { abortSignal, boolean, callback, checked, checkedArgument, type Given, text, texts } from '../../options.js';
import { databasePath, PARSE, type Settings, WAIT } from '../source/settings.js';

const IMPORT = {
  ...PARSE,
  /** Keeps these logs apart from those of other servers. */
  label: text,
  /** Replaces the stored requests of these logs with a reading under the options now given: all of them, or none. */
  reread: boolean,
  /** Prunes requests older than this as it goes, such as `90d`. */
  keep: text,
  /** Counts what would be imported, and writes nothing. */
  dryRun: boolean,
  onProgress: callback<(progress: ImportProgress) => void>(),
  ...WAIT,
  /** Stops the import between chunks. What was read is kept, and the summary says `stopped`. */
  signal: abortSignal,
};

const FOLLOW = {
  ...IMPORT,
  /** Is told of a log that cannot be read. The other logs are still followed. */
  onProblem: callback<(message: string) => void>(),
};

export type ImportOptions = Given<typeof IMPORT>;
export type FollowOptions = Given<typeof FOLLOW> & { readonly signal: AbortSignal };

export function runImport(
  settings: Settings,
  paths: string | readonly string[],
  given?: ImportOptions,
): Promise<ImportSummary> {
  const options = { ...checked(IMPORT, given), db: databasePath(settings), rules: settings.rules };
  return importLogs(checkedArgument(texts, paths, 'paths'), options);
}

export async function runFollow(
  settings: Settings,
  paths: string | readonly string[],
  given: FollowOptions,
): Promise<ImportSummary> {
  const { signal, ...others } = checked(FOLLOW, given);
  if (!signal) throw new UsageError('follow needs a "signal" that tells it when to stop.');
  const options = { ...others, signal, db: databasePath(settings), rules: settings.rules };
  const { followLogs } = await import('../../ingest/follow.js');
  return followLogs(checkedArgument(texts, paths, 'paths'), options);
}
