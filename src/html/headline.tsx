import type { JSX } from 'preact';
import { Figure, type FigureName, movementText, PEOPLE_FIGURES } from '../components/panels/figures.js';
import { measureText } from '../components/wording.js';
import { filterArguments } from '../query/filters.js';
import type { Row } from '../query/question.js';
import type { Comparison, Dashboard } from '../reports/page/dashboard.js';
import { counted } from '../text/numbers.js';
import { shellCommand } from '../text/shell.js';
import { firstFew } from '../text/shorten.js';
import { humanSpan } from '../time/span-text.js';
import { shortTime, usePage } from './context.js';
import { LogText } from './log-text.js';

const TRAFFIC_FIGURES = ['requests', 'visitors', 'bytes', 'error_rate', 'flagged'] as const;

const MOST_NAMED = 3;
const LONGEST_NAME = 100;

function someOf(names: readonly string[]): string {
  const named = names
    .slice(0, MOST_NAMED)
    .map((name) => name.replace(new RegExp(`(?<=^.{${LONGEST_NAME}}).+`, 'su'), '…'));
  return firstFew(named, MOST_NAMED, names.length);
}

export function titleOf({ site }: Dashboard): string {
  return `Access log report${site.names.length > 0 ? ` for ${someOf(site.names)}` : ''}`;
}

/** The site, the period and the filters. */
export function Masthead({ model }: { model: Dashboard }): JSX.Element {
  const { filters, zoneName, hasHiddenFilters } = usePage();
  const { overview, site } = model;
  const { requests, first_seen, last_seen } = overview.totals;
  const { since, until } = filters;
  const asked = [
    ...Object.entries({ since, until }).flatMap(([name, time]) =>
      time === undefined ? [] : [`--${name}`, typeof time === 'string' ? time : time.toISOString()],
    ),
    ...filterArguments(filters),
  ];
  const files = site.files.map((file) => (file === '-' ? 'standard input' : file.replace(/.*\//, '')));
  return (
    <div>
      <h1>{titleOf(model)}</h1>
      <p id="period">
        {requests > 0 ? `${shortTime(first_seen)} to ${shortTime(last_seen)} (${zoneName})` : 'No requests match.'}
      </p>
      {files.length > 0 && (
        <p id="source" class="about">
          From <bdi>{someOf(files)}</bdi>.
          {site.isGuessed && site.names.length > 0 && ' The log has no hosts, so the name is taken from its referers.'}
        </p>
      )}
      <p id="filters" class="about">
        {asked.length > 0 && (
          <>
            Filters:{' '}
            <code>
              <LogText value={shellCommand(asked)} />
            </code>
          </>
        )}
        {hasHiddenFilters
          ? ' Some requests are left out by filters that are not shown.'
          : asked.length === 0 && 'All requests, no filters'}
      </p>
    </div>
  );
}

/** The two figures that are compared are given too, since they may be of only a part of the period. */
function Movement({ name, comparison }: { name: string; comparison: Comparison }): JSX.Element | null {
  const { current, previous, isWhole, span } = comparison;
  const [now = null, before = null] = [current[name], previous[name]];
  if (now === null || before === null || (name === 'error_rate' && current.requests === 0)) return null;
  return (
    <>
      <span class="change">
        {movementText(name, Number(before), Number(now))}
        {!isWhole && ` in ${humanSpan(span)}`}
      </span>
      <span>
        {measureText(name, before)} → {measureText(name, now)}
      </span>
    </>
  );
}

export function Headline({ model }: { model: Dashboard }): JSX.Element {
  const { overview, audience, comparison, notes, busiestHour } = model;
  const figures = (names: readonly FigureName[], totals: Row): JSX.Element[] =>
    names.map((name) => (
      <Figure key={name} name={name} value={totals[name]}>
        {comparison && <Movement name={name} comparison={comparison} />}
      </Figure>
    ));
  const [day, clock] = shortTime(busiestHour?.time).split(' ');
  const { people, people_note } = audience.totals;
  return (
    <>
      {people !== null && (
        <section class="card figures" id="people" aria-label="People">
          {figures(PEOPLE_FIGURES, audience.totals)}
        </section>
      )}
      <section class="card figures" aria-label="Traffic">
        {figures(TRAFFIC_FIGURES, overview.totals)}
        {busiestHour && (
          <span class="figure" id="busiest-hour">
            <span>Busiest hour</span> <b data-value={String(busiestHour.time)}>{clock}</b>
            <span>{day}</span> <span>{counted(Number(busiestHour.requests), 'request')}</span>
          </span>
        )}
      </section>
      <p class="about">
        {[...notes, people !== null && 'People count once a day.', people_note].filter(Boolean).join(' ')} Addresses
        include those of bots; errors are status 400 and above.
      </p>
    </>
  );
}
