import type { StreamState } from '../../formats/format.js';
import { all, column, type Database } from '../sqlite/database.js';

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

/**
 * The files behind a label's latest chunks that had times without an offset, each with the zone that those were read
 * in, the oldest first. Any log may come through a pipe, so a zone that was named for one says nothing of the next.
 */
export function recentZones(db: Database, label: string): { file: string; zone: string }[] {
  return all(
    db,
    `SELECT file, state ->> '$.zone' AS zone
     FROM (SELECT id, label, state, options, input_id FROM chunks ORDER BY id DESC LIMIT ${RECENT_CHUNKS}) c
       CROSS JOIN inputs i ON i.id = c.input_id
     WHERE label = ? AND zone IS NOT NULL AND (file <> '-' OR options ->> '$.logTimezone' IS NULL) ORDER BY c.id`,
    label,
  );
}
