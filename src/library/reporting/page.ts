import { renderPage } from '../../html/page.js';
import { checked, count, type Given, text } from '../../options.js';
import { dashboard } from '../../reports/page/dashboard.js';
import { noteEmptyAnswer } from '../../reports/scope.js';
import { FINDING_FILTERS } from '../../reports/triage/finding-filters.js';
import { rejectedByReason } from '../../store/chunks/inventory.js';
import { groupDigits } from '../../text/numbers.js';
import { findingsState, renewIfDue } from '../source/current-findings.js';
import { FILTERED } from '../source/filter-options.js';
import type { Settings } from '../source/settings.js';
import { withSnapshot } from '../source/snapshot.js';
import { commonArguments } from './page-arguments.js';

const PAGE = {
  /** Rows in each list. By default 100; 0 for as many as fit. */
  limit: count,
  suppress: FINDING_FILTERS.suppress,
  /** The path of a config file that the rows' commands should name, because it holds the `routes`. */
  config: text,
  ...FILTERED,
};

export type PageOptions = Given<typeof PAGE>;

/** More rows than this would not fit the page's size anyway. */
const MOST_ROWS = 6000;

export async function makePage(settings: Settings, given?: PageOptions): Promise<string> {
  const { filters = {}, limit = 100, suppress = [], config } = checked(PAGE, given);
  await renewIfDue(settings, filters);
  return withSnapshot(settings, filters, async (snapshot) => {
    const { rules, staleReason } = await findingsState(snapshot, settings);
    const model = await dashboard(snapshot, {
      limit: Math.min(MOST_ROWS, limit || MOST_ROWS),
      hasGeoip: Boolean(settings.geoip?.length),
      rules: staleReason ? undefined : rules,
      suppress,
    });
    if (model.overview.totals.requests === 0) await noteEmptyAnswer(snapshot);
    const { page, mostRows } = renderPage(model, {
      zoneName: snapshot.zone.name,
      filters,
      commonArguments: commonArguments(settings, snapshot.selection, config),
      rejected: snapshot.db && rejectedByReason(snapshot.db),
      triageProblem: staleReason,
    });
    if (model.panels.some(({ total }) => Math.min(total, limit) > mostRows))
      snapshot.note(
        `To keep the page under 1 MB, its lists stop at ${groupDigits(mostRows)} rows. "logsieve top" has no such limit.`,
      );
    return page;
  });
}
