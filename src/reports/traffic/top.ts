import { type Dimension, dimension } from '../../query/dimensions.js';
import { binary, present } from '../../query/expression.js';
import { MEASURES, type MeasureName, measured, measureNamed, SUMS, sumsFor } from '../../query/measures.js';
import { narrowed, type Question, type Row, type Value } from '../../query/question.js';
import { countRequests, type Scope } from '../scope.js';

export interface TopOptions {
  /** Measures to show besides `requests`, `share` and `bytes`. */
  readonly measures?: readonly MeasureName[];
  /** The measure to sort by, most first. By default `requests`. */
  readonly sort?: MeasureName;
  readonly ascending?: boolean;
  /** Leaves out rows with fewer requests, so that one slow request does not lead a list by `p95`. */
  readonly minRequests?: number;
  /** By default 20; 0 for every row. */
  readonly limit?: number;
}

export const DEFAULT_LIMIT = 20;

export function topMeasures({ measures = [], sort = 'requests' }: TopOptions): MeasureName[] {
  return [...new Set(['requests', 'share', 'bytes', ...measures, sort].map(measureNamed))];
}

/** The part of a question that groups by some dimensions. Groups are named by their place, as `d0`, `d1`, ... */
export function grouping(
  scope: Scope,
  dimensions: readonly Dimension[],
): Required<Pick<Question, 'selection' | 'groups'>> {
  const values = dimensions.filter((each) => each.skipsAbsent).map((each) => each.expression(scope));
  // A request whose list is empty makes no row anyway.
  const valued = values.filter(({ kind }) => kind !== 'each').map(present);
  return {
    selection: narrowed(scope.selection, ...valued),
    groups: Object.fromEntries(dimensions.map((each, i) => [`d${i}`, each.expression(scope)])),
  };
}

/** How a dimension's values are shown. One with several spellings gets that which most selected requests have. */
export async function displayOf(scope: Scope, named: Dimension): Promise<(value: Value) => Value> {
  if (!named.spelling) return named.show;
  const rows = await scope.engine.answer({
    selection: scope.selection,
    groups: { d0: named.expression(scope), spelling: named.spelling },
    measures: { requests: SUMS.requests },
    order: [{ by: SUMS.requests }],
  });
  const spellings = new Map(rows.toReversed().map(({ d0, spelling }) => [d0, spelling]));
  return (value) => spellings.get(value) ?? value;
}

/** One row for each combination of the dimensions' values. `total` saves counting the selection again. */
export async function top(
  scope: Scope,
  names: readonly string[],
  options: TopOptions = {},
  total?: number,
): Promise<Row[]> {
  const dimensions = [...new Set(names)].map(dimension);
  const measures = topMeasures(options);
  const sort = measureNamed(options.sort ?? 'requests');
  const rows = await scope.engine.answer({
    ...grouping(scope, dimensions),
    measures: sumsFor(measures),
    having: options.minRequests ? binary(SUMS.requests, '>=', options.minRequests) : undefined,
    order: [
      { by: MEASURES[sort].order, ascending: options.ascending },
      ...(MEASURES[sort].order === SUMS.requests ? [] : [{ by: SUMS.requests }]),
    ],
    limit: (options.limit ?? DEFAULT_LIMIT) || undefined,
  });
  const context = { zone: scope.zone, total: total ?? (await countRequests(scope)) };
  const shows = await Promise.all(dimensions.map((each) => displayOf(scope, each)));
  return rows.map((sums) => ({
    ...Object.fromEntries(dimensions.map(({ name }, i) => [name, shows[i](sums[`d${i}`])])),
    ...measured(measures, sums, context),
  }));
}

/** How many rows `top` would give without a limit. */
export async function countTop(scope: Scope, names: readonly string[]): Promise<number> {
  return scope.engine.countGroups({
    ...grouping(scope, names.map(dimension)),
    measures: { requests: SUMS.requests },
  });
}
