import { checked, type Given, listOf } from '../../options.js';
import { statusCondition } from '../../query/conditions.js';
import type { Row } from '../../query/question.js';
import { answeringOnce } from '../../reports/answer-once.js';
import { type AudienceOverview, type AudienceTotals, audienceOverview } from '../../reports/audience/overview.js';
import { findIncidents } from '../../reports/incidents/incidents.js';
import { type Verdict, verdictOf } from '../../reports/incidents/verdict.js';
import { measureName } from '../../reports/option-names.js';
import { notePrunedTime } from '../../reports/pruned-time.js';
import { noteEmptyAnswer, type Scope, within } from '../../reports/scope.js';
import { botShares, ifAnswerable, slowestRoutes } from '../../reports/traffic/highlights.js';
import { measureTotals } from '../../reports/traffic/measure-totals.js';
import {
  OVERVIEW,
  type Overview,
  type OverviewOptions,
  overview,
  type Totals,
} from '../../reports/traffic/overview.js';
import { top } from '../../reports/traffic/top.js';
import { type TopPlaces, topPlaces } from '../../reports/traffic/top-places.js';
import { FINDING_FILTERS, type FindingFilters } from '../../reports/triage/finding-filters.js';
import { type TriageTotals, triageTotals } from '../../reports/triage/totals.js';
import { findingsState, renewIfDue } from '../source/current-findings.js';
import { FILTERED, type Filtered } from '../source/filter-options.js';
import type { Settings } from '../source/settings.js';
import { type Snapshot, withSnapshot } from '../source/snapshot.js';

const REPORT = {
  ...OVERVIEW,
  /** Measures to add to the totals, such as `p95`. */
  measures: listOf(measureName),
  suppress: FINDING_FILTERS.suppress,
  ...FILTERED,
};

export type ReportOptions = Given<typeof REPORT>;

export interface Report extends Overview, Omit<AudienceOverview, 'totals'>, TopPlaces {
  readonly totals: Totals & AudienceTotals & { readonly server_errors: number } & Row;
  /** The paths that were answered 5xx, by status. */
  readonly server_errors: Row[];
  /** The suspicious requests. Null if the stored findings come from other rules. */
  readonly triage: TriageTotals | null;
  /** Whether any attack worked. Null in the same case. */
  readonly verdict: Verdict | null;
  readonly slowest_routes: Row[];
  readonly bot_kinds: Row[];
}

async function triageOf(
  snapshot: Snapshot,
  settings: Settings,
  { suppress }: FindingFilters,
): Promise<Pick<Report, 'triage' | 'verdict'>> {
  const { rules, staleReason } = await findingsState(snapshot, settings);
  if (staleReason) {
    snapshot.note(`Suspicious requests are not counted. ${staleReason}`);
    return { triage: null, verdict: null };
  }
  const incidents = await findIncidents(snapshot, rules, { suppress });
  return {
    triage: await triageTotals(snapshot, rules, { suppress }),
    verdict: await verdictOf(snapshot, rules, { suppress }, incidents),
  };
}

async function overviewOrNote(scope: Scope, options: OverviewOptions): Promise<Overview> {
  notePrunedTime(scope);
  const found = await overview(scope, options);
  if (found.totals.requests === 0) await noteEmptyAnswer(scope);
  return found;
}

export function makeOverview(settings: Settings, given?: OverviewOptions & Filtered): Promise<Overview> {
  const options = checked({ ...OVERVIEW, ...FILTERED }, given);
  return withSnapshot(settings, options.filters, (scope) => overviewOrNote(scope, options));
}

export async function makeReport(settings: Settings, given?: ReportOptions): Promise<Report> {
  const options = checked(REPORT, given);
  await renewIfDue(settings, options.filters);
  return withSnapshot(settings, options.filters, async (snapshot) => {
    const scope = answeringOnce(snapshot);
    const { limit = 5, measures = [] } = options;
    const audience = await audienceOverview(scope, limit);
    const found = await overviewOrNote(scope, options);
    const { totals } = found;
    const failed = Number(found.status_classes.find((row) => row['status-class'] === '5xx')?.requests ?? 0);
    const failures = within(scope, statusCondition('5xx'));
    return {
      ...found,
      ...audience,
      totals: { ...totals, server_errors: failed, ...audience.totals, ...(await measureTotals(scope, measures)) },
      server_errors: failed > 0 ? await top(failures, ['status', 'path'], { limit }, totals.requests) : [],
      ...(await triageOf(scope, settings, options)),
      slowest_routes: await ifAnswerable(scope, 'The slowest routes', slowestRoutes(scope, limit, totals.requests)),
      bot_kinds: await ifAnswerable(scope, 'The kinds of bot', botShares(scope, totals)),
      ...(await topPlaces(scope, { limit, measures: audience.totals.people === null ? [] : ['people'] })),
    };
  });
}
