import type { Listing, Question } from '../../query/question.js';
import { CHUNK_SPAN } from '../../store/columns/batch.js';
import type { PackedScanner } from './packed/scanner.js';
import { type Compiled, overPickedRows, overStoredRows } from './statement.js';

const MOST_PICKED = 200_000;

/** SQL over single requests. Where the packed columns show that the filters leave few, those are fetched by id. */
export function overSelectedRows(asked: Question | Listing, scanner: PackedScanner): Compiled {
  const { conditions } = asked.selection;
  const selected = scanner.select(asked.selection);
  if (selected.later.length === conditions.length || selected.count > MOST_PICKED) return overStoredRows(asked);
  const ids: number[] = [];
  for (const rows of scanner.rowsOf(selected))
    for (const line of rows.numbers('line').subarray(0, rows.count)) ids.push(rows.chunk.id * CHUNK_SPAN + line);
  return overPickedRows(asked, ids, selected.later);
}
