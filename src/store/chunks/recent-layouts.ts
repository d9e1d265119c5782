import type { StreamState } from '../../formats/format.js';
import { all, column, type Database } from '../sqlite/database.js';

/** This many chunks reach back to last night's file, and are still quick to scan. */
const RECENT_CHUNKS = 2000;
/** One label seldom has more layouts than this, and each must be tried on a new log. */
const RECENT_LAYOUTS = 16;

/** Returns one parser state for each layout that was recently inferred for a label, the latest first. */
export function recentLayoutStates(db: Database, label: string): StreamState[] {
  const states = column<string>(
    db,
    `SELECT state FROM (SELECT id, label, state FROM chunks ORDER BY id DESC LIMIT ${RECENT_CHUNKS})
     WHERE label = ? AND state ->> '$.layouts' IS NOT NULL
     GROUP BY state ->> '$.layouts' ORDER BY max(id) DESC LIMIT ${RECENT_LAYOUTS}`,
    label,
  );
  return states.map((state) => JSON.parse(state));
}

/**
 * Returns a label's recent files whose times had no offset, each with the zone that was used, the oldest first. A zone
 * that was named for standard input is left out, because the next pipe may carry any other log.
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
