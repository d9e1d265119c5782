import { replaceLineHashes } from '../chunks/lost-hashes.js';
import { soundHashes } from '../columns/column-checks.js';
import { rebuildColumns, saveLineHashes } from '../columns/columns.js';
import type { WriteSession } from '../sessions/session.js';
import { all, column, type Database, run } from '../sqlite/database.js';
import { dropSetting } from '../sqlite/settings.js';
import { DERIVED_TABLES } from './integrity.js';
import type { Diagnosis } from './verify.js';

/**
 * Gives a table new, empty pages. DROP TABLE would walk the damaged ones, so they are only struck from the schema,
 * and VACUUM later leaves them behind.
 */
function recreate(db: Database, table: string): void {
  const sql = "SELECT sql FROM sqlite_schema WHERE tbl_name = ? AND sql IS NOT NULL ORDER BY type <> 'table'";
  const definitions = column<string>(db, sql, table);
  db.unsafeMode(true);
  try {
    db.pragma('writable_schema = ON');
    db.prepare('DELETE FROM sqlite_schema WHERE tbl_name = ?').run(table);
  } finally {
    db.pragma('writable_schema = RESET');
    db.unsafeMode(false);
  }
  for (const definition of definitions) db.exec(definition);
}

/** Makes a table and its indexes anew, with the same rows. */
function reindex(db: Database, table: string): void {
  const name = `"${table.replaceAll('"', '""')}"`;
  db.exec(`CREATE TEMP TABLE rescued AS SELECT * FROM ${name} NOT INDEXED`);
  recreate(db, table);
  db.exec(`INSERT INTO ${name} SELECT * FROM rescued; DROP TABLE rescued`);
}

/** Reading damaged pages inside a transaction would make SQLite refuse to write, so this comes before it. */
function rescueHashes(db: Database, chunks: readonly number[]): void {
  db.exec('CREATE TEMP TABLE rescued_hashes (chunk_id INTEGER PRIMARY KEY, data BLOB)');
  for (const id of chunks) {
    const hashes = soundHashes(db, id);
    if (hashes) run(db, 'INSERT INTO rescued_hashes VALUES (?, ?)', id, Buffer.from(hashes.data));
  }
}

function restoreHashes(db: Database, chunks: readonly number[]): void {
  for (const id of chunks) {
    for (const { data } of all<{ data: Buffer }>(db, 'SELECT data FROM rescued_hashes WHERE chunk_id = ?', id))
      saveLineHashes(db, id, new Uint32Array(new Uint8Array(data).buffer));
  }
  db.exec('DROP TABLE rescued_hashes');
}

/**
 * Mends what a diagnosis found, all of which must be repairable, and commits. It leaves the findings marked as stale.
 * Line hashes come from the logs themselves, so damaged ones can only be marked as lost.
 */
export function repair(session: WriteSession, { tables, badColumns, badHashes }: Diagnosis): void {
  const { db } = session;
  const chunks = column<number>(db, 'SELECT id FROM chunks NOT INDEXED');
  const replacesArrays = tables.includes('chunk_arrays');
  // With no table damaged, the list of free pages may be, and must not be drawn from.
  if (tables.length === 0) db.exec('VACUUM');
  if (replacesArrays) rescueHashes(db, chunks);
  db.exec('BEGIN IMMEDIATE');
  for (const table of tables) (DERIVED_TABLES.includes(table) ? recreate : reindex)(db, table);
  if (replacesArrays) restoreHashes(db, chunks);
  for (const id of replacesArrays ? chunks : badColumns) rebuildColumns(db, id);
  for (const id of badHashes) replaceLineHashes(db, id, new Uint32Array(0));
  db.exec(`DELETE FROM hit_findings WHERE hit_id NOT IN (SELECT id FROM hits);
    DELETE FROM unshown_findings WHERE (hit_id, rule, place) NOT IN (SELECT hit_id, rule, place FROM hit_findings)`);
  db.exec('DELETE FROM value_index');
  dropSetting(db, 'rules');
  session.commit();
  if (tables.length > 0) db.exec('VACUUM');
}
