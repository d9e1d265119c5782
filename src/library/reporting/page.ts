import { dateAt } from '../../history/period.js';
import { renderPage } from '../../html/page.js';
import { isStream } from '../../input/sources.js';
import { boolean, type Checked, checked, count, type Given, text } from '../../options.js';
import type { Filters } from '../../query/filters.js';
import { answeringOnce } from '../../reports/answer-once.js';
import { dashboard } from '../../reports/page/dashboard.js';
import type { History, PageData } from '../../reports/page/page-data.js';
import { publicPageData } from '../../reports/page/public.js';
import { notePrunedTime, prunedTimeNote, prunedUntil } from '../../reports/pruned-time.js';
import { noteEmptyAnswer, selectedRange } from '../../reports/scope.js';
import { FINDING_FILTERS } from '../../reports/triage/finding-filters.js';
import { rejectedByReason } from '../../store/chunks/inventory.js';
import { groupDigits } from '../../text/numbers.js';
import { findingsState, renewIfDue } from '../source/current-findings.js';
import { FILTERED } from '../source/filter-options.js';
import type { Settings } from '../source/settings.js';
import { type Snapshot, withSnapshot } from '../source/snapshot.js';
import { sourceArguments } from '../source/source-arguments.js';
import { hasHistory, historyOf } from './history.js';

export const PAGE = {
  /** Rows in each list. By default 100; 0 for as many as fit. */
  limit: count,
  /** Leaves out addresses, triage, commands and the paths of this machine, for a customer or a web root. */
  public: boolean,
  suppress: FINDING_FILTERS.suppress,
  /** The path of a config file that the rows' commands should name, because it holds the `routes`. */
  config: text,
  ...FILTERED,
};

export type PageOptions = Given<typeof PAGE>;

const DEFAULT_ROWS = 100;
/** More rows than this would not fit the page's size anyway. */
const MOST_ROWS = 6000;

/** A pipe cannot be read again. The config file is named only if it has a say in what the rows are. */
function pageSource(settings: Settings, config: string | undefined): string[] | undefined {
  const { from, routes } = settings;
  if (from?.paths.some(isStream)) return undefined;
  return sourceArguments(settings, routes?.length || from?.fallbacks?.length ? config : undefined);
}

function periodArguments({ selection }: Snapshot): string[] {
  return (['since', 'until'] as const).flatMap((name) => {
    const time = selection[name];
    return time === undefined ? [] : [`--${name}`, new Date(time).toISOString().replace('.000', '')];
  });
}

/** The months of the page's period, if it has several or reaches into pruned time. */
async function pageHistory(snapshot: Snapshot, filters: Filters): Promise<History | undefined> {
  const range = await selectedRange(snapshot);
  const months = new Set(range && [range.first, range.last].map((time) => dateAt(time, 'month', snapshot.zone)));
  if ((months.size < 2 && !prunedTimeNote(snapshot)) || !hasHistory(snapshot, filters)) return undefined;
  // The page says itself where people cannot be counted.
  await snapshot.takeObstacles?.();
  const notes: string[] = [];
  const rows = await historyOf({ ...snapshot, note: (note) => notes.push(note) }, { filters });
  return rows.length > 0 ? { rows, notes, prunedUntil: prunedUntil(snapshot) } : undefined;
}

export async function pageData(asked: Snapshot, settings: Settings, options: Checked<typeof PAGE>): Promise<PageData> {
  const { filters = {}, limit = DEFAULT_ROWS, suppress = [], config } = options;
  const snapshot = answeringOnce(asked);
  const history = await pageHistory(snapshot, filters);
  const lists = {
    limit: Math.min(MOST_ROWS, limit || MOST_ROWS),
    hasGeoip: Boolean(snapshot.geoip?.facts.includes('country')),
  };
  if (options.public) return publicPageData(snapshot, lists, filters, history);
  const { rules, staleReason } = await findingsState(snapshot, settings);
  return {
    dashboard: await dashboard(snapshot, { ...lists, rules: staleReason ? undefined : rules, suppress }),
    history,
    request: {
      zoneName: snapshot.zone.name,
      filters,
      hasHiddenFilters: false,
      sourceArguments: pageSource(settings, config),
      periodArguments: periodArguments(snapshot),
      rejected: snapshot.db && rejectedByReason(snapshot.db),
      triageProblem: staleReason,
    },
  };
}

/** Renders a page, and says so if its lists had to be shorter than `limit`. */
export function fittedPage({ note }: Snapshot, data: PageData, limit = DEFAULT_ROWS): string {
  const { page, mostRows } = renderPage(data);
  if (data.dashboard.panels.some(({ total }) => Math.min(total, limit) > mostRows))
    note(
      `To keep the page under 1 MB, its lists stop at ${groupDigits(mostRows)} rows. "logsieve top" has no such limit.`,
    );
  return page;
}

export async function makePage(settings: Settings, given?: PageOptions): Promise<string> {
  const options = checked(PAGE, given);
  await renewIfDue(settings, options.filters);
  return withSnapshot(settings, options.filters, async (snapshot) => {
    notePrunedTime(snapshot);
    const data = await pageData(snapshot, settings, options);
    if (data.dashboard.overview.totals.requests === 0) await noteEmptyAnswer(snapshot);
    return fittedPage(snapshot, data, options.limit);
  });
}
