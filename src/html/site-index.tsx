import { Card } from '../components/card.js';
import { ValueTable } from '../components/panels/value-table.js';
import type { SiteIndex } from '../reports/page/site-index.js';
import { counted } from '../text/numbers.js';
import { shortTime } from './context.js';
import { htmlDocument } from './document.js';

const COLUMNS = ['requests', 'people', 'visits', 'pageviews', 'bytes', 'error_rate'];
const TITLE = 'Access log reports';

/** The page that links to the page of each site. */
export function renderSiteIndex({ sites, others, zoneName }: SiteIndex): string {
  const times = sites.flatMap(({ first_seen, last_seen }) => [String(first_seen), String(last_seen)]).sort();
  const period =
    sites.length > 0 ? `${shortTime(times[0])} to ${shortTime(times.at(-1))} (${zoneName})` : 'No requests match.';
  return htmlDocument(
    TITLE,
    <>
      <header class="masthead">
        <div>
          <h1>{TITLE}</h1>
          <p id="period">{period}</p>
        </div>
      </header>
      <main>
        <Card title={counted(sites.length, 'site')} id="sites" class="list">
          <div class="answer">
            <ValueTable
              heading="Site"
              rows={sites}
              columns={COLUMNS}
              sort="requests"
              nameOf={({ file, name }) => (
                <div>
                  <a href={`./${file}`}>
                    <bdi>{name}</bdi>
                  </a>
                </div>
              )}
            />
          </div>
          <footer>
            <p />
          </footer>
        </Card>
        {others.requests > 0 && (
          <p class="about">The log also has {counted(others.requests, 'request')} for none of these sites.</p>
        )}
      </main>
    </>,
  );
}
