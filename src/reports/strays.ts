import { expression, quotient } from '../query/expression.js';
import { LocalTime } from '../query/intervals.js';
import { SUMS } from '../query/measures.js';
import type { Engine, TimeRange } from '../query/question.js';
import { counted } from '../text/numbers.js';
import { DAY } from '../time/calendar.js';
import type { Zone } from '../time/zone.js';
import { countRequests, during, type Scope, selectedRange } from './scope.js';

/*
 * A wrong clock can date a line 1970 or 9999. Such requests are strays. They would stretch every chart, so reports that
 * choose their own period use the main range: from the first to the last request that is no stray.
 */

interface Day {
  /** Days since the epoch, in UTC. */
  readonly day: number;
  readonly requests: number;
}

/** A shorter gap in a log is an ordinary pause. */
const NEAR_DAYS = 14;
/** A longer gap is nearly always a wrong clock. */
const FAR_DAYS = 5 * 365;
/** More requests than this, dated in the past, are a log that went on after a pause. */
const HANDFUL = 10;

async function daysWithRequests(engine: Engine): Promise<Day[]> {
  const rows = await engine.answer({
    selection: { conditions: [] },
    groups: { day: quotient(expression('time', { steps: { origin: 0, length: DAY } }), DAY) },
    measures: { requests: SUMS.requests },
  });
  return rows.map(({ day, requests }) => ({ day: Number(day), requests: Number(requests) }));
}

/** A zone's offsets for the days that have requests. A stray from 9999 must not make us search centuries for them. */
export async function localTimeOver(engine: Engine, zone: Zone): Promise<LocalTime> {
  const stored = zone.isFixed ? undefined : await engine.storedRange();
  if (!stored || stored.last - stored.first < FAR_DAYS * DAY) return new LocalTime(zone, stored && [stored]);
  const days = await daysWithRequests(engine);
  return new LocalTime(
    zone,
    days.map(({ day }) => ({ first: day * DAY, last: (day + 1) * DAY - 1 })),
  );
}

/** Whether the requests beyond a gap are few enough to be strays. Beyond a gap of years, more of them can be. */
function areStrays(requests: number, total: number, gapDays: number, areFuture = false): boolean {
  if (gapDays > FAR_DAYS) return requests <= Math.min(total / 2, Math.max(HANDFUL, total / 10));
  return gapDays > NEAR_DAYS && requests <= total / 100 && (areFuture || requests <= HANDFUL);
}

/**
 * The times of the first and last stored request, strays aside. Filters are ignored, since matches may just be rare.
 */
async function mainRangeOf(scope: Scope, stored: TimeRange): Promise<TimeRange> {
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

/**
 * Drops the strays at each end of the period that the user left open. If there were any, `strays` is a note about them.
 */
export async function withoutStrays(scope: Scope): Promise<{ scope: Scope; mainRange?: TimeRange; strays?: string }> {
  const { selection, zone } = scope;
  const stored = await scope.engine.storedRange();
  if (!stored) return { scope };
  const mainRange = await mainRangeOf(scope, stored);
  if (mainRange === stored) return { scope, mainRange };
  const kept = during(scope, selection.since ?? mainRange.first, selection.until ?? mainRange.last + 1);
  const [all, left] = [await countRequests(scope), await countRequests(kept)];
  // Someone who selected nothing but strays wants to see them.
  if (left === all || left === 0) return { scope, mainRange };
  const { first, last } = (await selectedRange(scope)) ?? stored;
  const ends = [first, last]
    .filter((time) => time < mainRange.first || time > mainRange.last)
    .map((time) => zone.iso(time));
  const strays =
    `Left out: ${counted(all - left, 'stray request')} dated far from the rest, as far as ${ends.join(' and ')}. ` +
    'Give --since and --until to choose the period yourself.';
  return { scope: kept, mainRange, strays };
}
