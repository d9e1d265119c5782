import { allExtents } from '../store/chunks/chunks.js';
import { ColumnReader } from '../store/columns/columns.js';
import { DICTIONARY_NAMES, type DictionaryName } from '../store/columns/dictionaries.js';
import { CHUNK_SPAN, idRange } from '../store/columns/line-ids.js';
import { IS_SITE_FINDING, markAllUnjudged, replaceFindings, type StoredFinding } from '../store/findings/findings.js';
import type { WriteSession } from '../store/sessions/session.js';
import type { Database } from '../store/sqlite/database.js';
import type { ByteString } from '../text/bytes.js';
import { Judge, type Verdict } from '../triage/judge.js';
import type { RuleSet } from '../triage/rule-set.js';
import type { Field } from '../triage/rules/rule.js';
import { detailsWithoutTarget, judgeExtra, judgeKind } from './value-findings.js';

type Row = {
  id: number;
  extra: string;
  raw: ByteString;
  host: string | null;
};
type Source = readonly [sql: string, judge: (judge: Judge, row: Row) => readonly Verdict[]];

function field(table: string, name: Field): Source {
  return [`SELECT id, raw FROM ${table} WHERE id > 0`, (judge, { raw }) => judge.field(name, raw)];
}

/** Findings follow from shared values, so each value is judged once, not each request. */
const SOURCES: Partial<Record<DictionaryName, Source>> = {
  path: field('paths', 'path'),
  query: field('queries', 'query'),
  referer: field('referers', 'referer'),
  agent: field('agents', 'user-agent'),
  detail: ['SELECT id, extra FROM details WHERE extra IS NOT NULL', (judge, { extra }) => judgeExtra(judge, extra)],
  kind: ['SELECT id, host FROM kinds', judgeKind],
};

function judgeValues(db: Database, judge: Judge, [sql, judgeRow]: Source): Map<number, readonly Verdict[]> {
  const found = new Map<number, readonly Verdict[]>();
  for (const row of db.prepare<[], Row>(sql).iterate()) {
    const verdicts = judgeRow(judge, row);
    if (verdicts.length > 0) found.set(row.id, verdicts);
  }
  return found;
}

/** Judges every stored request again by the rules about single values, and marks all days as due for the site rules. */
export function rejudge(session: WriteSession, rules: RuleSet): void {
  const { db } = session;
  const judge = new Judge(rules);
  session.begin();
  const columns = DICTIONARY_NAMES.flatMap((name) => {
    const source = SOURCES[name];
    return source ? [{ name, reader: new ColumnReader(db, name), verdicts: judgeValues(db, judge, source) }] : [];
  }).filter(({ verdicts }) => verdicts.size > 0);
  const lineReader = new ColumnReader(db, 'line');
  const pathReader = new ColumnReader(db, 'path');
  for (const chunk of allExtents(db)) {
    const lines = lineReader.read(chunk);
    const findings: StoredFinding[] = [];
    for (const { name, reader, verdicts } of columns) {
      const ids =
        name === 'detail' ? detailsWithoutTarget(reader.read(chunk), pathReader.read(chunk)) : reader.read(chunk);
      for (let row = 0; row < chunk.requests; row++) {
        for (const { rule, place, severity } of verdicts.get(ids[row]) ?? [])
          findings.push([chunk.id * CHUNK_SPAN + lines[row], rule, place, severity]);
      }
    }
    replaceFindings(session, findings, `hit_id BETWEEN ? AND ? AND NOT ${IS_SITE_FINDING}`, ...idRange(chunk.id));
  }
  markAllUnjudged(db);
}
