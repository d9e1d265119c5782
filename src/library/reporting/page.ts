import { renderPage } from '../../html/page.js';
import { checked, count, listOf, record, type Shape, text } from '../../options.js';
import { dashboard } from '../../reports/page/dashboard.js';
import { noteStoredRange } from '../../reports/scope.js';
import type { Suppression } from '../../reports/triage/finding-filters.js';
import { rejectedByReason } from '../../store/chunks/inventory.js';
import { groupDigits } from '../../text/numbers.js';
import { findingsOf, renewIfDue } from '../source/current-findings.js';
import type { LogsieveOptions } from '../source/settings.js';
import { FILTERED, type Filtered, reading } from '../source/snapshot.js';
import { commonArguments } from './page-arguments.js';

export interface PageOptions extends Filtered {
  /** Rows in each list. By default 100; 0 for as many as fit. */
  readonly limit?: number;
  readonly suppress?: readonly Suppression[];
  /** The path of a config file that the rows' commands should name, because it holds the `routes`. */
  readonly config?: string;
}

const PAGE: Shape<PageOptions> = { limit: count, suppress: listOf(record), config: text, ...FILTERED };

/** More rows than this would not fit the page's size anyway. */
const MOST_ROWS = 6000;

export async function makePage(settings: LogsieveOptions, given?: PageOptions): Promise<string> {
  const { filters = {}, limit = 100, suppress = [], config } = checked(PAGE, given);
  await renewIfDue(settings, filters);
  return reading(settings, filters, async (snapshot) => {
    const { rules, stale } = await findingsOf(snapshot, settings);
    const model = await dashboard(snapshot, {
      limit: Math.min(MOST_ROWS, limit || MOST_ROWS),
      hasGeoip: Boolean(settings.geoip?.length),
      rules: stale ? undefined : rules,
      suppress,
    });
    if (model.overview.totals.requests === 0) await noteStoredRange(snapshot);
    const { page, mostRows } = renderPage(model, {
      zoneName: snapshot.zone.name,
      filters,
      commonArguments: commonArguments(settings, snapshot.selection, config),
      rejected: snapshot.db && rejectedByReason(snapshot.db),
      triageProblem: stale,
    });
    if (model.panels.some(({ total }) => Math.min(total, limit) > mostRows))
      snapshot.note(
        `To keep the page under 1 MB, its lists stop at ${groupDigits(mostRows)} rows. "logsieve top" has no such limit.`,
      );
    return page;
  });
}
