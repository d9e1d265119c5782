import type { ComponentChildren, JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { between, type Change, viewing } from '../../components/address.js';
import { Card, Empty, Notes } from '../../components/card.js';
import { type Bar, barsOf, PEOPLE_SERIES, type Series, statusSeries } from '../../components/chart/bars.js';
import { StatusLegend } from '../../components/chart/legend.js';
import { Link } from '../../components/link.js';
import { labelOf, spanText } from '../../components/wording.js';
import { SECOND } from '../../time/calendar.js';
import { humanSpan } from '../../time/span-text.js';
import { Answered } from '../parts/answered.js';
import { ExportMenu } from '../parts/export-menu.js';
import { Segments } from '../parts/segments.js';
import type { Query } from '../state/api.js';
import { useScreen } from '../state/screen.js';
import { useAnswer } from '../state/use-answer.js';
import { ZoomableChart } from './zoomable-chart.js';

/** An interval is a name such as `hour`, or a length such as `5m`. */
function barText({ interval, interval_ms }: { interval: string; interval_ms: number }): string {
  return /^\d/.test(interval) ? humanSpan(interval_ms) : interval;
}

function nothingText(first: string | null, last: string | null): string {
  if (!first || !last) return 'No requests are stored yet.';
  return `No requests match. Remove a filter, or widen the period: the log covers ${spanText(first, last)}.`;
}

function ZoomLinks({ since, until }: { since: number; until: number }): JSX.Element | null {
  const { about, address, zone } = useScreen();
  if (!address.has('since') && !address.has('until')) return null;
  const half = Math.ceil((until - since) / 2 / SECOND) * SECOND;
  const isAll = since - half <= Date.parse(about.first_seen ?? '') && until + half > Date.parse(about.last_seen ?? '');
  const wider: Change = isAll ? between(undefined, undefined) : between(zone.iso(since - half), zone.iso(until + half));
  return (
    <>
      <Link class="button" to={[wider]}>
        Zoom out
      </Link>
      {address.get('view') !== 'changes' && (
        <Link class="button" to={[viewing('changes')]}>
          What changed here?
        </Link>
      )}
    </>
  );
}

interface TimelineCardProps {
  readonly class: string;
  readonly query: Query;
  readonly series: readonly Series[];
  readonly lines?: readonly Series[];
  readonly choice: ComponentChildren;
  legend?(bars: readonly Bar[]): ComponentChildren;
  notes(answered: readonly string[]): readonly string[];
}

function TimelineCard({ class: style, query, series, lines, choice, legend, notes }: TimelineCardProps): JSX.Element {
  const { about, filters, zone } = useScreen();
  const asking = useAnswer('timeline', { ...filters, ...query });
  const { answer } = asking;
  const [since, until] = [answer?.since, answer?.until].map((time) => Date.parse(time ?? ''));
  const period = { first: since, last: until - 1 };
  const bars = useMemo(
    () => (answer ? barsOf(answer.rows, series, { interval: answer.interval, zone, period }) : []),
    [answer, series],
  );
  const tools = (
    <>
      <span class="soft caption">
        {answer &&
          bars.length > 0 &&
          `${spanText(answer.since, answer.until)} ${about.timezone} · per ${barText(answer)}`}
      </span>
      {legend?.(bars)}
      {answer && <ZoomLinks since={since} until={until} />}
      {choice}
      <ExportMenu title="Timeline" asking={asking} />
    </>
  );
  return (
    <Card title="Timeline" class={`timeline wrapping ${style}`} tools={tools}>
      <Answered asking={asking}>
        {() =>
          bars.length > 0 ? (
            <ZoomableChart
              title={`${labelOf((lines ?? series)[0].measure)} over time`}
              {...{ bars, series, lines, zone }}
            />
          ) : (
            <Empty>{nothingText(about.first_seen, about.last_seen)}</Empty>
          )
        }
      </Answered>
      <Notes notes={notes(answer?.notes ?? [])} />
    </Card>
  );
}

const BY_STATUS = { requests: statusSeries('requests'), bytes: statusSeries('bytes') };

export function Timeline({ isSmall }: { isSmall: boolean }): JSX.Element {
  const measure = useScreen().address.get('chart') === 'bytes' ? 'bytes' : undefined;
  const series = BY_STATUS[measure ?? 'requests'];
  return (
    <TimelineCard
      class={isSmall ? 'small' : ''}
      query={{ by: 'status-class', measure, bars: innerWidth < 700 ? 75 : 200 }}
      series={series}
      legend={(bars) => <StatusLegend bars={bars} series={series} />}
      choice={<Segments name="chart" label="What the bars count" choices={{ '': 'Requests', bytes: 'Bytes' }} />}
      notes={(answered) => answered}
    />
  );
}

export function PeopleTimeline(): JSX.Element {
  const chosen = useScreen().address.get('line');
  return (
    <TimelineCard
      class="tall"
      query={{ measure: PEOPLE_SERIES.map(({ measure }) => measure), bars: 125 }}
      series={PEOPLE_SERIES}
      lines={[PEOPLE_SERIES.find(({ measure }) => measure === chosen) ?? PEOPLE_SERIES[0]]}
      choice={
        <Segments
          name="line"
          label="What the line counts"
          choices={{ '': 'People', visits: 'Visits', pageviews: 'Page views' }}
        />
      }
      // The view says these above its figures.
      notes={(answered) => answered.filter((note) => !/^People cannot|were pruned/.test(note))}
    />
  );
}
