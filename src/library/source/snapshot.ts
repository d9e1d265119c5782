import { types } from 'node:util';
import { refuseOnClickHouse } from '../../engines/clickhouse/refusal.js';
import { boolean, type Check, checked, type Shape, texts, wrongType } from '../../options.js';
import { asksAboutDurations, FILTER_NAMES, type Filters, SWITCH_NAMES, selectionOf } from '../../query/filters.js';
import { LocalTime } from '../../query/intervals.js';
import { lacksDurations, NO_DURATIONS, type Scope } from '../../reports/scope.js';
import { localTimeOver } from '../../reports/strays.js';
import { hasPrunedLines } from '../../store/chunks/gone-lines.js';
import type { Database } from '../../store/sqlite/database.js';
import { Zone } from '../../time/zone.js';
import { routePatterns } from '../../url/route.js';
import { databasePath, type LogsieveOptions, waitingOf } from './settings.js';

/* Every reading operation works on one snapshot, so that its answer adds up even while an import runs. */

export interface Filtered {
  readonly filters?: Filters;
}

/** Text as on the command line, a Date, or epoch milliseconds. */
export const moment: Check = (value, name) => {
  const time = typeof value === 'number' ? new Date(value) : value;
  if (typeof time === 'string' || (types.isDate(time) && !Number.isNaN(time.getTime()))) return time;
  throw wrongType(name, 'a time, as text or a valid Date', value);
};

const FILTER_SHAPE = Object.fromEntries([
  ['since', moment],
  ['until', moment],
  ...FILTER_NAMES.flatMap((name) => [name, `not-${name}`]).map((name) => [name, texts]),
  ...SWITCH_NAMES.map((name) => [name, boolean]),
]) as Shape<Filters>;

export function isFilterKey(key: string): boolean {
  return Object.hasOwn(FILTER_SHAPE, key);
}

export const FILTERED: Shape<Filtered> = { filters: (value) => checked(FILTER_SHAPE, value as Filters, 'filter') };

export interface Snapshot extends Scope {
  /** The connection, unless the requests are in ClickHouse. */
  readonly db: Database | undefined;
}

/** Loads only the engine that is used. */
async function openEngine(settings: LogsieveOptions): Promise<Pick<Snapshot, 'engine' | 'db'>> {
  const { clickhouse, from, geoip = [] } = settings;
  if (clickhouse) {
    if (geoip.length > 0) throw refuseOnClickHouse('--geoip');
    const { ClickHouseEngine } = await import('../../engines/clickhouse/engine.js');
    return { engine: new ClickHouseEngine(clickhouse), db: undefined };
  }
  const source = from
    ? async (): Promise<Database> => (await import('./from-logs.js')).importFrom(settings)
    : databasePath(settings);
  const { SqliteEngine } = await import('../../engines/sqlite/engine.js');
  const engine = await SqliteEngine.open(source, { geoip, ...waitingOf(settings) });
  return { engine, db: engine.db };
}

/** Throws for a filter that makes no sense, so that this is said before any work is done. */
export function checkFilters({ timezone, routes }: LogsieveOptions, filters: Filters = {}): Zone {
  const zone = new Zone(timezone);
  selectionOf(filters, { local: new LocalTime(zone), routes: routePatterns(routes) });
  return zone;
}

async function openSnapshot(settings: LogsieveOptions, filters: Filters = {}): Promise<Snapshot> {
  const zone = checkFilters(settings, filters);
  const { engine, db } = await openEngine(settings);
  try {
    const context = { local: await localTimeOver(engine, zone), routes: routePatterns(settings.routes) };
    const note = settings.onNote ?? ((): void => {});
    if (asksAboutDurations(filters) && (await lacksDurations(engine))) note(NO_DURATIONS);
    return {
      engine,
      db,
      zone,
      ...context,
      selection: selectionOf(filters, context),
      note,
      holder: settings.from ? 'logs' : 'database',
      wasPruned: db && ((): boolean => hasPrunedLines(db)),
    };
  } catch (error) {
    await engine.close();
    throw error;
  }
}

/** Holds a snapshot open for as long as `read` takes. */
export async function reading<Result>(
  settings: LogsieveOptions,
  filters: Filters | undefined,
  read: (snapshot: Snapshot) => Promise<Result>,
): Promise<Result> {
  const snapshot = await openSnapshot(settings, filters);
  try {
    return await read(snapshot);
  } finally {
    await snapshot.engine.close();
  }
}

/** The same for an answer that streams. The snapshot closes when the loop over it ends, however it ends. */
export async function* streaming<Item>(
  settings: LogsieveOptions,
  filters: Filters | undefined,
  read: (snapshot: Snapshot) => AsyncIterable<Item>,
): AsyncGenerator<Item> {
  const snapshot = await openSnapshot(settings, filters);
  try {
    yield* read(snapshot);
  } finally {
    await snapshot.engine.close();
  }
}
