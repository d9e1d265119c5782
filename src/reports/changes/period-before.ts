import { DAY } from '../../time/calendar.js';
import { humanSpan } from '../../time/span-text.js';
import { countRequests, type Scope, selectedRange } from '../scope.js';
import { withoutStrays } from '../strays.js';
import { comparability, inPeriod, lengthOf, NOT_COMPARABLE } from './comparability.js';

/** What headline figures are compared over. Only parts that the log covers in both periods are counted. */
export interface ComparedPeriods {
  readonly before: Scope;
  readonly after: Scope;
  /** The length of each of the two. */
  readonly span: number;
  /** Whether `after` is the whole selected period. */
  readonly isWhole: boolean;
}

const NOTHING_BEFORE = 'There are no requests in the period before to compare with.';

/** The selected period and the one before it, or without `since`, the last 24 hours and the 24 before. */
export async function periodsToCompare(scope: Scope): Promise<{ periods?: ComparedPeriods; notes: string[] }> {
  const { scope: usual, mainRange } = await withoutStrays(scope);
  const range = await selectedRange(usual);
  if (!mainRange || !range) return { notes: [] };
  const { since, until = range.last + 1 } = scope.selection;
  const later = { since: since ?? until - DAY, until };
  const earlier = { since: later.since - lengthOf(later), until: later.since };
  if (mainRange.first >= later.since) return { notes: [NOTHING_BEFORE] };
  const { caveats, matching } = await comparability(scope, mainRange, earlier, later);
  if (!matching) return { notes: [...caveats, NOT_COMPARABLE] };
  const [before, after] = matching.map((period) => inPeriod(scope, period));
  if ((await countRequests(before)) === 0) return { notes: [NOTHING_BEFORE] };
  const span = lengthOf(matching[1]);
  const basis =
    since === undefined
      ? 'Changes compare the last 24 hours with the 24 before.'
      : 'Changes are from the period of the same length before.';
  const narrowing = caveats.length > 0 ? [...caveats, `Only the same ${humanSpan(span)} of each are compared.`] : [];
  return {
    periods: { before, after, span, isWhole: since !== undefined && span === lengthOf(later) },
    notes: [basis, ...narrowing],
  };
}
