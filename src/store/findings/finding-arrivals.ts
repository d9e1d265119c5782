import { CHUNK_SPAN } from '../columns/batch.js';
import { all, column, type Database } from '../sqlite/database.js';

/* For readers that follow findings. A request can gain one long after it arrived, so they go by the writer's serial. */

export interface ArrivedFinding {
  readonly id: number;
  readonly rule: string;
  readonly place: string;
  /** The id that its line had when it was first stored, unfinished. Nearly always `id`. */
  readonly firstId: number;
}

/** The ids of the lines that a follower has seen only the start of. */
export function unfinishedLines(db: Database): number[] {
  return column(db, `SELECT id * ${CHUNK_SPAN} FROM chunks WHERE growing AND provisional`);
}

/** The findings written after a serial, and all those of some further requests, in the order of their lines. */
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
