import { UsageError } from '../../errors.js';
import { boolean, type Checked, choice, count, type Given, text } from '../../options.js';
import type { AttributeName } from '../../query/attributes.js';
import { allOf, anyOf, attribute, binary, type Expression, type Literal, sameAs } from '../../query/expression.js';
import type { Row, Value } from '../../query/question.js';
import { REQUEST_COLUMNS, VIEW_COLUMN_NAMES } from '../../query/request-columns.js';
import { during, type Scope, within } from '../scope.js';
import { requestKey } from './one-request.js';
import { REQUESTS, SORTS } from './request-list.js';

/*
 * A page starts at the sort values of the last request before it, not after a number of rows. So the thousandth page
 * costs what the first does, and requests that arrive meanwhile make no row repeat or go missing.
 */

export const PAGE_SORTS = ['time', 'duration', 'bytes'] as const;

export const REQUEST_PAGE = {
  columns: REQUESTS.columns,
  /** By default `time`. */
  sort: choice('sort', PAGE_SORTS),
  /** Oldest, quickest or smallest first. */
  ascending: boolean,
  /** The `next` of the page before. */
  after: text,
  /** By default 100. */
  limit: count,
};

export type RequestPageOptions = Given<typeof REQUEST_PAGE>;

export interface RequestPage {
  /** Each has a `key` besides its columns, which `request` takes. */
  readonly rows: Row[];
  /** Null on the last page. */
  readonly next: string | null;
}

type SortKey = readonly [name: AttributeName, ascending: boolean];

/** The sort values of a page's last request, and how many requests with just these values have been given. */
interface Cursor {
  readonly values: readonly Literal[];
  readonly given: number;
}

function sortKeys({ sort = 'time', ascending = false }: RequestPageOptions): SortKey[] {
  const inTime = (['time_ms', 'label', 'file', 'line'] as const).map(
    (name): SortKey => [name, sort !== 'time' || ascending],
  );
  return sort === 'time' ? inTime : [[SORTS[sort], ascending], ...inTime];
}

function cursorOf(after: string, keys: readonly SortKey[]): Cursor {
  try {
    const [given, ...values]: Literal[] = JSON.parse(Buffer.from(after, 'base64url').toString());
    const fits = keys.every(([name], i) =>
      name === 'label' || name === 'file'
        ? values[i] === null || typeof values[i] === 'string'
        : Number.isInteger(values[i]) || (values[i] === null && name !== 'time_ms'),
    );
    if (fits && values.length === keys.length && Number.isSafeInteger(given) && Number(given) > 0)
      return { values, given: Number(given) };
  } catch {
    // It is refused below.
  }
  throw new UsageError('"after" must be the "next" of an earlier page with the same sort.');
}

/** Holds for the requests with these sort values, and for all that follow them. Absent values sort last. */
function fromOn([[name, ascending], ...keys]: readonly SortKey[], [value, ...values]: readonly Literal[]): Expression {
  const own = attribute(name);
  const tied = allOf([sameAs(own, value), ...(keys.length > 0 ? [fromOn(keys, values)] : [])]);
  return value === null ? tied : anyOf([binary(own, ascending ? '>' : '<', value), sameAs(own, null), tied]);
}

function remaining(scope: Scope, keys: readonly SortKey[], { values }: Cursor): Scope {
  const rest = within(scope, fromOn(keys, values));
  const [[name, ascending]] = keys;
  if (name !== 'time_ms') return rest;
  // Engines skip whole stretches by the selection's times.
  const { since, until } = scope.selection;
  const time = Number(values[0]);
  return ascending
    ? during(rest, Math.max(since ?? time, time), until)
    : during(rest, since, Math.min(until ?? Infinity, time + 1));
}

/** One page of requests, with the cursor for the next. By default the newest come first. */
export async function requestPage(scope: Scope, options: Checked<typeof REQUEST_PAGE> = {}): Promise<RequestPage> {
  const { columns = VIEW_COLUMN_NAMES } = options;
  const limit = options.limit || 100;
  const keys = sortKeys(options);
  const cursor = options.after === undefined ? undefined : cursorOf(options.after, keys);
  const end = (cursor?.given ?? 0) + limit;
  const needed = columns.flatMap((name) => REQUEST_COLUMNS[name].from ?? (name as AttributeName));
  const stored: Row[] = [];
  for await (const batch of scope.engine.list({
    selection: (cursor ? remaining(scope, keys, cursor) : scope).selection,
    attributes: [...new Set<AttributeName>(['id', ...keys.map(([name]) => name), ...needed])],
    order: [...keys, ['id', true] as const].map(([name, ascending]) => ({ by: attribute(name), ascending })),
    limit: end + 1,
  }))
    stored.push(...batch);
  const valuesOf = (row: Row): Value[] => keys.map(([name]) => row[name]);
  const last = stored.length > end ? valuesOf(stored[end - 1]) : undefined;
  const tied = stored.slice(0, end).filter((row) => valuesOf(row).every((value, i) => value === last?.[i]));
  return {
    rows: stored.slice(cursor?.given, end).map((row) => ({
      key: requestKey(row),
      ...Object.fromEntries(
        columns.map((name) => [name, REQUEST_COLUMNS[name].value?.(row, scope.zone) ?? row[name] ?? null]),
      ),
    })),
    next: last ? Buffer.from(JSON.stringify([tied.length, ...last])).toString('base64url') : null,
  };
}
