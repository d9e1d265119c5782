import { counted } from '../text/numbers.js';
import { settle } from './compare/settle.js';
import type { RunContext } from './run-context.js';
import { addCounts, emptyFileSummary, type ImportSummary } from './summary.js';

/** Compares the logs that a run has added to, and corrects its summary. Returns whether any rows were removed. */
export function settleRun(run: RunContext, summary: ImportSummary): boolean {
  const { session, label, stored } = run;
  stored.saveLearnt();
  const { copied, removed, different } = settle(session, label);
  for (const { chunk, ids, rejected, flagged } of copied) {
    // Where a new log shows that an older one has requests of its own, its lines are the ones that were not known.
    const file =
      run.summaries.get(chunk.input_id) ??
      summary.files.reduce((a, b) => (b.known > a.known ? b : a), emptyFileSummary(''));
    const counts = { new: ids.length - rejected, rejected, flagged, known: -Math.min(file.known, ids.length) };
    for (const total of [file, summary]) addCounts(total, counts);
    for (const id of ids) run.lateRequests.push(id);
    stored.noteChange(chunk.id);
  }
  for (const [id] of removed) stored.noteChange(id);
  for (const [id, others] of different) run.otherLogs.set(id, new Set([...(run.otherLogs.get(id) ?? []), ...others]));
  const twice = removed.reduce((sum, [, requests]) => sum + requests, 0);
  if (twice > 0)
    summary.notes.push(`${counted(twice, 'request')} had been stored from two parts of one log, and now count once.`);
  return removed.length > 0;
}
