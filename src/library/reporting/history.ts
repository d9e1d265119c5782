import { UsageError } from '../../errors.js';
import { CAVEATS, type KeptHistory, keptHistory, NOTHING_KEPT } from '../../history/kept-history.js';
import { LIST_NAMES } from '../../history/lists.js';
import { historyLists } from '../../history/top-lists.js';
import { historyTotals } from '../../history/totals.js';
import { type Checked, checked, choice, count, type Given } from '../../options.js';
import { type Filters, filterArguments, listed, selectionOf } from '../../query/filters.js';
import { sumsReadBy } from '../../query/measures.js';
import type { Row } from '../../query/question.js';
import { noteEmptyAnswer } from '../../reports/scope.js';
import { localTimeOver } from '../../reports/strays.js';
import { setting } from '../../store/sqlite/settings.js';
import { escapeGlob } from '../../text/glob.js';
import { Zone } from '../../time/zone.js';
import { FILTERED } from '../source/filter-options.js';
import type { Settings } from '../source/settings.js';
import { type Snapshot, withSnapshot } from '../source/snapshot.js';

const HISTORY = {
  /** By default `month`. */
  interval: choice('interval', ['day', 'month']),
  /** Gives this list for each month, in place of the totals. */
  top: choice('list', LIST_NAMES),
  /** Rows in each month's list. By default 10; 0 for all that are known. */
  limit: count,
  ...FILTERED,
};

export type HistoryOptions = Given<typeof HISTORY>;

const DEFAULT_LIMIT = 10;

/** Kept days cannot be cut anew, so their zone is that of the whole answer. */
async function inKeptZone(snapshot: Snapshot, filters: Filters): Promise<Snapshot> {
  const name = snapshot.db && setting(snapshot.db, 'history-zone');
  if (name === undefined || name === snapshot.zone.name) return snapshot;
  snapshot.note(`Days are those of the zone ${name}, which was in use when requests were first pruned.`);
  const zone = new Zone(name);
  const context = { ...snapshot, zone, local: await localTimeOver(snapshot.engine, zone) };
  return { ...context, selection: selectionOf(filters, context) };
}

/** A click on a host gives `where`, which says the same as `host`. */
function withHostsNamed(filters: Filters): Filters {
  const hosts = listed('where', filters.where).map((where) => /^host=(?!-$)(.+)/s.exec(where)?.[1]);
  if (hosts.length === 0 || hosts.includes(undefined) || listed('host', filters.host).length > 0) return filters;
  return { ...filters, where: undefined, host: hosts.map((host) => escapeGlob(String(host))) };
}

/** Whether the history can answer under these filters. */
export function hasHistory({ prunedSpans }: Snapshot, filters: Filters): boolean {
  return !prunedSpans?.().length || filterArguments({ ...withHostsNamed(filters), host: undefined }).length === 0;
}

function keptFor(snapshot: Snapshot, filters: Filters): KeptHistory | Promise<KeptHistory> {
  if (!snapshot.db || !snapshot.prunedSpans?.().length) return NOTHING_KEPT;
  const { host, ...others } = withHostsNamed(filters);
  const [option] = filterArguments(others);
  if (option)
    throw new UsageError(
      `Of pruned requests only the day and the host are kept, so history cannot use ${option}. "logsieve timeline" can, for the stored requests.`,
    );
  return keptHistory(snapshot.db, snapshot, listed('host', host));
}

export async function historyOf(asked: Snapshot, options: Checked<typeof HISTORY>): Promise<Row[]> {
  const { interval = 'month', top, limit = DEFAULT_LIMIT, filters = {} } = options;
  const snapshot = await inKeptZone(asked, filters);
  const { db, note, zone } = snapshot;
  const kept = await keptFor(snapshot, filters);
  if (!db && !top) note('People, visits and page views are not in ClickHouse. The local database has their history.');
  const rows = top
    ? await historyLists(snapshot, kept, top, limit || Infinity)
    : await historyTotals(snapshot, kept, interval, db !== undefined);
  for (const [name, meaning] of Object.entries(CAVEATS))
    if (rows.some((row) => row.caveat === name || row.caveat_year_before === name))
      note(`Where a row says ${name}, ${meaning}.`);
  const { since = -Infinity } = snapshot.selection;
  const lost = (snapshot.prunedSpans?.() ?? []).filter(({ record, last }) => record === 'missing' && last >= since);
  if (lost.length > 0) {
    const last = zone.iso(lost.reduce((latest, span) => Math.max(latest, span.last), -Infinity));
    note(
      `Some requests up to ${last} were pruned without their history. To count them, undo their runs and import the logs again.`,
    );
  }
  if (rows.length === 0 && kept.doubts.some(({ caveat }) => caveat === 'incomplete') && lost.length === 0)
    note('That host was not taken for a site, so its pruned requests count only among all hosts.');
  else if (rows.length === 0 && kept.days.length > 0) note('The history has nothing for that.');
  else if (rows.length === 0) await noteEmptyAnswer(snapshot);
  return rows;
}

export function readHistory(settings: Settings, given?: HistoryOptions): Promise<Row[]> {
  const options = checked(HISTORY, given);
  if (options.top && options.interval === 'day')
    throw new UsageError('Top lists are kept by month. Leave --interval out.');
  const reads = settings.clickhouse ? [] : sumsReadBy(['people']);
  return withSnapshot(settings, options.filters, (snapshot) => historyOf(snapshot, options), reads);
}
