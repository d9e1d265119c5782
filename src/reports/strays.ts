import { expression, quotient } from '../query/expression.js';
import { LocalTime } from '../query/intervals.js';
import { SUMS } from '../query/measures.js';
import type { Engine, TimeRange } from '../query/question.js';
import { counted } from '../text/numbers.js';
import { DAY } from '../time/calendar.js';
import type { Zone } from '../time/zone.js';
import { countRequests, during, type Scope, selectedRange } from './scope.js';

/*
 * When the stored requests happened. A wrong clock can date a line 1970 or 9999, so the first and last time say little
 * about where the data is.
 */

interface Day {
  /** Days since the epoch, in UTC. */
  readonly day: number;
  readonly requests: number;
}

const NEAR_DAYS = 14;
const FAR_DAYS = 5 * 365;
/** More requests than this, at a time that is possible, are a log that went on after a pause. */
const HANDFUL = 10;

async function daysWithRequests(engine: Engine): Promise<Day[]> {
  const rows = await engine.answer({
    selection: { conditions: [] },
    groups: { day: quotient(expression('time', { steps: { origin: 0, length: DAY } }), DAY) },
    measures: { requests: SUMS.requests },
  });
  return rows.map(({ day, requests }) => ({ day: Number(day), requests: Number(requests) }));
}

/** The clocks of a zone over the stored requests. Empty centuries are not searched for changes of offset. */
export async function localTimeOver(engine: Engine, zone: Zone): Promise<LocalTime> {
  const stored = zone.isFixed ? undefined : await engine.storedRange();
  if (!stored || stored.last - stored.first < FAR_DAYS * DAY) return new LocalTime(zone, stored && [stored]);
  const days = await daysWithRequests(engine);
  return new LocalTime(
    zone,
    days.map(({ day }) => ({ first: day * DAY, last: (day + 1) * DAY - 1 })),
  );
}

/** The requests beyond a gap are strays if they are a hundredth of all, or beyond a gap of years, a few more. */
function areStrays(requests: number, total: number, gapDays: number, areFuture = false): boolean {
  if (gapDays > FAR_DAYS) return requests <= Math.min(total / 2, Math.max(HANDFUL, total / 10));
  return gapDays > NEAR_DAYS && requests <= total / 100 && (areFuture || requests <= HANDFUL);
}

/** The times of the first and last stored request, strays aside. Filters play no part: rare requests are no strays. */
async function bulkRange(scope: Scope, stored: TimeRange): Promise<TimeRange> {
  if (stored.last - stored.first <= NEAR_DAYS * DAY) return stored;
  const days = await daysWithRequests(scope.engine);
  const total = days.reduce((sum, { requests }) => sum + requests, 0);
  let since: number | undefined;
  let until: number | undefined;
  for (let i = 1, before = days[0].requests; i < days.length && until === undefined; before += days[i++].requests) {
    const gap = days[i].day - days[i - 1].day;
    if (areStrays(total - before, total, gap, days[i].day * DAY > Date.now())) until = days[i].day * DAY;
    else if (areStrays(before, total, gap)) since = days[i].day * DAY;
  }
  if (since === undefined && until === undefined) return stored;
  return (await selectedRange({ ...scope, selection: { since, until, conditions: [] } })) ?? stored;
}

/** The selected requests without the strays, at each end that the user left open; and a sentence if there were any. */
export async function withoutStrays(scope: Scope): Promise<{ scope: Scope; bulk?: TimeRange; strays?: string }> {
  const { selection, zone } = scope;
  const stored = await scope.engine.storedRange();
  if (!stored) return { scope };
  const bulk = await bulkRange(scope, stored);
  if (bulk === stored) return { scope, bulk };
  const kept = during(scope, selection.since ?? bulk.first, selection.until ?? bulk.last + 1);
  const [all, left] = [await countRequests(scope), await countRequests(kept)];
  // Someone who selected nothing but strays wants to see them.
  if (left === all || left === 0) return { scope, bulk };
  const { first, last } = (await selectedRange(scope)) ?? stored;
  const ends = [first, last].filter((time) => time < bulk.first || time > bulk.last).map((time) => zone.iso(time));
  const strays =
    `Left out: ${counted(all - left, 'stray request')} dated far from the rest, as far as ${ends.join(' and ')}. ` +
    'Give --since and --until to choose the period yourself.';
  return { scope: kept, bulk, strays };
}
