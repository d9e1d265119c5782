import type { Selection } from '../query/question.js';
import type { Scope } from './scope.js';

type Period = Pick<Selection, 'since' | 'until'>;

/** The time of the last request that was pruned. */
export function prunedUntil({ prunedSpans, zone }: Pick<Scope, 'prunedSpans' | 'zone'>): string | null {
  const spans = prunedSpans?.() ?? [];
  return spans.length > 0 ? zone.iso(spans.reduce((latest, { last }) => Math.max(latest, last), -Infinity)) : null;
}

/** A sentence for an answer whose period reaches into pruned time, and otherwise undefined. */
export function prunedTimeNote(
  { prunedSpans, zone, selection }: Pick<Scope, 'prunedSpans' | 'zone' | 'selection'>,
  { since = -Infinity, until = Infinity }: Period = selection,
): string | undefined {
  const spans = prunedSpans?.() ?? [];
  if (!spans.some(({ first, last }) => first < until && last >= since)) return undefined;
  return `Requests up to ${prunedUntil({ prunedSpans, zone })} were pruned, and are not counted here.`;
}

/** Every operation that reports on a period calls this, unless it only follows what is new. */
export function notePrunedTime(
  scope: Pick<Scope, 'prunedSpans' | 'zone' | 'selection' | 'note'>,
  period?: Period,
): void {
  const note = prunedTimeNote(scope, period);
  const isKept = note && scope.prunedSpans?.().some(({ record }) => record !== 'missing');
  if (note) scope.note(isKept ? `${note} "logsieve history" has their totals.` : note);
}
