import { type Filters, listed, SWITCH_NAMES } from '../../query/filters.js';
import { impersonal } from '../../url/impersonal.js';
import type { Scope } from '../scope.js';
import { namedByReferers } from '../traffic/own-names.js';
import { type Dashboard, type DashboardOptions, dashboard } from './dashboard.js';
import type { PageData, PageRequest } from './page-data.js';
import type { Panel } from './panels.js';

/*
 * The data of a page for a customer or a web root. What `--public` leaves out is left out here, and of the lists in
 * panels.ts, so that no way of showing the data can leak it. Each field is named, so a new one needs a decision.
 */

/** The values of any other filter may name a person, a file or another customer. */
const SHOWN_FILTERS: readonly string[] = ['since', 'until', 'status', 'method', ...SWITCH_NAMES];

/** The reasons may name other sites. */
const UNCOUNTED = 'People cannot be counted among some or all of these requests.';

/** Returns a function that makes values impersonal. Those that would then be equal are numbered, to stay apart. */
export function distinctMasks(): (value: string) => string {
  const masks = new Map<string, string>();
  const uses = new Map<string, number>();
  return (value) => {
    const mask = impersonal(value);
    if (mask !== value && !masks.has(value)) {
      const use = (uses.get(mask) ?? 0) + 1;
      uses.set(mask, use);
      masks.set(value, use === 1 ? mask : `${mask} (${use})`);
    }
    return masks.get(value) ?? value;
  };
}

function publicPanel(panel: Panel): Panel {
  const { dimension } = panel;
  const masked = distinctMasks();
  const rankings = panel.rankings.map(({ measure, rows }) => ({
    measure,
    rows: rows.map((row) => ({ ...row, [dimension]: masked(String(row[dimension])) })),
  }));
  return { ...panel, rankings };
}

/** A label is the name of a machine, so it cannot stand in for the site's. */
async function publicSite(scope: Scope, { site, panels }: Dashboard): Promise<Dashboard['site']> {
  const hosts = panels.find(({ id }) => id === 'hosts')?.rankings[0].rows.map(({ host }) => host) ?? [];
  const named = site.names.filter((name) => hosts.includes(name));
  const names = named.length > 0 ? named : await namedByReferers(scope);
  return { names: names.map(impersonal), isGuessed: named.length === 0, files: [] };
}

function publicRequest(zoneName: string, filters: Filters, names: readonly string[]): PageRequest {
  const given = Object.entries(filters).filter(([, values]) => [values ?? []].flat().length > 0);
  const isOwnHost = listed('host', filters.host).every((host) => names.includes(host));
  const shown = given.filter(([name]) =>
    name === 'host' ? isOwnHost : SHOWN_FILTERS.includes(name.replace(/^not-/, '')),
  );
  return {
    zoneName,
    filters: Object.fromEntries(shown),
    hasHiddenFilters: shown.length < given.length,
    sourceArguments: undefined,
    periodArguments: [],
    rejected: undefined,
    triageProblem: undefined,
  };
}

export async function publicPageData(
  scope: Scope,
  options: Pick<DashboardOptions, 'limit' | 'hasGeoip'>,
  filters: Filters,
  history: PageData['history'],
): Promise<PageData> {
  const whole = await dashboard(scope, { ...options, isPublic: true, rules: undefined, suppress: [] });
  const { overview, audience, busiestHour, comparison, notes, interval, traffic, latency, week } = whole;
  const { totals, status_classes, encodings } = overview;
  const site = await publicSite(scope, whole);
  return {
    dashboard: {
      ...{ site, busiestHour, comparison, interval, traffic, latency, week },
      audience: { ...audience, totals: { ...audience.totals, people_note: audience.totals.people_note && UNCOUNTED } },
      largest: [],
      notes: [...notes, 'The lists of paths leave out probes and attacks.'],
      overview: { totals, status_classes, encodings, flags: [], legacy_referers: [] },
      panels: whole.panels.map(publicPanel),
      flagExamples: {},
      triage: undefined,
    },
    history,
    request: publicRequest(scope.zone.name, filters, site.names),
  };
}
