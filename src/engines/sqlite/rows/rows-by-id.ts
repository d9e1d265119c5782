import { attribute, between } from '../../../query/expression.js';
import type { Listing, Question } from '../../../query/question.js';
import { CHUNK_SPAN } from '../../../store/columns/line-ids.js';
import type { PackedScanner } from '../packed/scanner.js';
import { type Compiled, overRowsById, overStoredRows } from '../sql/statement.js';

/** With more requests than this, a scan is quicker than fetching each by its id. */
export const MOST_FETCHED_BY_ID = 200_000;

/** SQL over single requests. Where the packed columns show that the filters leave few, those are fetched by id. */
export function overSelectedRows(asked: Question | Listing, scanner: PackedScanner): Compiled {
  const { conditions } = asked.selection;
  const selected = scanner.select(asked.selection);
  if (selected.later.length === conditions.length || selected.count > MOST_FETCHED_BY_ID) return overStoredRows(asked);
  const ids: number[] = [];
  for (const rows of scanner.rowsOf(selected))
    for (const line of rows.numbers('line').subarray(0, rows.count)) ids.push(rows.chunk.id * CHUNK_SPAN + line);
  return overRowsById(asked, ids, selected.later);
}

/** Tests the filters on just these requests, so that following a large database costs no more than a small one. */
export function listingByIds(listing: Listing, ids: readonly number[]): Compiled {
  const { since = 0, until = Number.MAX_SAFE_INTEGER, conditions } = listing.selection;
  return overRowsById(listing, ids, [between(attribute('time_ms'), since, until - 1), ...conditions]);
}
