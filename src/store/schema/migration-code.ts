import type { Database } from '../sqlite/database.js';
import { saveSetting, setting } from '../sqlite/settings.js';

/** Format 1 kept only a fingerprint of its rules: the version, then what matters of each of the user's own. */
function keepCustomRules(db: Database): void {
  const [, ...custom]: [string, ...string[][]] = JSON.parse(setting(db, 'rules') ?? '[""]');
  const rules = custom.map(([id, severity, fields, pattern]) => ({ id, severity, fields, pattern }));
  saveSetting(db, 'custom-rules', JSON.stringify(rules));
}

/**
 * What a migration does besides its SQL, by the name of its file. It runs after the SQL, in the same transaction, and
 * sees the tables as they are at that point: so it must not call code that needs a later migration.
 */
export const MIGRATION_CODE: Readonly<Record<string, (db: Database) => void>> = {
  '002-unshown-findings.sql': keepCustomRules,
};
