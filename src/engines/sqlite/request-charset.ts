import { SERVER_DECODED } from '../../parse/value-rows.js';
import { type Database, scalar } from '../../store/sqlite/database.js';

/** The fallback charset that one request's target was decoded with, if it needed one. */
export function requestCharset(db: Database, id: number): string | undefined {
  const sql = `SELECT max(replace(p.reading, '${SERVER_DECODED}', ''), q.reading)
    FROM hits h JOIN paths p ON p.id = h.path_id JOIN queries q ON q.id = h.query_id WHERE h.id = ?`;
  return scalar<string | undefined>(db, sql, id) || undefined;
}
