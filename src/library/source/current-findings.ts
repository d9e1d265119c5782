import { findingsFreshness, renewFindings, rulesFor } from '../../analysis/freshness.js';
import type { ClickHouseEngine } from '../../engines/clickhouse/engine.js';
import { LogsieveError } from '../../errors.js';
import type { Filters } from '../../query/filters.js';
import { closeReader, openReader } from '../../store/sessions/reader.js';
import { writing } from '../../store/sessions/session.js';
import { mayWrite } from '../../store/sqlite/files.js';
import { LockTimeout } from '../../store/sqlite/waiting.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { ruleSet } from '../../triage/rule-set.js';
import { databasePath, type LogsieveOptions, waitingOf } from './settings.js';
import { checkFilters, type Snapshot } from './snapshot.js';

/*
 * Every operation that shows findings goes the same way. They are renewed first, if this user may write. If they are
 * stale all the same, an operation that is all about findings refuses, and any other leaves them out and says why.
 */

const STALE =
  'The stored findings come from other rules. Run "logsieve triage" once, with the same config file, as a user who may write to the database.';
const BEHIND = 'An import is running or was cut short, so findings about scanning and logins may be incomplete.';

export async function renewIfDue(settings: LogsieveOptions, filters?: Filters): Promise<void> {
  checkFilters(settings, filters);
  ruleSet(settings.rules);
  if (settings.clickhouse || settings.from || settings.renewFindings === false) return;
  const { onNote } = settings;
  const path = databasePath(settings);
  if (!mayWrite(path)) return;
  const db = await openReader(path, waitingOf(settings));
  const freshness = findingsFreshness(db, rulesFor(db, settings.rules));
  closeReader(db);
  if (freshness === 'current') return;
  if (freshness === 'stale') onNote?.('The rules have changed; judging the stored requests again.');
  // A running import judges its own requests when it ends, so there is no need to wait for it.
  const waiting = freshness === 'stale' ? waitingOf(settings) : { waitMs: 0 };
  try {
    await writing(path, waiting, (session) => renewFindings(session, rulesFor(session.db, settings.rules)));
  } catch (error) {
    if (freshness === 'stale' || !(error instanceof LockTimeout)) throw error;
  }
}

export interface Judged {
  readonly rules: RuleSet;
  /** Why the snapshot's findings are not those of these rules, if they are not. */
  readonly stale: string | undefined;
}

export async function findingsOf({ db, engine, note }: Snapshot, settings: LogsieveOptions): Promise<Judged> {
  if (!db) {
    const rules = ruleSet(settings.rules);
    return { rules, stale: await (engine as ClickHouseEngine).staleFindings(rules.fingerprint) };
  }
  const rules = rulesFor(db, settings.rules);
  const freshness = findingsFreshness(db, rules);
  if (freshness === 'behind') note(BEHIND);
  return { rules, stale: freshness === 'stale' && (await engine.storedRange()) ? STALE : undefined };
}

/** The rules behind the snapshot's findings. Stale findings are refused, or if they are accepted, noted. */
export async function currentRules(
  snapshot: Snapshot,
  settings: LogsieveOptions,
  acceptStale = false,
): Promise<RuleSet> {
  const { rules, stale } = await findingsOf(snapshot, settings);
  if (stale && !acceptStale) throw new LogsieveError(stale);
  if (stale) snapshot.note(`Warning: ${stale}`);
  return rules;
}
