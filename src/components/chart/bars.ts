import { intervalNamed } from '../../query/intervals.js';
import type { Row, TimeRange } from '../../query/question.js';
import { groupBy } from '../../text/group-by.js';
import type { Zone } from '../../time/zone.js';
import { labelOf, statusClass, unitOf } from '../wording.js';

/** One line of a chart, or one part of its bars. */
export interface Series {
  readonly name: string;
  /** The class of its colour. */
  readonly style: string;
  readonly measure: string;
  /** By default it has every row. */
  has?(row: Row): boolean;
}

/** From the bottom of a bar up. */
export function statusSeries(measure: string): Series[] {
  return Object.entries({ s2: '2xx', s3: '3xx', s0: 'other', s4: '4xx', s5: '5xx' }).map(([style, name]) => ({
    name,
    style,
    measure,
    has: (row) => statusClass(row['status-class']) === style,
  }));
}

export function measureSeries(styles: Readonly<Record<string, string>>): Series[] {
  return Object.entries(styles).map(([measure, style]) => ({ name: labelOf(measure), style, measure }));
}

export const PEOPLE_SERIES = measureSeries({ people: 's2', visits: 's0', pageviews: 's3' });

export interface Bar {
  readonly start: number;
  readonly end: number;
  /** One for each series. Null where a measure has no value. */
  readonly values: readonly (number | null)[];
}

/** A period that is decades wider than its requests must not make millions of empty bars. */
const MOST_BARS = 2000;

export function sum(values: readonly (number | null)[]): number {
  return values.reduce((total: number, value) => total + (value ?? 0), 0);
}

function valueIn(rows: readonly Row[], { measure, has = () => true }: Series): number | null {
  const values = rows.filter(has).map((row) => row[measure]);
  const isUnknown = values.length > 0 ? values.includes(null) : unitOf(measure) === 'ms';
  return isUnknown ? null : sum(values.map(Number));
}

/** A timeline's rows as bars, with empty ones on both sides out to the ends of `period`. */
export function barsOf(
  rows: readonly Row[],
  series: readonly Series[],
  { interval: name, zone, period }: { interval: string; zone: Zone; period?: TimeRange },
): Bar[] {
  if (rows.length === 0) return [];
  const interval = intervalNamed(name);
  const byStart = groupBy(rows, ({ time }) => Date.parse(String(time)));
  const ends = [rows[0], rows[rows.length - 1]].map(({ time }) => Date.parse(String(time)));
  if (period && period.last - period.first < MOST_BARS * interval.length) ends.push(period.first, period.last);
  const bars: Bar[] = [];
  for (let start = interval.startOf(interval.keyAt(Math.min(...ends), zone), zone); start <= Math.max(...ends); ) {
    const [end, own] = [interval.nextStart(start, zone), byStart.get(start) ?? []];
    bars.push({ start, end, values: series.map((each) => valueIn(own, each)) });
    start = end;
  }
  return bars;
}
