import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { between, type Change, only, viewing } from '../../components/address.js';
import { Card, Empty, Notes } from '../../components/card.js';
import { Link } from '../../components/link.js';
import { measureText, spanText } from '../../components/wording.js';
import { SECOND } from '../../time/calendar.js';
import { humanSpan } from '../../time/span-text.js';
import { Answered } from '../parts/answered.js';
import { ExportMenu } from '../parts/export-menu.js';
import { Segments } from '../parts/segments.js';
import { useScreen } from '../state/screen.js';
import { go } from '../state/url-state.js';
import { useAnswer } from '../state/use-answer.js';
import { barsOf, SERIES, sum } from './bars.js';
import { Chart } from './chart.js';

export function Timeline({ isSmall }: { isSmall: boolean }): JSX.Element {
  const { about, address, filters, zone } = useScreen();
  const measure = address.get('chart') === 'bytes' ? 'bytes' : 'requests';
  const asking = useAnswer('timeline', { ...filters, by: 'status-class', bars: innerWidth < 700 ? 75 : 200 });
  const { answer } = asking;
  const bars = useMemo(() => (answer ? barsOf(answer, measure) : []), [answer, measure]);
  const isZoomed = address.has('since') || address.has('until');
  const zoomedOut = (since: number, until: number): Change => {
    const half = Math.ceil((until - since) / 2 / SECOND) * SECOND;
    const isAll =
      since - half <= Date.parse(about.first_seen ?? '') && until + half > Date.parse(about.last_seen ?? '');
    return isAll ? between(undefined, undefined) : between(zone.iso(since - half), zone.iso(until + half));
  };
  const tools = (
    <>
      {answer && bars.length > 0 && (
        <span class="soft caption">
          {spanText(answer.since, answer.until)} {about.timezone} · {barText(answer)} a bar
        </span>
      )}
      <span class="legend">
        {SERIES.map(({ style, name }, i) => {
          const total = sum(bars.map(({ values }) => values[i]));
          return (
            total > 0 && (
              <button
                type="button"
                key={name}
                disabled={name === 'other'}
                onClick={() => go(only('status-class', name))}
              >
                <span class={`swatch ${style}`}>{name}</span> {measureText(measure, total)}
              </button>
            )
          );
        })}
      </span>
      {isZoomed && answer && (
        <Link class="button" to={[zoomedOut(Date.parse(answer.since), Date.parse(answer.until))]}>
          Zoom out
        </Link>
      )}
      {isZoomed && address.get('view') !== 'changes' && (
        <Link class="button" to={[viewing('changes')]}>
          What changed here?
        </Link>
      )}
      <Segments name="chart" label="What the bars count" choices={{ '': 'Requests', bytes: 'Bytes' }} />
      <ExportMenu title="Timeline" asking={asking} />
    </>
  );
  return (
    <Card title="Timeline" class={`timeline wrapping ${isSmall ? 'small' : ''}`} tools={tools}>
      <Answered asking={asking}>
        {() =>
          bars.length > 0 ? (
            <Chart bars={bars} measure={measure} />
          ) : (
            <Empty>{nothingText(about.first_seen, about.last_seen)}</Empty>
          )
        }
      </Answered>
      <Notes notes={answer?.notes} />
    </Card>
  );
}

/** An interval is a name such as `hour`, or a length such as `5m`. */
function barText({ interval, interval_ms }: { interval: string; interval_ms: number }): string {
  return /^\d/.test(interval) ? humanSpan(interval_ms) : `1 ${interval}`;
}

function nothingText(first: string | null, last: string | null): string {
  if (!first || !last) return 'No requests are stored yet.';
  return `No requests match. Remove a filter, or widen the period: the log covers ${spanText(first, last)}.`;
}
