import { UsageError } from '../errors.js';
import { unknownName } from '../text/names.js';
import { commonDivisor } from '../text/numbers.js';
import { DAY, HOUR, MINUTE, SECOND } from '../time/calendar.js';
import { spanMs } from '../time/moment.js';
import type { Stretch, Zone } from '../time/zone.js';
import { binary, type Expression, expression, firstOf, quotient } from './expression.js';
import type { TimeRange } from './question.js';

/*
 * Databases differ in what they know of time zones, so they are never asked. The zone's offsets over the stored range
 * are written into the question instead. Each interval is then plain arithmetic, which exists twice: as an expression
 * for the database, and as a function that fills gaps in the answer.
 */

/**
 * Added to wall times before dividing. It keeps them positive west of Greenwich at the epoch, and makes weeks start on
 * Monday, since 1 January 1970 was a Thursday and ten days earlier was a Monday.
 */
const SHIFT = 10 * DAY;

/** A zone's clocks, as expressions over the times of requests. */
export class LocalTime {
  readonly zone: Zone;
  readonly #stretches: readonly Stretch[];

  /** `spans` are in order, and hold every request that will be asked about. */
  constructor(zone: Zone, spans: readonly TimeRange[] = []) {
    const stretches = spans.flatMap(({ first, last }) => zone.stretches(first, last));
    this.zone = zone;
    this.#stretches =
      spans.length === 0
        ? zone.stretches(0, 0)
        : stretches.filter(({ offset }, i) => offset !== stretches[i - 1]?.offset);
  }

  /** The offset from UTC. Here and below, `length` is the length of the intervals that the question tells apart. */
  offset(length: number): Expression {
    const time = this.#time(length);
    const [earliest, ...later] = this.#stretches;
    return firstOf(
      later.toReversed().map(({ start, offset }) => [binary(time, '>=', start), offset]),
      earliest.offset,
    );
  }

  wall(length: number): Expression {
    return binary(this.#time(length), '+', this.offset(length));
  }

  /** How many whole `length`s the wall clock has counted. Weeks start on Monday. */
  count(length: number): Expression {
    return quotient(binary(this.wall(length), '+', SHIFT), length);
  }

  /** The request's time, in the longest steps that no start of an interval and no change of offset falls inside. */
  #time(length: number): Expression {
    const marks = this.#stretches.flatMap(({ start, offset }, i) => (i === 0 ? [length, offset] : [start, offset]));
    const step = marks.map(Math.abs).reduce(commonDivisor, HOUR);
    return expression('time', { steps: { origin: 0, length: step } });
  }
}

export interface Interval {
  /** The usual length of a bucket, in milliseconds. */
  readonly length: number;
  /** A number for each bucket, growing with time. */
  key(local: LocalTime): Expression;
  keyAt(ms: number, zone: Zone): number;
  startOf(key: number, zone: Zone): number;
  /** The start of the bucket after the one that holds `ms`. */
  nextStart(ms: number, zone: Zone): number;
}

/**
 * Minutes and hours are keyed by the instant at which they start, which keeps apart the hour that repeats in autumn.
 */
function clockInterval(length: number): Interval {
  const keyAt = (ms: number, zone: Zone): number => Math.floor(zone.wallAt(ms) / length) * length - zone.offsetAt(ms);
  return {
    length,
    key: (local) => binary(binary(local.count(length), '*', length), '-', binary(local.offset(length), '+', SHIFT)),
    keyAt,
    startOf: (key) => key,
    nextStart(ms, zone) {
      const step = commonDivisor(length, 15 * MINUTE);
      let next = Math.floor(ms / step) * step + step;
      while (keyAt(next, zone) === keyAt(ms, zone)) next += step;
      return next;
    },
  };
}

function calendarInterval(
  length: number,
  key: Interval['key'],
  keyOf: (wall: number) => number,
  wallOf: (key: number) => number,
): Interval {
  const keyAt = (ms: number, zone: Zone): number => keyOf(zone.wallAt(ms));
  const startOf = (key: number, zone: Zone): number => zone.instantsOf(wallOf(key))[0];
  return { length, key, keyAt, startOf, nextStart: (ms, zone) => startOf(keyAt(ms, zone) + 1, zone) };
}

/** Buckets of whole hours or days by the wall clock, so that they start at the same times of day all year. */
function wallInterval(length: number): Interval {
  return calendarInterval(
    length,
    (local) => local.count(length),
    (wall) => Math.floor((wall + SHIFT) / length),
    (key) => key * length - SHIFT,
  );
}

export const INTERVALS = {
  minute: clockInterval(MINUTE),
  hour: clockInterval(HOUR),
  day: wallInterval(DAY),
  week: wallInterval(7 * DAY),
  month: calendarInterval(
    30 * DAY,
    (local) => expression('monthNumber', {}, local.wall(DAY)),
    (wall) => new Date(wall).getUTCFullYear() * 12 + new Date(wall).getUTCMonth(),
    (key) => Date.UTC(Math.floor(key / 12), key % 12),
  ),
} as const;

export type IntervalName = keyof typeof INTERVALS;
export const INTERVAL_NAMES = Object.keys(INTERVALS) as IntervalName[];

/** An interval by its name, or by a length such as `5m`. */
export function intervalNamed(name: string): Interval {
  const known = INTERVAL_NAMES.find((each) => each === name);
  if (known) return INTERVALS[known];
  const length = spanMs(name);
  if (!(length > 0)) throw unknownName('interval', name, [...INTERVAL_NAMES, '5m', '6h']);
  if (length % SECOND === 0 && HOUR % length === 0) return clockInterval(length);
  if (length % HOUR === 0) return wallInterval(length);
  throw new UsageError(
    `The interval ${name} does not fit the clock. Choose one that divides an hour, such as 5m, or whole hours or days.`,
  );
}
