import { boolean, type Checked, count, type Given, listOf, texts } from '../../options.js';
import { STARTS_VISIT } from '../../query/audience.js';
import { type Dimension, dimension, findingsReadBy } from '../../query/dimensions.js';
import { attribute, binary, type Expression, present } from '../../query/expression.js';
import { selectionOf } from '../../query/filters.js';
import { type MeasureName, measured, orderFor, SUMS, sumsFor } from '../../query/measures.js';
import { narrowed, type Question, type Row, type Value } from '../../query/question.js';
import { sourcesOf } from '../../query/sources.js';
import { measureName } from '../option-names.js';
import { countRequests, type Scope, within } from '../scope.js';
import { referredFromOutside } from './own-names.js';

export const TOP = {
  /** Measures to show besides `requests`, `share` and `bytes`. */
  measures: listOf(measureName),
  /** The measure to sort by, most first. By default `requests`. */
  sort: measureName,
  ascending: boolean,
  /** Leaves out rows with fewer requests, so that one slow request does not lead a list by `p95`. */
  minRequests: count,
  /** Counts only the requests whose referer is another site. */
  external: boolean,
  /** Keeps the rows whose first value has one of these texts. Unlike a filter, it changes no share. */
  find: texts,
  /** By default 20; 0 for every row. */
  limit: count,
};

export type TopOptions = Given<typeof TOP>;

export const DEFAULT_LIMIT = 20;

export function topMeasures({ measures = [], sort = 'requests' }: Checked<typeof TOP>): MeasureName[] {
  return [...new Set<MeasureName>(['requests', 'share', 'bytes', ...measures, sort])];
}

/**
 * The first page view of a visit has every value of a visit, and its path is the landing page. Knowing that spares
 * passes over all the visits.
 */
function dimensionsIn(scope: Scope, names: readonly string[]): Dimension[] {
  return names.map(dimension).map((named) => {
    if (!scope.selection.conditions.includes(STARTS_VISIT) || !sourcesOf([named.expression(scope)]).has('visit'))
      return named;
    return { ...named, skipsAbsent: false, ...(named.id === 'landing:' && { expression: () => attribute('path') }) };
  });
}

/** The conditions that a request has a value of each dimension that leaves the others out. */
function haveValues(scope: Scope, dimensions: readonly Dimension[]): Expression[] {
  const values = dimensions.filter((each) => each.skipsAbsent).map((each) => each.expression(scope));
  // A dimension such as `param` gives a row for each item of a list. An empty list gives none, so it needs no test.
  return values.filter(({ kind }) => kind !== 'each').map(present);
}

/** The number of requests that shares are of: those that could be in a row. */
async function countWhole(scope: Scope, dimensions: readonly Dimension[], selected?: number): Promise<number> {
  const valued = haveValues(
    scope,
    dimensions.filter(({ sharesOfAll }) => !sharesOfAll),
  );
  return valued.length === 0 && selected !== undefined ? selected : countRequests(within(scope, ...valued));
}

/** The part of a question that groups by some dimensions. Groups are named by their place, as `d0`, `d1`, ... */
export function grouping(
  scope: Scope,
  dimensions: readonly Dimension[],
): Required<Pick<Question, 'selection' | 'groups'>> {
  // Few requests have a finding, so it pays to leave out the others first.
  const found = findingsReadBy(dimensions.map(({ name }) => name));
  return {
    selection: narrowed(scope.selection, ...haveValues(scope, dimensions), ...found),
    groups: Object.fromEntries(dimensions.map((each, i) => [`d${i}`, each.expression(scope)])),
  };
}

/** How a dimension's values are shown. A value with several spellings gets its most frequent one. */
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
  asked: Scope,
  names: readonly string[],
  options: Checked<typeof TOP> = {},
  total?: number,
): Promise<Row[]> {
  const found = selectionOf({ contains: options.find?.map((text) => `${names[0]}=${text}`) }, asked).conditions;
  const scope = within(options.external ? await referredFromOutside(asked) : asked, ...found);
  const dimensions = dimensionsIn(scope, [...new Set(names)]);
  const measures = topMeasures(options);
  const { sort = 'requests' } = options;
  const order = orderFor(sort, scope);
  const rows = await scope.engine.answer({
    ...grouping(scope, dimensions),
    measures: sumsFor(measures, scope),
    having: options.minRequests ? binary(SUMS.requests, '>=', options.minRequests) : undefined,
    order: [{ by: order, ascending: options.ascending }, ...(order === SUMS.requests ? [] : [{ by: SUMS.requests }])],
    limit: (options.limit ?? DEFAULT_LIMIT) || undefined,
  });
  const context = { zone: scope.zone, total: await countWhole(asked, dimensions, total) };
  const shows = await Promise.all(dimensions.map((each) => displayOf(scope, each)));
  return rows.map((sums) => ({
    ...Object.fromEntries(dimensions.map(({ name }, i) => [name, shows[i](sums[`d${i}`])])),
    ...measured(measures, sums, context),
  }));
}

/** How many rows `top` would give without a limit. */
export async function countTop(scope: Scope, names: readonly string[]): Promise<number> {
  return scope.engine.countGroups({
    ...grouping(scope, dimensionsIn(scope, names)),
    measures: { requests: SUMS.requests },
  });
}
