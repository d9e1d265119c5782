import type { SwitchName } from '../../query/filters.js';
import type { MeasureName } from '../../query/measures.js';
import { ENOUGH_REQUESTS } from '../traffic/enough-requests.js';

/* Every panel of the explorer and of the static page. Each is a question that `logsieve top` can be asked too. */

/** Which of the selected requests a panel counts. */
export type PanelFilters = { readonly [Name in SwitchName]?: boolean } & {
  readonly status?: string;
  readonly 'not-status'?: string;
};

export interface PanelPlan {
  readonly title: string;
  readonly about?: string;
  readonly dimension: string;
  readonly filters?: PanelFilters;
  readonly columns: readonly MeasureName[];
  readonly sort: MeasureName;
  /** Whether it leaves out the site's own referers. */
  readonly external?: boolean;
  /** A value needs this many requests to be listed. */
  readonly minRequests?: number;
  /** What a public page lists in its place, or null for nothing. */
  readonly publicDimension?: string | null;
}

export function byRequests(title: string, dimension: string, more?: Partial<PanelPlan>): PanelPlan {
  return { title, dimension, columns: ['requests', 'share', 'bytes'], sort: 'requests', ...more };
}

function byVisits(title: string, dimension: string, more?: Partial<PanelPlan>): PanelPlan {
  const columns = ['visits', 'share', 'bounce_rate'] as const;
  return { title, dimension, filters: { visits: true }, columns, sort: 'visits', ...more };
}

function failing(title: string, about: string, status: string, dimension = 'path'): PanelPlan {
  return byRequests(title, dimension, { about, filters: { status } });
}

export const PANELS = {
  'top-pages': {
    title: 'Top pages',
    dimension: 'path',
    filters: { pageviews: true },
    columns: ['pageviews', 'share', 'people'],
    sort: 'pageviews',
  },
  landings: byVisits('Landing pages', 'landing'),
  // A visit may end on a suspicious request, whose path a public page must not show.
  exits: byVisits('Exit pages', 'exit', { publicDimension: null }),
  sources: byVisits('Sources', 'source'),
  channels: byVisits('Channels', 'channel'),
  'visit-countries': byVisits('Countries', 'country'),
  devices: byVisits('Devices', 'device'),
  'visit-browsers': byVisits('Browsers', 'browser'),
  'visit-systems': byVisits('Systems', 'os'),
  audiences: byRequests('All requests', 'audience', { about: 'by who sent them' }),
  'bot-kinds': byRequests('Kinds of bot', 'bot-kind'),
  bots: byRequests('Bots', 'bot'),

  routes: byRequests('Routes', 'route'),
  paths: byRequests('Paths', 'path'),
  statuses: byRequests('Statuses', 'status'),
  clients: byRequests('Clients', 'client', { publicDimension: null }),
  'referer-sites': byRequests('Referring sites', 'referer-site', { external: true }),
  // The rest of a referer may be someone's mailbox, intranet page or search.
  referers: byRequests('Referers', 'referer', { external: true, publicDimension: 'referer-site' }),
  hosts: byRequests('Hosts', 'host'),
  countries: byRequests('Requests by country', 'country'),
  browsers: byRequests('Requests by browser', 'browser'),
  systems: byRequests('Requests by system', 'os'),
  encodings: byRequests('URL encodings', 'encoding'),
  latency: { title: 'Latency', dimension: 'route', columns: ['p50', 'p95', 'total_time'], sort: 'total_time' },
  slowest: {
    title: 'Slowest routes',
    about: 'of those with enough requests to tell',
    dimension: 'route',
    columns: ['requests', 'p50', 'p95', 'max', 'total_time'],
    sort: 'p95',
    minRequests: ENOUGH_REQUESTS,
  },

  // Whatever its status, a request's path belongs to exactly one of these six.
  pages: byRequests('Pages and other paths', 'path', { filters: { static: false, 'not-status': '400-999' } }),
  static: byRequests('Static files', 'path', { filters: { static: true, 'not-status': '400-999' } }),
  'not-found': failing('Not found', '404', '404'),
  denied: failing('Denied', '401 and 403', '401,403'),
  'server-errors': failing('Server errors', '5xx', '5xx'),
  'other-errors': failing('Other errors', '400, 405, 429 and the rest', '400,402,405-499,600-999'),
  'failing-routes': failing('Server errors by route', '5xx', '5xx', 'route'),
} as const satisfies Record<string, PanelPlan>;

export type PanelId = keyof typeof PANELS;

/** Which panels stand together. `people` and `others` serve both the explorer and the page. */
export const PANEL_GROUPS = {
  people: [
    ...(['top-pages', 'landings', 'exits', 'sources', 'channels', 'visit-countries'] as const),
    ...(['devices', 'visit-browsers', 'visit-systems'] as const),
  ],
  others: ['audiences', 'bot-kinds', 'bots'],
  overview: ['routes', 'paths', 'statuses', 'clients', 'referer-sites', 'bots', 'hosts', 'latency', 'encodings'],
  page: [
    ...(['slowest', 'pages', 'static', 'not-found', 'denied', 'server-errors', 'failing-routes'] as const),
    ...(['other-errors', 'referers', 'clients', 'hosts', 'countries', 'browsers', 'systems'] as const),
  ],
} as const satisfies Record<string, readonly PanelId[]>;
