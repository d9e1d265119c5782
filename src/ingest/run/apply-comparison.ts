import { counted } from '../../text/numbers.js';
import { compareLogs } from '../compare/compare-logs.js';
import type { RunContext } from '../storing/context.js';
import { addCounts, emptyFileSummary, type ImportSummary } from '../summary.js';

/** Compares the logs that a run has added to, and corrects the run's summary. Returns whether any rows were removed. */
export function applyComparison(run: RunContext, summary: ImportSummary): boolean {
  const { session, label, stored } = run;
  stored.saveNewFingerprints();
  const { copied, dropped, differentLogs } = compareLogs(session, label);
  for (const { chunk, ids, rejected, flagged } of copied) {
    // A new log can reveal false repeats in the log of an earlier run. They count for the file with most known lines.
    const file =
      run.summaries.get(chunk.input_id) ??
      summary.files.reduce((a, b) => (b.known > a.known ? b : a), emptyFileSummary(''));
    const counts = { new: ids.length - rejected, rejected, flagged, known: -Math.min(file.known, ids.length) };
    for (const total of [file, summary]) addCounts(total, counts);
    for (const id of ids) run.lateRequests.push(id);
    stored.invalidate(chunk.id);
  }
  for (const { chunkId } of dropped) stored.invalidate(chunkId);
  for (const [id, others] of differentLogs)
    run.differentLogs.set(id, new Set([...(run.differentLogs.get(id) ?? []), ...others]));
  const twice = dropped.reduce((sum, { requests }) => sum + requests, 0);
  if (twice > 0)
    summary.notes.push(`${counted(twice, 'request')} had been stored from two parts of one log, and now count once.`);
  return dropped.length > 0;
}
