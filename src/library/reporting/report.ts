import { checked, count, listOf, record, type Shape } from '../../options.js';
import type { Row } from '../../query/question.js';
import { noteStoredRange, type Scope } from '../../reports/scope.js';
import { botShares, ifAnswerable, slowestRoutes } from '../../reports/traffic/highlights.js';
import { type Overview, type OverviewOptions, overview } from '../../reports/traffic/overview.js';
import type { Suppression } from '../../reports/triage/finding-filters.js';
import { type TriageTotals, triageTotals } from '../../reports/triage/groups.js';
import { findingsOf, renewIfDue } from '../source/current-findings.js';
import type { LogsieveOptions } from '../source/settings.js';
import { FILTERED, type Filtered, reading, type Snapshot } from '../source/snapshot.js';

export interface ReportOptions extends OverviewOptions, Filtered {
  readonly suppress?: readonly Suppression[];
}

export interface Report extends Overview {
  /** The suspicious requests. Null if the stored findings come from other rules. */
  readonly triage: TriageTotals | null;
  readonly slowest_routes: Row[];
  readonly bot_kinds: Row[];
}

export const OVERVIEW: Shape<OverviewOptions & Filtered> = { limit: count, ...FILTERED };
const REPORT: Shape<ReportOptions> = { ...OVERVIEW, suppress: listOf(record) };

async function suspicious(
  snapshot: Snapshot,
  settings: LogsieveOptions,
  { suppress }: ReportOptions,
): Promise<TriageTotals | null> {
  const { rules, stale } = await findingsOf(snapshot, settings);
  if (stale) snapshot.note(`Suspicious requests are not counted. ${stale}`);
  return stale ? null : triageTotals(snapshot, rules, { suppress });
}

async function notedOverview(scope: Scope, options: OverviewOptions): Promise<Overview> {
  const found = await overview(scope, options);
  if (found.totals.requests === 0) await noteStoredRange(scope);
  return found;
}

export function makeOverview(settings: LogsieveOptions, given?: OverviewOptions & Filtered): Promise<Overview> {
  const options = checked(OVERVIEW, given);
  return reading(settings, options.filters, (scope) => notedOverview(scope, options));
}

export async function makeReport(settings: LogsieveOptions, given?: ReportOptions): Promise<Report> {
  const options = checked(REPORT, given);
  await renewIfDue(settings, options.filters);
  return reading(settings, options.filters, async (scope) => {
    const found = await notedOverview(scope, options);
    const { totals } = found;
    return {
      ...found,
      triage: await suspicious(scope, settings, options),
      slowest_routes: await ifAnswerable(
        scope,
        'The slowest routes',
        slowestRoutes(scope, options.limit ?? 5, totals.requests),
      ),
      bot_kinds: await ifAnswerable(scope, 'The kinds of bot', botShares(scope, totals)),
    };
  });
}
