import type { ClickHouseEngine } from '../../engines/clickhouse/engine.js';
import { refuseOnClickHouse } from '../../engines/clickhouse/refusal.js';
import { withAbsentAgents } from '../../query/absent-agents.js';
import { readsAudience } from '../../query/audience.js';
import type { Expression } from '../../query/expression.js';
import { asksAboutDurations, type Filters, listed, selectionOf, selectsStreams } from '../../query/filters.js';
import { expressionsOf, type Listing, preparing, type Question } from '../../query/question.js';
import { flawsAmong, rulesReadBy } from '../../query/rule-conditions.js';
import { lacksDurations, NO_DURATIONS, type Scope } from '../../reports/scope.js';
import { localTimeOver } from '../../reports/strays.js';
import { type StoredReview, storedReview } from '../../store/findings/reviews.js';
import { type PrunedSpan, prunedSpans } from '../../store/history/pruned-spans.js';
import { type Database, explainDatabaseError } from '../../store/sqlite/database.js';
import { extraMayHold } from '../../store/values/extra-search.js';
import { memoize } from '../../text/memoize.js';
import { Zone } from '../../time/zone.js';
import { caveatOf } from '../../triage/flaws/flaws.js';
import { routePatterns } from '../../url/route.js';
import { notingObstacles } from './audience-notes.js';
import { conditionsOf } from './filter-options.js';
import { databasePath, type Settings, waitingOf } from './settings.js';

/* Every reading operation works on one snapshot, so that its answer adds up even while an import runs. */

export interface Snapshot extends Scope {
  /** The connection, unless the requests are in ClickHouse. */
  readonly db: Database | undefined;
  /** The server, if they are. */
  readonly server?: ClickHouseEngine;
}

function readsJudgements(expressions: readonly Expression[]): boolean {
  return rulesReadBy(expressions) !== undefined || readsAudience(expressions);
}

/** Logs that were not judged would seem to have no findings and no people. */
async function refuseJudgements<Asked extends Question | Listing>(asked: Asked): Promise<Asked> {
  if (asked.findings || readsJudgements([...expressionsOf(asked), ...asked.selection.conditions]))
    throw new Error('An operation asked about findings or people without declaring it');
  return asked;
}

/** Loads only the engine that is used. */
async function openEngine(
  settings: Settings,
  skipsJudging: boolean,
): Promise<Pick<Snapshot, 'engine' | 'db' | 'server' | 'geoip'>> {
  const { clickhouse, from, geoip = [] } = settings;
  if (clickhouse) {
    if (geoip.length > 0) throw refuseOnClickHouse('--geoip');
    const { ClickHouseEngine } = await import('../../engines/clickhouse/engine.js');
    const server = new ClickHouseEngine(clickhouse);
    return { engine: withAbsentAgents(server), db: undefined, server };
  }
  const source = from
    ? async (): Promise<Database> => (await import('./from-logs.js')).importFrom(from, settings, skipsJudging)
    : databasePath(settings);
  const { SqliteEngine } = await import('../../engines/sqlite/engine.js');
  const engine = await SqliteEngine.open(source, { geoip, ...waitingOf(settings) });
  const guarded = from && skipsJudging ? preparing(engine, refuseJudgements) : engine;
  return { engine: withAbsentAgents(guarded), db: engine.db, geoip: engine.geoip };
}

function noteCaveats({ rule }: Filters, note: Snapshot['note']): void {
  for (const flaw of flawsAmong(listed('rule', rule))) {
    const caveat = caveatOf(flaw);
    if (caveat) note(`${flaw.id}: ${caveat}`);
  }
}

async function openSnapshot(
  settings: Settings,
  filters: Filters = {},
  alsoReads: readonly Expression[] = [],
  readsNothingElse = false,
): Promise<Snapshot> {
  const zone = new Zone(settings.timezone);
  const reads = [...conditionsOf(settings, filters), ...alsoReads];
  const ruleIds = rulesReadBy(reads);
  // The rules take too long to load for every `top`.
  const findings = readsJudgements(reads) ? await import('./current-findings.js') : undefined;
  await findings?.renewIfDue(settings, {}, { onlyIfStale: !readsAudience(reads) });
  const { engine, db, server, geoip } = await openEngine(settings, readsNothingElse && !findings);
  try {
    const context = {
      local: await localTimeOver(engine, zone),
      routes: routePatterns(settings.routes),
      timesStreams: selectsStreams(filters),
      extraMayHold: db && memoize(1, (text: string) => extraMayHold(db, text)),
    };
    const note = settings.onNote ?? ((): void => {});
    if (asksAboutDurations(filters) && (await lacksDurations(engine))) note(NO_DURATIONS);
    noteCaveats(filters, note);
    const selection = selectionOf(filters, context);
    const snapshot: Snapshot = {
      ...(db ? notingObstacles(engine, selection, note) : { engine }),
      db,
      server,
      geoip,
      zone,
      ...context,
      selection,
      note,
      holder: settings.from ? 'logs' : 'database',
      prunedSpans: db && ((): PrunedSpan[] => prunedSpans(db)),
      reviewOf: db && ((id): StoredReview | undefined => storedReview(db, id)),
    };
    if (ruleIds) await findings?.requireRules(snapshot, settings, ruleIds);
    return snapshot;
  } catch (error) {
    await engine.close();
    throw error;
  }
}

/** The engine explains its own errors, but some operations read the store beside it. */
function explained(error: unknown, { db }: Snapshot): unknown {
  return db ? explainDatabaseError(error, db.name) : error;
}

/**
 * Holds a snapshot open for as long as `read` takes. If the filters or `alsoReads` ask about findings, those are
 * current, or it throws. With `readsNothingElse`, the logs of `from` are judged only if those need it.
 */
export async function withSnapshot<Result>(
  settings: Settings,
  filters: Filters | undefined,
  read: (snapshot: Snapshot) => Promise<Result>,
  alsoReads?: readonly Expression[],
  { readsNothingElse = false } = {},
): Promise<Result> {
  const snapshot = await openSnapshot(settings, filters, alsoReads, readsNothingElse);
  try {
    return await read(snapshot);
  } catch (error) {
    throw explained(error, snapshot);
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
  } catch (error) {
    throw explained(error, snapshot);
  } finally {
    await snapshot.engine.close();
  }
}
