import { LogsieveError } from '../../errors.js';
import { counted } from '../../text/numbers.js';
import type { InputImport } from '../storing/input-import.js';
import type { FileSummary, ImportSummary } from '../summary.js';

export const REREAD_STOPPED = 'Stopped. Nothing was changed, because a reread is done whole or not at all.';

/**
 * Adds one input of a reread to the summary. Throws if the whole reread must be rolled back, because the input could be
 * read only in part or none of its requests would remain.
 */
export function checkReread(summary: ImportSummary, file: FileSummary, { tally }: InputImport): void {
  const { before, still } = tally.reread;
  const example = file.first_rejected ? `\n${file.first_rejected}` : '';
  if (before > 0 && still + file.new === 0 && file.state !== 'stopped') {
    const [were, advice] = [counted(before, 'stored request'), 'Nothing was changed. Check --log-format.'];
    throw new LogsieveError(`${file.file}: with these options none of its ${were} would be read. ${advice}${example}`);
  }
  if (file.problem && tally.counts.known > 0)
    throw new LogsieveError(`Nothing was changed, because ${file.file} could not be read again whole: ${file.problem}`);
  summary.reread = (summary.reread ?? 0) + still;
  if (tally.counts.known === 0 && file.new > 0)
    summary.warnings.push(
      `${file.file}: none of its lines were known, so they were imported as new. If they are stored under another --label, undo this run.`,
    );
  if (before > still)
    summary.warnings.push(`${file.file}: ${counted(before - still, 'line')} that counted as requests no longer do.`);
}
