import { statusClass } from '../../components/wording.js';
import type { AnswerOf } from '../../serve/api/routes.js';

/** The parts of a bar, from the bottom up. `style` is the class of its colour. */
export const SERIES = [
  { style: 's2', name: '2xx' },
  { style: 's3', name: '3xx' },
  { style: 's0', name: 'other' },
  { style: 's4', name: '4xx' },
  { style: 's5', name: '5xx' },
] as const;

export interface Bar {
  readonly start: number;
  readonly end: number;
  /** One for each series. */
  readonly values: number[];
}

/** The timeline's rows as bars, with empty ones on both sides out to the ends of the period. */
export function barsOf({ rows, interval_ms: length, since, until }: AnswerOf<'timeline'>, measure: string): Bar[] {
  const byStart = new Map<number, number[]>();
  const zeros = (): number[] => SERIES.map(() => 0);
  for (const row of rows) {
    const start = Date.parse(String(row.time));
    const values = byStart.get(start) ?? zeros();
    values[SERIES.findIndex(({ style }) => style === statusClass(row['status-class']))] += Number(row[measure]);
    byStart.set(start, values);
  }
  const starts = [...byStart.keys()];
  if (starts.length === 0) return [];
  // A request dated decades away must not make millions of bars.
  const missing = (ms: number): number => (ms > 2000 * length ? 0 : Math.ceil(ms / length));
  for (let i = missing(starts[0] - Date.parse(since)); i > 0; i--) starts.unshift(starts[0] - length);
  const lastStart = (): number => starts[starts.length - 1];
  for (let i = missing(Date.parse(until) - lastStart() - length); i > 0; i--) starts.push(lastStart() + length);
  return starts.map((start, i) => ({
    start,
    end: starts[i + 1] ?? start + length,
    values: byStart.get(start) ?? zeros(),
  }));
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
