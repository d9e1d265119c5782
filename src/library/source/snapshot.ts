import { refuseOnClickHouse } from '../../engines/clickhouse/refusal.js';
import { asksAboutDurations, type Filters, selectionOf } from '../../query/filters.js';
import { lacksDurations, NO_DURATIONS, type Scope } from '../../reports/scope.js';
import { localTimeOver } from '../../reports/strays.js';
import { hasPrunedLines } from '../../store/chunks/gone-lines.js';
import type { Database } from '../../store/sqlite/database.js';
import { routePatterns } from '../../url/route.js';
import { checkFilters } from './filter-options.js';
import { databasePath, type Settings, waitingOf } from './settings.js';

/* Every reading operation works on one snapshot, so that its answer adds up even while an import runs. */

export interface Snapshot extends Scope {
  /** The connection, unless the requests are in ClickHouse. */
  readonly db: Database | undefined;
}

/** Loads only the engine that is used. */
async function openEngine(settings: Settings): Promise<Pick<Snapshot, 'engine' | 'db'>> {
  const { clickhouse, from, geoip = [] } = settings;
  if (clickhouse) {
    if (geoip.length > 0) throw refuseOnClickHouse('--geoip');
    const { ClickHouseEngine } = await import('../../engines/clickhouse/engine.js');
    return { engine: new ClickHouseEngine(clickhouse), db: undefined };
  }
  const source = from
    ? async (): Promise<Database> => (await import('./from-logs.js')).importFrom(from, settings)
    : databasePath(settings);
  const { SqliteEngine } = await import('../../engines/sqlite/engine.js');
  const engine = await SqliteEngine.open(source, { geoip, ...waitingOf(settings) });
  return { engine, db: engine.db };
}

async function openSnapshot(settings: Settings, filters: Filters = {}): Promise<Snapshot> {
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
export async function withSnapshot<Result>(
  settings: Settings,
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

/** Holds a snapshot open for an answer that streams. It closes when the loop over it ends, however it ends. */
export async function* streamFromSnapshot<Item>(
  settings: Settings,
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
