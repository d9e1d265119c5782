import { ANSWERED_PLACE, CLIENT_PLACE, unusedRuleId } from '../../triage/rules/rule.js';
import { column, type Database, run } from '../sqlite/database.js';
import { saveSetting, setting } from '../sqlite/settings.js';

/* Releases 1.0 and 1.1 let a custom rule take an id that 1.1 gave to a built-in rule. Such rules are renamed here. */

const BUILT_IN_SINCE_1_1 = [
  'cms-probe',
  'app-probe',
  'device-probe',
  'config-probe',
  'web-shell',
  'user-enumeration',
  'probing',
  'scanner-agent',
  'login-guessing',
  'login-success',
  'exposed-file',
  'new-script',
];

function storedRules(db: Database): { readonly id: string }[] {
  return JSON.parse(setting(db, 'custom-rules') ?? '[]');
}

/** The new id of each custom rule that needs one, by its old id. */
function newIds(db: Database): Map<string, string> {
  const ids = storedRules(db).map(({ id }) => id);
  return new Map(ids.filter((id) => BUILT_IN_SINCE_1_1.includes(id)).map((id) => [id, unusedRuleId(id, ids)]));
}

/**
 * Gives `triage --new --rule NEW_ID` the mark that `--rule OLD_ID` has, so that it does not repeat old findings.
 * This must run before migration 008 hashes the readers, while each is still the JSON `[filters, severity, rule ids,
 * format]`.
 */
export function copyMarksOfRenamedRules(db: Database): void {
  const renamed = newIds(db);
  if (renamed.size === 0) return;
  for (const reader of column<string>(db, "SELECT substr(name, 6) FROM settings WHERE name GLOB 'seen:*'")) {
    const [filters, severity, ids, format]: [unknown, unknown, string[], unknown] = JSON.parse(reader);
    if (!ids.some((id) => renamed.has(id))) continue;
    const copy = JSON.stringify([filters, severity, ids.map((id) => renamed.get(id) ?? id), format]);
    saveSetting(db, `seen:${copy}`, setting(db, `seen:${reader}`) ?? 0);
    const sql =
      'INSERT OR IGNORE INTO unshown_findings SELECT hit_id, rule, place, ? FROM unshown_findings WHERE reader = ?';
    run(db, sql, copy, reader);
  }
}

/**
 * Findings keep their serials, so they do not become new, and `unshown_findings` follows by its foreign key. The stored
 * fingerprint still has the old ids. So all requests are judged again, and the next push sends them to ClickHouse
 * again.
 */
export function renameCustomRules(db: Database): void {
  const renamed = newIds(db);
  if (renamed.size === 0) return;
  const rules = storedRules(db).map((rule) => ({ ...rule, id: renamed.get(rule.id) ?? rule.id }));
  saveSetting(db, 'custom-rules', JSON.stringify(rules));
  // Release 1.1 still ran the built-in rule of the same id. Only its findings have the client as their place.
  const sql = 'UPDATE OR REPLACE hit_findings SET rule = ? WHERE rule = ? AND place NOT IN (?, ?)';
  for (const [oldId, newId] of renamed) run(db, sql, newId, oldId, CLIENT_PLACE, ANSWERED_PLACE + CLIENT_PLACE);
}
