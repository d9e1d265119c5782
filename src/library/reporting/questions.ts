import { refuseOnClickHouse } from '../../engines/clickhouse/refusal.js';
import { boolean, checked, choice, count, listOf, type Shape, text } from '../../options.js';
import { dimension } from '../../query/dimensions.js';
import { intervalNamed } from '../../query/intervals.js';
import { type MeasureName, measureNamed } from '../../query/measures.js';
import type { Row } from '../../query/question.js';
import { columnType } from '../../query/request-columns.js';
import { CHANGE_MEASURES } from '../../reports/changes/causes.js';
import { type Changes, type ChangesOptions, changes } from '../../reports/changes/changes.js';
import type { Status } from '../../reports/monitoring/status.js';
import { type RequestsOptions, requests, SORTS } from '../../reports/requests/request-list.js';
import { lacksDurations, NO_DURATIONS, noteStoredRange } from '../../reports/scope.js';
import { type TimelineOptions, timeline } from '../../reports/traffic/timeline.js';
import { type TopOptions, top } from '../../reports/traffic/top.js';
import type { Database } from '../../store/sqlite/database.js';
import type { LogsieveOptions } from '../source/settings.js';
import { FILTERED, type Filtered, reading, streaming } from '../source/snapshot.js';

/* The operations that count or list requests. */

export const measure = (value: unknown, name: string): MeasureName => measureNamed(text(value, name));

export function dimensionName(value: unknown, name: string): string {
  return dimension(text(value, name)).name;
}

export function columnName(value: unknown, name: string): string {
  columnType(text(value, name));
  return String(value);
}

export const TOP: Shape<TopOptions & Filtered> = {
  measures: listOf(measure),
  sort: measure,
  ascending: boolean,
  minRequests: count,
  limit: count,
  ...FILTERED,
};

export async function askTop(
  settings: LogsieveOptions,
  dimensions: string | readonly string[],
  given?: TopOptions & Filtered,
): Promise<Row[]> {
  const names = listOf(dimensionName)(dimensions, 'dimensions');
  const options = checked(TOP, given);
  return reading(settings, options.filters, async (scope) => {
    const rows = await top(scope, names, options);
    if (rows.length === 0) await noteStoredRange(scope);
    else if (options.sort && rows[0][options.sort] === null) scope.note(NO_DURATIONS);
    return rows;
  });
}

export const TIMELINE: Shape<TimelineOptions & Filtered> = {
  interval: (value, name) => intervalNamed(text(value, name)) && value,
  by: dimensionName,
  limit: count,
  measures: listOf(measure),
  ...FILTERED,
};

export async function askTimeline(settings: LogsieveOptions, given?: TimelineOptions & Filtered): Promise<Row[]> {
  const options = checked(TIMELINE, given);
  return reading(settings, options.filters, async (scope) => {
    const rows = await timeline(scope, options);
    if (rows.length === 0) await noteStoredRange(scope);
    return rows;
  });
}

export const CHANGES: Shape<ChangesOptions & Filtered> = {
  period: text,
  against: text,
  explain: boolean,
  measure: choice(CHANGE_MEASURES),
  by: listOf(dimensionName),
  limit: count,
  ...FILTERED,
};

export async function askChanges(
  settings: LogsieveOptions,
  given?: ChangesOptions & Filtered,
): Promise<Changes | undefined> {
  const options = checked(CHANGES, given);
  return reading(settings, options.filters, async (scope) => {
    const found = await changes(scope, options);
    if (!found?.rows.some(({ before, after }) => before + after > 0))
      await noteStoredRange(scope, 'No requests match in either period.');
    return found;
  });
}

export const REQUESTS: Shape<RequestsOptions & Filtered> = {
  columns: listOf(columnName),
  order: choice(['time', 'newest', 'stored']),
  sort: choice(Object.keys(SORTS)),
  ascending: boolean,
  limit: count,
  ...FILTERED,
};

export function askRequests(settings: LogsieveOptions, given?: RequestsOptions & Filtered): AsyncGenerator<Row> {
  const options = checked(REQUESTS, given);
  return streaming(settings, options.filters, async function* (scope) {
    if (options.sort === 'duration' && (await lacksDurations(scope.engine))) scope.note(NO_DURATIONS);
    let isEmpty = true;
    for await (const batch of requests(scope, options)) {
      isEmpty &&= batch.length === 0;
      for (const row of batch) yield row;
    }
    if (isEmpty) await noteStoredRange(scope);
  });
}

/** Of the database, even where the other operations read from ClickHouse. */
export async function askStatus(settings: LogsieveOptions, given?: Filtered): Promise<Status> {
  const { filters } = checked(FILTERED, given);
  if (settings.db === undefined && settings.clickhouse) throw refuseOnClickHouse('status');
  const { status } = await import('../../reports/monitoring/status.js');
  return reading({ ...settings, clickhouse: undefined }, filters, (snapshot) =>
    status(snapshot, snapshot.db as Database),
  );
}
