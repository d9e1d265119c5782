import { LogsieveError } from '../../errors.js';
import { choiceNotes, rejectedNote, withoutAdviceForDatabase } from '../../ingest/reading-notes.js';
import { importToScratch } from '../../ingest/scratch-import.js';
import type { ImportSummary } from '../../ingest/summary.js';
import type { Database } from '../../store/sqlite/database.js';
import type { Logs, LogsieveOptions } from './settings.js';

/** Says what was not read, since no `status` can be asked afterwards. Throws if that leaves nothing to trust. */
export function accountFor(summary: ImportSummary, { onProblem }: Logs, note: (message: string) => void): void {
  const { files } = summary;
  const failures = files.filter(({ state }) => state === 'failed').map(({ file, problem }) => `${file}: ${problem}`);
  const hasRead = files.some((file) => file.state === 'done' || file.new > 0);
  if (failures.length > 0 && !(onProblem && hasRead)) throw new LogsieveError(failures.join('\n'));
  if (!hasRead) throw new LogsieveError('No access log was found. Check the path, or give --log-format.');
  for (const failure of failures) onProblem?.(failure);
  for (const { file, state, problem } of files)
    if (state === 'skipped') note(`Skipped ${file}: ${problem?.split('. ')[0]}.`);
  if (summary.rejected > 0) note(rejectedNote(summary));
  for (const message of choiceNotes(summary)) note(message);
  for (const warning of summary.warnings) note(`Warning: ${withoutAdviceForDatabase(warning)}`);
}

/**
 * Imports the logs of `from` into a database that has no name. The system frees it when the connection closes or the
 * process ends, however it ends.
 */
export async function importFrom({ from, rules, onNote = () => {} }: LogsieveOptions): Promise<Database> {
  const logs = from as Logs;
  const { db, summary } = await importToScratch([logs.paths].flat(), { ...logs, db: '', rules });
  try {
    logs.signal?.throwIfAborted();
    accountFor(summary, logs, onNote);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}
