import type { Row } from '../../query/question.js';
import { MissingAttribute } from '../../query/question.js';
import { shareOf } from '../../text/numbers.js';
import type { Scope } from '../scope.js';
import { ENOUGH_REQUESTS } from './enough-requests.js';
import type { Totals } from './overview.js';
import { top } from './top.js';

/* Parts of a report beyond the overview. */

/** Empty where no durations are logged. */
export async function slowestRoutes(scope: Scope, limit: number, total: number): Promise<Row[]> {
  if (!(await scope.engine.hasDurations())) return [];
  const minRequests = Math.min(ENOUGH_REQUESTS, Math.ceil(total / 100));
  const rows = await top(
    scope,
    ['route'],
    { sort: 'p95', measures: ['p50', 'max', 'total_time'], minRequests, limit },
    total,
  );
  return rows
    .filter(({ p95 }) => p95 !== null)
    .map(({ route, requests, p50, p95, max, total_time }) => ({ route, requests, p50, p95, max, total_time }));
}

/** Each kind of bot, with its share of all requests and of all bytes. */
export async function botShares(scope: Scope, totals: Totals): Promise<Row[]> {
  const rows = await top(scope, ['bot-kind'], { limit: 0 }, totals.requests);
  return rows.map((row) => ({ ...row, bytes_share: shareOf(Number(row.bytes), totals.bytes) }));
}

/** A part that old rows in ClickHouse cannot give is left out with a note, so that the rest still comes. */
export async function ifAnswerable<Item>(scope: Scope, title: string, part: Promise<Item[]>): Promise<Item[]> {
  try {
    return await part;
  } catch (error) {
    if (!(error instanceof MissingAttribute)) throw error;
    scope.note(`${title} are left out. ${error.message}`);
    return [];
  }
}
