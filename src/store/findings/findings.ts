import { ANSWERED_PLACE, CLIENT_PLACE } from '../../triage/rules/rule.js';
import { markChanged } from '../chunks/chunks.js';
import { chunkOfLine } from '../chunks/line-arrays.js';
import type { ChunkExtent } from '../columns/columns.js';
import { CHUNK_SPAN, idRange } from '../columns/line-ids.js';
import type { WriteSession } from '../sessions/session.js';
import { all, column, type Database, prepared, run, scalar } from '../sqlite/database.js';

export type StoredFinding = readonly [hitId: number, rule: string, place: string, severity: number];

/** Selects the findings that the site rules write. All others follow from one value, and are written with it. */
export const IS_SITE_FINDING = `(place = '${CLIENT_PLACE}' OR place GLOB '${ANSWERED_PLACE}*' OR rule IN ('secret-file', 'open-proxy'))`;

export function addFinding({ db, serial }: WriteSession, finding: StoredFinding): void {
  run(db, 'INSERT OR REPLACE INTO hit_findings VALUES (?, ?, ?, ?, ?)', ...finding, serial);
}

/**
 * Makes the findings that `condition` selects equal to `wanted`. Those that stay keep their serial, so that
 * `triage --new` does not show them again.
 */
export function replaceFindings(
  session: WriteSession,
  wanted: readonly StoredFinding[],
  condition: string,
  ...parameters: unknown[]
): void {
  const { db } = session;
  const sql = `SELECT hit_id, rule, place, severity FROM hit_findings JOIN hits ON id = hit_id WHERE ${condition}`;
  const missing = new Map(wanted.map((finding) => [finding.join('\n'), finding]));
  const stored = prepared(db, sql)
    .raw()
    .all(...parameters) as StoredFinding[];
  const stale = stored.filter((finding) => !missing.delete(finding.join('\n')));
  for (const [hitId, rule, place] of stale)
    run(db, 'DELETE FROM hit_findings WHERE hit_id = ? AND rule = ? AND place = ?', hitId, rule, place);
  for (const finding of missing.values()) addFinding(session, finding);
  const changed = new Set([...stale, ...missing.values()].map(([hitId]) => chunkOfLine(hitId)));
  for (const chunkId of changed) markChanged(db, chunkId);
}

const UNJUDGED = 'FROM chunks WHERE NOT reviewed AND requests > 0';

/** Whether some requests have not been judged by the site rules. */
export function hasUnjudgedChunks(db: Database): boolean {
  return scalar(db, `SELECT EXISTS (SELECT 1 ${UNJUDGED})`) === 1;
}

export function unjudgedChunks(db: Database): (ChunkExtent & { readonly label: string })[] {
  return all(db, `SELECT id, requests, label, min_time, max_time ${UNJUDGED}`);
}

export function markAllJudged(db: Database): void {
  run(db, 'UPDATE chunks SET reviewed = 1 WHERE NOT reviewed AND requests > 0');
}

export interface ValueFinding {
  readonly rule: string;
  readonly place: string;
  readonly severity: number;
}

/** Returns a chunk's findings of `medium` or above from the rules about single values, by the index of their line. */
export function valueFindings(db: Database, chunkId: number): Map<number, ValueFinding[]> {
  const sql = `SELECT hit_id, rule, place, severity FROM hit_findings WHERE hit_id BETWEEN ? AND ? AND severity > 1 AND NOT ${IS_SITE_FINDING}`;
  const byLine = new Map<number, ValueFinding[]>();
  for (const { hit_id, rule, place, severity } of all<ValueFinding & { hit_id: number }>(
    db,
    sql,
    ...idRange(chunkId),
  )) {
    const finding = { rule, place, severity };
    if (!byLine.get(hit_id % CHUNK_SPAN)?.push(finding)) byLine.set(hit_id % CHUNK_SPAN, [finding]);
  }
  return byLine;
}

/** The indexes of a chunk's lines that have a finding from one of these rules, or by default from any. */
export function linesFoundBy(db: Database, chunkId: number, rules?: readonly string[]): Set<number> {
  const ofRules = rules ? ' AND rule IN (SELECT value FROM json_each(?))' : '';
  const sql = `SELECT hit_id % ${CHUNK_SPAN} FROM hit_findings WHERE hit_id BETWEEN ? AND ?${ofRules}`;
  return new Set(column<number>(db, sql, ...idRange(chunkId), ...(rules ? [JSON.stringify(rules)] : [])));
}

/** How many requests of a chunk have a finding of `medium` or above. */
export function countSuspicious(db: Database, chunkId: number): number {
  const sql = 'SELECT count(DISTINCT hit_id) FROM hit_findings WHERE hit_id BETWEEN ? AND ? AND severity > 1';
  return scalar(db, sql, ...idRange(chunkId));
}

/** Counts the given requests that have a finding of `medium` or above, except those that `exceptRun` stored. */
export function countSuspiciousAmong(db: Database, ids: readonly number[], exceptRun: number): number {
  const sql = `SELECT count(DISTINCT hit_id) FROM hit_findings CROSS JOIN chunks c ON c.id = hit_id >> 20
    CROSS JOIN inputs i ON i.id = c.input_id
    WHERE hit_id IN (SELECT value FROM json_each(?)) AND severity > 1 AND i.run_id <> ?`;
  return scalar(db, sql, JSON.stringify(ids), exceptRun);
}

/**
 * Call this after the rules have changed. Rows in ClickHouse name the rules that judged them, so the next push sends
 * all again.
 */
export function markAllUnjudged(db: Database): void {
  db.exec('UPDATE chunks SET reviewed = 0, revision = revision + 1; DELETE FROM site_days');
}

/** The indexes of a chunk's lines, from `first` to `last`, that have a finding of `medium` or above. */
export function suspiciousLines(db: Database, chunkId: number, first: number, last: number): Set<number> {
  const sql = `SELECT hit_id % ${CHUNK_SPAN} FROM hit_findings WHERE hit_id BETWEEN ? AND ? AND severity > 1`;
  return new Set(column<number>(db, sql, chunkId * CHUNK_SPAN + first, chunkId * CHUNK_SPAN + last));
}
