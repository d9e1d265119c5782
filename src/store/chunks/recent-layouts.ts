import type { StreamState } from '../../formats/format.js';
import { column, type Database } from '../sqlite/database.js';

/** Enough to reach back to last night's file, and few enough to cost nothing in a database of many small ones. */
const RECENT_CHUNKS = 2000;

/** The parser's states after a label's latest chunks whose layout was inferred, the latest first. */
export function recentLayoutStates(db: Database, label: string): StreamState[] {
  const states = column<string>(
    db,
    `SELECT state FROM (SELECT id, label, state FROM chunks ORDER BY id DESC LIMIT ${RECENT_CHUNKS})
     WHERE label = ? AND state ->> '$.layouts' IS NOT NULL
     GROUP BY state ->> '$.layouts' ORDER BY max(id) DESC LIMIT 16`,
    label,
  );
  return states.map((state) => JSON.parse(state));
}
