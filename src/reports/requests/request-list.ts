import { boolean, type Checked, choice, count, type Given, listOf } from '../../options.js';
import type { AttributeName } from '../../query/attributes.js';
import { attribute } from '../../query/expression.js';
import type { Order, Row, Value } from '../../query/question.js';
import { REQUEST_COLUMNS, VIEW_COLUMN_NAMES } from '../../query/request-columns.js';
import { columnName } from '../option-names.js';
import type { Scope } from '../scope.js';

export const SORTS = { duration: 'duration_us', bytes: 'bytes' } as const;

export const REQUESTS = {
  /** Columns of the `requests` view, or `url`. By default all of the view's. */
  columns: listOf(columnName),
  /** By default `time`. `stored` needs no sorting, so it is the quickest. */
  order: choice('order', ['time', 'newest', 'stored']),
  /** Puts the slowest or largest first, and then goes by `order`. Requests that lack the value come last. */
  sort: choice('sort', Object.keys(SORTS) as (keyof typeof SORTS)[]),
  /** Least first, for `sort`. */
  ascending: boolean,
  /** By default every request. */
  limit: count,
};

export type RequestsOptions = Given<typeof REQUESTS>;

/** Requests of the same millisecond keep the order of their lines. */
export function timeOrder(ascending: boolean): Order[] {
  return (['time_ms', 'label', 'file', 'line'] as const).map((name) => ({ by: attribute(name), ascending }));
}

/** Single requests, in batches. */
export async function* requests(
  { engine, selection, zone }: Scope,
  options: Checked<typeof REQUESTS> = {},
): AsyncGenerator<Row[]> {
  const { columns = VIEW_COLUMN_NAMES, order = 'time', sort, ascending } = options;
  const attributes = [...new Set(columns.flatMap((name) => REQUEST_COLUMNS[name].from ?? (name as AttributeName)))];
  const listing = {
    selection,
    attributes,
    order: [
      ...(sort ? [{ by: attribute(SORTS[sort]), ascending }] : []),
      ...(order === 'stored' ? [] : timeOrder(order === 'time')),
    ],
    limit: options.limit || undefined,
  };
  const readers = columns.map(
    (name) => [name, REQUEST_COLUMNS[name].value ?? ((row: Row): Value => row[name])] as const,
  );
  for await (const batch of engine.list(listing)) {
    yield batch.map((stored) => {
      const row: Row = {};
      for (const [name, read] of readers) row[name] = read(stored, zone);
      return row;
    });
  }
}
