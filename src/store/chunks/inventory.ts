import { all, type Database, fileBytes } from '../sqlite/database.js';
import { databaseBytes } from '../sqlite/files.js';

/* What a database holds besides its requests. */

/** In bytes, with the write-ahead log. */
export function databaseSize(db: Database): number {
  if (db.memory) return fileBytes(db);
  return databaseBytes(db.name);
}

export function rejectedByReason(db: Database): { reason: string; lines: number }[] {
  return all(
    db,
    'SELECT reason, count(*) AS lines FROM rejects JOIN reasons n ON n.id = reason_id WHERE retried_by IS NULL GROUP BY 1 ORDER BY 2 DESC, 1',
  );
}

export function formatsByFile(db: Database): Map<string, string> {
  const sql = "SELECT file, group_concat(DISTINCT format) AS format FROM inputs WHERE format <> '' GROUP BY file";
  return new Map(all<{ file: string; format: string }>(db, sql).map(({ file, format }) => [file, format]));
}

export type RunRecord = {
  readonly run: number;
  readonly started_ms: number;
  readonly label: string | null;
  readonly state: string;
  readonly new: number;
  readonly known: number;
  readonly rejected: number;
};

/** Newest first. */
export function importRuns(db: Database): RunRecord[] {
  return all(
    db,
    "SELECT id AS run, started_ms, nullif(label, '') AS label, state, added AS new, known, rejected FROM runs ORDER BY id DESC",
  );
}
