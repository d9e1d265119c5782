import { oneOf } from '../text/names.js';
import { shareOf } from '../text/numbers.js';
import type { Zone } from '../time/zone.js';
import { attribute, between, binary, type Expression, expression, firstOf, requestsWhere } from './expression.js';
import type { Row, Value } from './question.js';

/** The aggregates that several measures use. */
export const SUMS = {
  requests: expression('requests', {}),
  visitors: expression('visitors', {}),
  bytes: expression('bytes', {}),
  errors: requestsWhere(binary(attribute('status'), '>=', 400)),
  first: expression('seen', { end: 'min' }),
  last: expression('seen', { end: 'max' }),
  timed: expression('durations', { aggregate: 'count' }),
  duration: expression('durations', { aggregate: 'sum' }),
} as const satisfies Record<string, Expression>;

export interface MeasureContext {
  readonly zone: Zone;
  /** The number of selected requests. */
  readonly total: number;
}

/** `ratio` is a fraction of 1, and `time` a moment. */
export type Unit = 'count' | 'bytes' | 'ratio' | 'ms' | 'time';

interface Measure {
  readonly about: string;
  readonly unit: Unit;
  /** The aggregates that it needs, by name. A name must mean the same aggregate in every measure. */
  readonly sums: Readonly<Record<string, Expression>>;
  readonly order: Expression;
  value(sums: Row, context: MeasureContext): Value;
}

const { requests, timed } = SUMS;

function plain(name: keyof typeof SUMS, about: string): Measure {
  return {
    about,
    unit: name === 'bytes' ? name : 'count',
    sums: { [name]: SUMS[name] },
    order: SUMS[name],
    value: (sums) => sums[name] ?? 0,
  };
}

function seen(name: 'first' | 'last'): Measure {
  return {
    about: `time of the ${name} request`,
    unit: 'time',
    sums: { [name]: SUMS[name], requests },
    order: SUMS[name],
    value: (sums, { zone }) => (sums.requests ? zone.iso(Number(sums[name])) : null),
  };
}

function rate(name: string, part: Expression, about: string): Measure {
  return {
    about,
    unit: 'ratio',
    sums: { [name]: part, requests },
    order: expression('ratio', {}, part, requests),
    value: (sums) => shareOf(Number(sums[name] ?? 0), Number(sums.requests)),
  };
}

/** Engines disagree on the sum of nothing, so a group without durations is made NULL here. */
function whenTimed(value: Expression): Expression {
  return firstOf([[binary(timed, '>', 0), value]], null);
}

/** `sum` is in microseconds. */
function duration(name: string, sum: Expression, about: string): Measure {
  return {
    about,
    unit: 'ms',
    sums: { [name]: sum, timed },
    order: whenTimed(sum),
    value: (sums) => (sums.timed ? Number(sums[name]) / 1000 : null),
  };
}

function percentile(percent: number): Measure {
  const about = `duration in ms that ${percent}% of the timed requests do not exceed`;
  return duration(`p${percent}`, expression('percentile', { fraction: percent / 100 }), about);
}

export const MEASURES = {
  requests: plain('requests', 'number of requests'),
  share: {
    about: 'fraction of the selected requests',
    unit: 'ratio',
    sums: { requests },
    order: requests,
    value: (sums, { total }) => shareOf(Number(sums.requests), total),
  },
  visitors: plain('visitors', 'number of distinct client addresses'),
  bytes: plain('bytes', 'bytes sent'),
  error_rate: rate('errors', SUMS.errors, 'fraction of requests with status 400 or above'),
  server_error_rate: rate(
    'server_errors',
    requestsWhere(between(attribute('status'), 500, 599)),
    'fraction of requests with status 5xx',
  ),
  first_seen: seen('first'),
  last_seen: seen('last'),
  mean: {
    about: 'mean duration in ms',
    unit: 'ms',
    sums: { duration: SUMS.duration, timed },
    order: whenTimed(expression('ratio', {}, SUMS.duration, timed)),
    value: (sums) => (sums.timed ? Math.round(Number(sums.duration) / Number(sums.timed)) / 1000 : null),
  },
  p50: percentile(50),
  p95: percentile(95),
  p99: percentile(99),
  max: duration('max', expression('percentile', { fraction: 1 }), 'longest duration in ms'),
  total_time: duration('duration', SUMS.duration, 'sum of the durations in ms'),
} as const satisfies Record<string, Measure>;

export type MeasureName = keyof typeof MEASURES;
export const MEASURE_NAMES = Object.keys(MEASURES) as MeasureName[];

/** Measures are columns, so they are spelled with `_`; options may spell them with `-`. */
export function measureNamed(name: string): MeasureName {
  return oneOf('measure', name.replaceAll('-', '_'), MEASURE_NAMES);
}

export function sumsFor(measures: readonly MeasureName[]): Record<string, Expression> {
  return Object.assign({}, ...measures.map((name) => MEASURES[name].sums));
}

export function measured(measures: readonly MeasureName[], sums: Row, context: MeasureContext): Row {
  return Object.fromEntries(measures.map((name) => [name, MEASURES[name].value(sums, context)]));
}
