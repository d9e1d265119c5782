import type { Changes } from '../reports/changes/changes.js';
import type { Explanation } from '../reports/changes/measure-change.js';
import { type ChangeMeasure, NOTABLE } from '../reports/changes/quantities.js';
import { groupDigits, humanBytes, humanDuration } from '../text/numbers.js';

/* How the terminal and the explorer word a change. */

export const CHANGE_WORDS: Readonly<Record<ChangeMeasure, { name: string; show: (amount: number) => string }>> = {
  requests: { name: 'Requests', show: groupDigits },
  errors: { name: 'Errors', show: groupDigits },
  time: { name: 'Total time', show: humanDuration },
  bytes: { name: 'Bytes', show: humanBytes },
  people: { name: 'People', show: groupDigits },
  visits: { name: 'Visits', show: groupDigits },
  pageviews: { name: 'Page views', show: groupDigits },
};

/** What follows "went from this to that", if the two numbers alone would mislead. */
export function qualification({ measure, expected, cancelling }: Explanation): string {
  const { show } = CHANGE_WORDS[measure];
  return (
    (expected === undefined ? '' : `, where the earlier rate would give ${show(expected)}`) +
    (cancelling ? `, with both a rise of ${show(cancelling.rise)} and a drop of ${show(cancelling.drop)}` : '')
  );
}

/** What can be said where no measure has an explanation. That alone does not mean that little changed. */
export function unexplainedText({ is_comparable, rows }: Changes): string {
  const { before = 0, after = 0 } = rows.find(({ change }) => change === 'total') ?? {};
  if (!is_comparable) return 'The log cannot show what changed between these two periods.';
  if (before + after === 0) return 'No requests match in either period.';
  const moved = `went from ${groupDigits(before)} to ${groupDigits(after)}`;
  return Math.abs(after - before) <= NOTABLE * before
    ? `Nothing changed by much: requests ${moved}.`
    : `Requests ${moved}. Chance, or the time that the log covers of each period, can account for that.`;
}
