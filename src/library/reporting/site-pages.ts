import { LogsieveError } from '../../errors.js';
import { renderSiteIndex } from '../../html/site-index.js';
import { type Checked, checked } from '../../options.js';
import { equals } from '../../query/expression.js';
import { listed } from '../../query/filters.js';
import { narrowed, type Row } from '../../query/question.js';
import { INDEX_FILE, type SiteFiles, siteFiles } from '../../reports/page/site-index.js';
import { notePrunedTime } from '../../reports/pruned-time.js';
import { noteEmptyAnswer } from '../../reports/scope.js';
import { hostsNamedByPaths } from '../../store/chunks/logs.js';
import { escapeGlob } from '../../text/glob.js';
import { counted } from '../../text/numbers.js';
import { notingObstacles } from '../source/audience-notes.js';
import { renewIfDue } from '../source/current-findings.js';
import type { Settings } from '../source/settings.js';
import { type Snapshot, streamFromSnapshot } from '../source/snapshot.js';
import { fittedPage, PAGE, type PageOptions, pageData } from './page.js';

export interface SitePage {
  /** Null for the index. */
  readonly host: string | null;
  /** The name by which the index links to it. It is safe to join to a directory. */
  readonly file: string;
  readonly html: string;
}

const NAME_HOSTS =
  "Name the hosts of logs that have none with {host} in their path: '/var/log/nginx/{host}.access.log*'.";

async function explainOthers(snapshot: Snapshot, { sites, others }: SiteFiles): Promise<void> {
  const { hosts, requests } = others;
  if (requests === 0) return sites.length === 0 ? noteEmptyAnswer(snapshot) : undefined;
  if (sites.length + hosts === 0) throw new LogsieveError(`None of these requests has a host. ${NAME_HOSTS}`);
  snapshot.note(
    hosts === 0
      ? `No page shows ${counted(requests, 'request')} without a host. ${NAME_HOSTS}`
      : `No page for ${counted(hosts, 'host')} that served next to nothing, as with names that scanners make up. "logsieve top host" lists them, and --host NAME gives one its page.`,
  );
}

async function* pagesOf(
  snapshot: Snapshot,
  settings: Settings,
  options: Checked<typeof PAGE>,
): AsyncGenerator<SitePage> {
  const { filters = {} } = options;
  const asked = listed('host', filters.host).map((host) => host.toLowerCase());
  const named = [...asked, ...(snapshot.db ? hostsNamedByPaths(snapshot.db) : [])];
  const files = await siteFiles(snapshot, named, Boolean(options.public));
  notePrunedTime(snapshot);
  await explainOthers(snapshot, files);
  await snapshot.takeObstacles?.();
  const sites: Row[] = [];
  for (const { host, name, file } of files.sites) {
    const selection = narrowed(snapshot.selection, equals('host', host));
    // The page says why its own people cannot be counted, and not why those of another site cannot.
    const own = {
      ...snapshot,
      selection,
      ...(snapshot.db && notingObstacles(snapshot.engine, selection, snapshot.note)),
    };
    // The page names its own host alone, so that it does not show who else was asked for.
    const data = await pageData(own, settings, { ...options, filters: { ...filters, host: escapeGlob(host) } });
    sites.push({ name, file, ...data.dashboard.overview.totals, ...data.dashboard.audience.totals });
    yield { host, file, html: fittedPage(own, data, options.limit) };
  }
  const html = renderSiteIndex({ sites, others: files.others, zoneName: snapshot.zone.name });
  yield { host: null, file: INDEX_FILE, html };
}

export async function* makeSitePages(settings: Settings, given?: PageOptions): AsyncGenerator<SitePage> {
  const options = checked(PAGE, given);
  await renewIfDue(settings, options.filters);
  yield* streamFromSnapshot(settings, options.filters, (snapshot) => pagesOf(snapshot, settings, options));
}
