import { counted } from '../text/numbers.js';
import type { ImportSummary } from './summary.js';

/* Notes about logs that were read into a temporary database, for which the user sees no summary. */

export function withoutAdviceForDatabase(warning: string): string {
  return warning.replace(/ "logsieve status".*/, '');
}

/** Notes on the guesses that the import made, such as an inferred layout. */
export function guessNotes({ files, notes }: ImportSummary): string[] {
  const inferred = files.find((file) => file.inferred);
  const layout =
    inferred && `The layout of ${inferred.file} was inferred. "logsieve formats FILE" shows how a line is read.`;
  return layout ? [layout, ...notes] : notes;
}

export function rejectedNote({ files, rejected }: Pick<ImportSummary, 'files' | 'rejected'>): string {
  const first = files.find(({ first_rejected }) => first_rejected);
  const example = first ? ` The first is ${first.file}, ${first.first_rejected?.split('\n')[0]}` : '';
  return `Left out: ${counted(rejected, 'line')} that could not be read.${example}`;
}
