import { CHUNK_SPAN } from '../columns/line-ids.js';
import { all, column, type Database } from '../sqlite/database.js';

/*
 * Tells a reader that follows the database which findings are new. An old request can gain a finding, so this goes by
 * the serial of the write and not by the request's id.
 */

export interface ArrivedFinding {
  readonly id: number;
  readonly rule: string;
  readonly place: string;
  /** The id that its line had while it was unfinished. For a line that arrived whole, this equals `id`. */
  readonly firstId: number;
}

/** Returns the ids of the lines that are still being written. */
export function unfinishedLines(db: Database): number[] {
  return column(db, `SELECT id * ${CHUNK_SPAN} FROM chunks WHERE growing AND provisional`);
}

/** Returns the findings written after `serial`, and all findings of the requests `alsoOf`, ordered by request. */
export function findingsSince(db: Database, serial: number, alsoOf: readonly number[]): ArrivedFinding[] {
  return all(
    db,
    `SELECT hit_id AS id, rule, place, iif(hit_id % ${CHUNK_SPAN} = 0, coalesce(replaces * ${CHUNK_SPAN}, hit_id), hit_id) AS firstId
     FROM hit_findings CROSS JOIN chunks ON chunks.id = hit_id / ${CHUNK_SPAN}
     WHERE serial > ? OR hit_id IN (SELECT value FROM json_each(?)) ORDER BY hit_id`,
    serial,
    JSON.stringify(alsoOf),
  );
}
