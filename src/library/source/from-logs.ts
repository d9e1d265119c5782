import { LogsieveError } from '../../errors.js';
import { importToTemporaryDatabase } from '../../ingest/run/temporary-import.js';
import type { ImportSummary } from '../../ingest/summary.js';
import { guessNotes, rejectedNote, withoutAdviceForDatabase } from '../../ingest/summary-notes.js';
import type { Database } from '../../store/sqlite/database.js';
import type { Logs, Settings } from './settings.js';

/**
 * Tells the user which files and lines of `from` were not read, since there will be no database to ask with `status`.
 * Throws if no log was read, or if one failed and the caller has no `onProblem`.
 */
export function reportUnread(summary: ImportSummary, { onProblem }: Logs, note: (message: string) => void): void {
  const { files } = summary;
  const failures = files.filter(({ state }) => state === 'failed').map(({ file, problem }) => `${file}: ${problem}`);
  const hasRead = files.some((file) => file.state === 'done' || file.new > 0);
  if (failures.length > 0 && !(onProblem && hasRead)) throw new LogsieveError(failures.join('\n'));
  if (!hasRead) throw new LogsieveError('No access log was found. Check the path, or give --log-format.');
  for (const failure of failures) onProblem?.(failure);
  for (const { file, state, problem } of files)
    if (state === 'skipped') note(`Skipped ${file}: ${problem?.split('. ')[0]}.`);
  if (summary.rejected > 0) note(rejectedNote(summary));
  for (const message of guessNotes(summary)) note(message);
  for (const warning of summary.warnings) note(`Warning: ${withoutAdviceForDatabase(warning)}`);
}

/**
 * Imports the logs of `from` into a database that has no name. The system frees it when the connection closes or the
 * process ends, however it ends.
 */
export async function importFrom(
  logs: Logs,
  { rules, onNote = () => {} }: Settings,
  skipsJudging = false,
): Promise<Database> {
  const { db, summary } = await importToTemporaryDatabase(logs.paths, { ...logs, db: '', rules, skipsJudging });
  try {
    logs.signal?.throwIfAborted();
    reportUnread(summary, logs, onNote);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}
