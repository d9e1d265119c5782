import { saltedHash } from '../../text/salted-hash.js';
import { markChanged } from '../chunks/chunks.js';
import { goneLines } from '../chunks/gone-lines.js';
import { saveSources, UNDONE } from '../chunks/line-arrays.js';
import { rebuildColumns } from '../columns/columns.js';
import { all, column, type Database, scalar } from '../sqlite/database.js';
import { databaseSalt, saveSetting, setting } from '../sqlite/settings.js';
import { copyMarksOfRenamedRules, renameCustomRules } from './custom-rule-ids.js';

/** Release 1.0 stored custom rules only inside its fingerprint of the rules, as arrays after the version. */
function extractCustomRules(db: Database): void {
  const [, ...custom]: [string, ...string[][]] = JSON.parse(setting(db, 'rules') ?? '[""]');
  const rules = custom.map(([id, severity, fields, pattern]) => ({ id, severity, fields, pattern }));
  saveSetting(db, 'custom-rules', JSON.stringify(rules));
}

/**
 * The migration's SQL has put the number of undone lines in `repeats`. The undone lines are the last ones of their
 * chunk.
 */
function markUndoneLines(db: Database): void {
  const sql = 'SELECT id, lines, repeats FROM chunks WHERE repeats > 0';
  for (const { id, lines, repeats } of all<{ id: number; lines: number; repeats: number }>(db, sql)) {
    const sources = new Float64Array(lines).fill(UNDONE, lines - repeats);
    for (const [first, last] of goneLines(db, id)) sources.fill(0, first, last + 1);
    saveSources(db, id, sources);
  }
}

/** Releases 1.0 and 1.1 identified a reader of `triage --new` by its filters, which may name a person. */
function hashReaders(db: Database): void {
  const salt = databaseSalt(db);
  db.function('salted_hash', (reader: string) => saltedHash(salt, reader));
  db.exec(`UPDATE unshown_findings SET reader = salted_hash(reader);
    UPDATE settings SET name = 'seen:' || salted_hash(substr(name, 6)) WHERE name IN (SELECT name FROM settings WHERE name GLOB 'seen:*')`);
}

/**
 * Turns `::ffff:203.0.113.5` into `203.0.113.5`. If both were stored, their requests are merged under the plain form.
 */
function unmapClients(db: Database): void {
  db.exec(`CREATE TEMP TABLE mapped (id INTEGER PRIMARY KEY, plain_id INTEGER);
    INSERT INTO mapped SELECT m.id, p.id FROM clients m LEFT JOIN clients p ON p.address = substr(m.address, 8)
    WHERE m.address GLOB '::ffff:*.*'`);
  if (scalar(db, 'SELECT EXISTS (SELECT 1 FROM mapped)')) {
    const chunks = column<number>(db, 'SELECT DISTINCT id >> 20 FROM hits WHERE client_id IN (SELECT id FROM mapped)');
    db.exec(`UPDATE hits SET client_id = plain_id FROM mapped WHERE mapped.id = client_id AND plain_id IS NOT NULL;
      DELETE FROM clients WHERE id IN (SELECT id FROM mapped WHERE plain_id IS NOT NULL);
      UPDATE clients SET address = substr(address, 8) WHERE id IN (SELECT id FROM mapped);
      DELETE FROM value_index;
      UPDATE site_days SET due = 1`);
    for (const id of chunks) {
      rebuildColumns(db, id);
      markChanged(db, id);
    }
  }
  db.exec('DROP TABLE mapped');
}

/**
 * What a migration does besides its SQL, by the name of its file. It runs after the SQL, in the same transaction, and
 * sees the tables as they are at that point: so it must not call code that needs a later migration.
 */
export const MIGRATION_CODE: Readonly<Record<string, readonly ((db: Database) => void)[]>> = {
  '002-unshown-findings.sql': [extractCustomRules],
  '007-logs.sql': [markUndoneLines],
  '008-forgetting.sql': [copyMarksOfRenamedRules, hashReaders],
  '009-safe-defaults.sql': [unmapClients],
  '010-custom-rule-ids.sql': [renameCustomRules],
};
