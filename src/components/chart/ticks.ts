import { intervalNamed } from '../../query/intervals.js';
import { DAY } from '../../time/calendar.js';
import type { Zone } from '../../time/zone.js';
import { clockText, compact, dayText, MONTHS, measureText, unitOf } from '../wording.js';
import type { Bar } from './bars.js';

/* Where a chart's axes have their labels. */

const MOST_STEPS = 4;

/** Round values from zero up to one that is at least `most`. Bytes are round in their own units. */
export function valueTicks(most: number, measure: string): { value: number; text: string }[] {
  const base = unitOf(measure) === 'bytes' ? 1024 : 1000;
  const unit = base ** Math.max(0, Math.floor(Math.log(most || 1) / Math.log(base)));
  const power = unit * 10 ** Math.floor(Math.log10((most || 1) / unit / MOST_STEPS));
  const step = Math.max(1, power * ([1, 2, 5].find((factor) => factor * power * MOST_STEPS >= most) ?? 10));
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, i) => ({
    value: i * step,
    text:
      i === 0 || unitOf(measure) === 'count' ? compact(i * step) : measureText(measure, i * step).replace(/\.0+ /, ' '),
  }));
}

const TIME_STEPS = '5s 15s 30s minute 2m 5m 10m 15m 30m hour 2h 3h 6h 12h day 2d week 2w'.split(' ').map(intervalNamed);
const MOST_TIMES = 12;
/** A narrow chart has room for this many. */
const FEW_TIMES = 6;

export interface TimeTick {
  readonly time: number;
  readonly text: string;
  /** Whether a narrow chart leaves it out. */
  readonly isSpare: boolean;
}

/** Round times of the zone, which need not be the browser's. A day or a month is named under the middle of its bar. */
export function timeTicks(bars: readonly Bar[], zone: Zone): TimeTick[] {
  const [since, until] = [bars[0].start, bars[bars.length - 1].end];
  const least = Math.max((until - since) / MOST_TIMES, Math.min(...bars.map(({ start, end }) => end - start)));
  const step = TIME_STEPS.find(({ length }) => length >= least) ?? intervalNamed('month');
  const starts: number[] = [];
  for (let at = step.nextStart(since - 1, zone); at < until; at = step.nextStart(at, zone)) starts.push(at);
  const kept = starts.filter((_, i) => i % Math.ceil(starts.length / MOST_TIMES) === 0);
  return kept.map((time, i) => {
    const iso = zone.iso(time);
    const bar = step.length >= DAY ? bars.find(({ start, end }) => start === time && end - start > DAY / 2) : undefined;
    const day = TIME_STEPS.includes(step) ? dayText(iso) : `${MONTHS[Number(iso.slice(5, 7)) - 1]} ${iso.slice(0, 4)}`;
    // Of the hours, those that stay are the rounder ones, and so include midnight.
    const place = step.length < DAY ? Math.round(zone.wallAt(time) / step.length) : i;
    return {
      time: bar ? (bar.start + bar.end) / 2 : time,
      text: step.length >= DAY || clockText(iso) === '00:00' ? day : clockText(iso),
      isSpare: kept.length > FEW_TIMES && place % 2 !== 0,
    };
  });
}
