import type { TimeSpan } from '../../store/chunks/chunks.js';
import { HOUR } from '../../time/calendar.js';

/** The clocks of any two time zones differ by no more. */
const ZONES_APART_MS = 26 * HOUR;

/** Whether two spans of time may hold an equal line. A line that was read in two different zones has two times. */
export function overlap(a: TimeSpan, b: TimeSpan, inOtherZones = false): boolean {
  if (a.first_time === null || b.first_time === null) return false;
  const gap = Math.max(a.first_time - Number(b.last_time), b.first_time - Number(a.last_time));
  return gap <= (inOtherZones ? ZONES_APART_MS : 0);
}

/** The distance of a time from the nearer end of a span. It is negative outside the span. */
export function depthIn({ first_time, last_time }: TimeSpan, time: number): number {
  return first_time === null ? -Infinity : Math.min(time - first_time, Number(last_time) - time);
}

export function liesWithin(inner: TimeSpan, outer: TimeSpan): boolean {
  return [inner.first_time, inner.last_time].every((time) => time !== null && depthIn(outer, time) >= 0);
}

export function joinSpans(spans: readonly TimeSpan[]): TimeSpan {
  const timed = spans.filter(({ first_time }) => first_time !== null);
  if (timed.length === 0) return { first_time: null, last_time: null };
  return {
    first_time: timed.reduce((least, span) => Math.min(least, Number(span.first_time)), Infinity),
    last_time: timed.reduce((most, span) => Math.max(most, Number(span.last_time)), -Infinity),
  };
}
