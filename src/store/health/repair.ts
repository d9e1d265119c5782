import { updateReading } from '../chunks/chunks.js';
import { replaceLineHashes } from '../chunks/line-arrays.js';
import { type ArrayName, dropArrays, LINE_ARRAYS, saveArray } from '../columns/chunk-arrays.js';
import { intactLineArrays } from '../columns/column-checks.js';
import { rebuildColumns } from '../columns/columns.js';
import type { WriteSession } from '../sessions/session.js';
import { all, column, type Database, run } from '../sqlite/database.js';
import { dropSetting } from '../sqlite/settings.js';
import { DERIVED_TABLES } from './integrity.js';
import type { Diagnosis } from './verify.js';

/**
 * Replaces a table with an empty one. DROP TABLE would read the damaged pages, so the table is only deleted from the
 * schema. The VACUUM that follows discards those pages.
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

/**
 * Copies the undamaged line arrays aside. This must run before the transaction, because SQLite refuses to write in a
 * transaction that has read a damaged page.
 */
function rescueLineArrays(db: Database, chunks: readonly number[]): void {
  db.exec('CREATE TEMP TABLE rescued_arrays (chunk_id INTEGER, name TEXT, data BLOB, UNIQUE (chunk_id, name))');
  for (const id of chunks) {
    for (const [name, data] of intactLineArrays(db, id).arrays)
      run(db, 'INSERT INTO rescued_arrays VALUES (?, ?, ?)', id, name, Buffer.from(data));
  }
}

function restoreLineArrays(db: Database, chunks: readonly number[]): void {
  for (const id of chunks) {
    const rescued = all<{ name: ArrayName; data: Buffer }>(db, 'SELECT * FROM rescued_arrays WHERE chunk_id = ?', id);
    const lacks = (name: ArrayName): boolean => rescued.every((array) => array.name !== name);
    dropArrays(db, id, LINE_ARRAYS);
    for (const { name, data } of rescued) saveArray(db, id, name, data);
    if (lacks('hashes')) replaceLineHashes(db, id, new Uint32Array(0));
    if (lacks('hashes') || lacks('fingerprints')) updateReading(db, id, { digest: Buffer.alloc(0) });
    if (lacks('sources')) run(db, 'UPDATE chunks SET repeats = 0, copies = 0 WHERE id = ?', id);
  }
  db.exec('DROP TABLE rescued_arrays');
}

/**
 * Repairs what a diagnosis found, and commits. Every problem must be repairable. The findings are left marked as stale.
 * Damaged line hashes are only marked as lost, because computing them takes the original logs.
 */
export function repair(session: WriteSession, { tables, badColumns, badHashes }: Diagnosis): void {
  const { db } = session;
  const chunks = column<number>(db, 'SELECT id FROM chunks NOT INDEXED');
  const replacesArrays = tables.includes('chunk_arrays');
  // If no table is damaged, the list of free pages may be. VACUUM rebuilds that list before anything is written.
  if (tables.length === 0) db.exec('VACUUM');
  const renewed = replacesArrays ? chunks : badHashes;
  rescueLineArrays(db, renewed);
  db.exec('BEGIN IMMEDIATE');
  for (const table of tables) (DERIVED_TABLES.includes(table) ? recreate : reindex)(db, table);
  restoreLineArrays(db, renewed);
  for (const id of replacesArrays ? chunks : badColumns) rebuildColumns(db, id);
  db.exec(`DELETE FROM hit_findings WHERE hit_id NOT IN (SELECT id FROM hits);
    DELETE FROM unshown_findings WHERE (hit_id, rule, place) NOT IN (SELECT hit_id, rule, place FROM hit_findings)`);
  db.exec('DELETE FROM value_index');
  dropSetting(db, 'rules');
  session.commit();
  if (tables.length > 0) db.exec('VACUUM');
}
