import { isPageRole, ROLES, roleOfAnswer } from '../../audience/roles.js';
import type { Step } from '../../audience/steps.js';
import type { PackedColumn } from '../../store/columns/columns.js';
import { gatherIds } from '../../store/columns/row-lists.js';
import { suspiciousLines } from '../../store/findings/findings.js';
import type { Database } from '../../store/sqlite/database.js';
import { lowerBound } from '../../text/typed-arrays.js';
import { DAY } from '../../time/calendar.js';
import type { DayChunk } from './day-chunks.js';
import { type Exchange, isScript, labelHash, type StepValues } from './step-values.js';

const COPIED = ['line', 'kind', 'client', 'path', 'query', 'referer', 'agent', 'detail'] as const;
const FIELDS = [...COPIED, 'time', 'label', 'pathHash', 'refererPath'] as const;

export const IS_PAGE = ROLES.map(isPageRole);

function copy(into: Int32Array, at: number, values: PackedColumn, rows: Int32Array): void {
  const [first, last] = [rows[0], rows[rows.length - 1]];
  if (last - first + 1 === rows.length) into.set(values.subarray(first, last + 1), at);
  else gatherIds(into.subarray(at), rows, values);
}

function copyTimes(into: Int32Array, at: number, times: PackedColumn, rows: Int32Array, plus: number): void {
  for (let i = 0; i < rows.length; i++) into[at + i] = times[rows[i]] + plus;
}

/** Only the queries of pages matter. */
function keepQueriesOfPages(queries: Int32Array, roles: Uint8Array): void {
  for (let i = 0; i < roles.length; i++) if (!IS_PAGE[roles[i]]) queries[i] = 0;
}

/** What looks like a page may be something else by its query, referer or answer. Drops the queries of no campaign. */
function refineRoles({ role, query, referer, kind, values, exchanges }: StepColumns): void {
  for (let i = 0; i < role.length; i++) {
    if (!IS_PAGE[role[i]]) continue;
    const asked = query[i] === 0 ? 'plain' : values.queryKind(query[i]);
    if (asked !== 'campaign') query[i] = 0;
    const seeming = asked === 'call' || asked === 'file' ? asked : isScript(referer[i]) ? 'call' : ROLES[role[i]];
    const real = roleOfAnswer(seeming, exchanges[kind[i]].status);
    if (real !== ROLES[role[i]]) role[i] = ROLES.indexOf(real);
  }
}

/**
 * Some of a day's requests, by `Step.index`. Times count from the start of the day, and roles are places in `ROLES`.
 * Referers are given by their places, and only the queries that may name a campaign are kept.
 */
export type StepColumns = Readonly<Record<(typeof FIELDS)[number], Int32Array>> & {
  readonly role: Uint8Array;
  readonly suspicious: Uint8Array;
  readonly values: StepValues;
  /** By `kind`. */
  readonly exchanges: readonly Exchange[];
  /** Where each chunk's requests lie. */
  readonly chunks: { readonly id: number; readonly start: number; readonly end: number }[];
};

function addChunk(db: Database, own: StepColumns, day: number, { label, columns, rows }: DayChunk): void {
  const { id, min_time } = columns.chunk;
  const start = own.chunks.at(-1)?.end ?? 0;
  const end = start + rows.length;
  for (const name of COPIED) copy(own[name], start, columns.get(name), rows);
  copyTimes(own.time, start, columns.get('time'), rows, min_time - day * DAY);
  own.label.fill(labelHash(label), start, end);
  const lines = own.line.subarray(start, end);
  for (const line of suspiciousLines(db, id, lines[0], lines[lines.length - 1])) {
    const at = lowerBound(line, lines);
    if (lines[at] === line) own.suspicious[start + at] = 1;
  }
  own.chunks.push({ id, start, end });
}

/** `size` is the number of rows in `chunks`. Values are looked up a column at a time, which is several times faster. */
export function stepColumns(
  db: Database,
  values: StepValues,
  day: number,
  chunks: Iterable<DayChunk>,
  size: number,
): StepColumns {
  const own = Object.fromEntries([
    ...FIELDS.map((name) => [name, new Int32Array(size)]),
    ...['role', 'suspicious'].map((name) => [name, new Uint8Array(size)]),
    ...Object.entries({ values, exchanges: values.exchanges, chunks: [] }),
  ]) as StepColumns;
  for (const chunk of chunks) if (chunk.rows.length > 0) addChunk(db, own, day, chunk);
  values.learnKinds(own.kind);
  values.learnAgents(own.agent);
  values.lookUpPaths(own.path, own.pathHash, own.role);
  values.lookUpReferers(own.referer, own.refererPath);
  keepQueriesOfPages(own.query, own.role);
  values.learnQueries(own.query);
  refineRoles(own);
  return own;
}

/** False for the time of a request in the day's margins. */
export function isWithinDay(time: number): boolean {
  return time >= 0 && time < DAY;
}

export function stepAt(columns: StepColumns, index: number): Step {
  const { method, status, isHttp1, site } = columns.exchanges[columns.kind[index]];
  const time = columns.time[index];
  return {
    index,
    time,
    isToday: isWithinDay(time),
    site: site || columns.label[index],
    hasHost: site !== 0,
    label: columns.label[index],
    role: ROLES[columns.role[index]],
    pathId: columns.path[index],
    path: columns.pathHash[index],
    campaignId: columns.query[index],
    detailId: columns.detail[index],
    method,
    status,
    isHttp1,
    referer: columns.values.refererAt(columns.referer[index]),
    refererPath: columns.refererPath[index],
    isSuspicious: columns.suspicious[index] === 1,
  };
}
