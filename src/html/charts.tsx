import type { JSX } from 'preact';
import { Card } from '../components/card.js';
import { type Bar, barsOf, measureSeries, PEOPLE_SERIES, type Series, statusSeries } from '../components/chart/bars.js';
import { Chart, percentAt } from '../components/chart/chart.js';
import { StatusLegend } from '../components/chart/legend.js';
import { measureText } from '../components/wording.js';
import { WEEKDAYS } from '../query/dimensions.js';
import type { Row } from '../query/question.js';
import type { Audience, Dashboard } from '../reports/page/dashboard.js';
import { counted, groupDigits } from '../text/numbers.js';
import { Zone } from '../time/zone.js';
import { shortTime, usePage } from './context.js';

/** A log with a wrong date in it could otherwise have thousands. */
const MOST_BARS = 250;

interface ChartCardProps {
  readonly id: string;
  readonly title: string;
  readonly rows: readonly Row[];
  readonly interval: string;
  readonly series: readonly Series[];
  readonly isLines?: boolean;
  readonly isWhole?: boolean;
}

function ChartCard({ id, title, rows, interval, series, isLines, isWhole }: ChartCardProps): JSX.Element | null {
  const zone = new Zone(usePage().zoneName);
  const bars = barsOf(rows, series, { interval, zone }).slice(-MOST_BARS);
  if (!bars.some(({ values }) => values.some(Boolean))) return null;
  const told = ({ start, values }: Bar): string => {
    const parts = series.flatMap(({ name, measure }, i) =>
      values[i] ? `${name} ${measureText(measure, values[i])}` : [],
    );
    return `${shortTime(zone.iso(start))}: ${parts.join(', ') || 'none'}`;
  };
  const legend = isLines ? (
    <span class="legend">
      {series.map(({ name, style }) => (
        <span key={name} class={`swatch ${style}`}>
          {name}
        </span>
      ))}
    </span>
  ) : (
    series.length > 1 && <StatusLegend bars={bars} series={series} />
  );
  return (
    <Card
      title={title}
      about={`per ${interval}`}
      id={id}
      class={`wrapping plotted ${isWhole ? 'whole' : 'wide'}`}
      tools={legend}
    >
      <Chart {...{ title, bars, series, zone }} lines={isLines ? series : undefined}>
        <svg class="points" role="img" aria-label={`${title}: the values`}>
          {bars.map((bar) => {
            const [left, right] = [percentAt(bars, bar.start), percentAt(bars, bar.end)];
            return (
              <rect key={bar.start} class="point" x={`${left}%`} width={`${(right - left).toFixed(2)}%`} height="100%">
                <title>{told(bar)}</title>
              </rect>
            );
          })}
        </svg>
      </Chart>
    </Card>
  );
}

export function PeopleChart({ audience: { timeline, interval } }: { audience: Audience }): JSX.Element {
  return (
    <ChartCard
      id="people-over-time"
      title="People and visits"
      {...{ rows: timeline, interval }}
      series={PEOPLE_SERIES}
      isLines
      isWhole
    />
  );
}

const HEAT_LEVELS = 6;
const HOURS = Array.from({ length: 24 }, (_, hour) => hour);

function Week({ counts }: { counts: readonly number[][] }): JSX.Element {
  const most = Math.max(...counts.flat(), 1);
  const cell = (day: string, hour: number): JSX.Element => {
    const count = counts[WEEKDAYS.indexOf(day)][hour];
    const told = `${day} ${String(hour).padStart(2, '0')}:00: ${counted(count, 'request')}`;
    return (
      <td key={hour} class={`point h${Math.ceil((count / most) * HEAT_LEVELS)}`} title={told}>
        <span>{count}</span>
      </td>
    );
  };
  const scale = (
    <span class="legend scale">
      0
      {Array.from({ length: HEAT_LEVELS + 1 }, (_, level) => (
        <i key={level} class={`h${level}`} />
      ))}
      {groupDigits(most)}
    </span>
  );
  return (
    <Card title="Week" about="requests by weekday and hour" id="week" class="wrapping plotted wide" tools={scale}>
      <table class="heat points">
        <tbody>
          {WEEKDAYS.map((day) => (
            <tr key={day}>
              <th scope="row">{day}</th>
              {HOURS.map((hour) => cell(day, hour))}
            </tr>
          ))}
        </tbody>
        <tfoot>
          <tr>
            <td />
            {HOURS.filter((hour) => hour % 3 === 0).map((hour) => (
              <th key={hour} scope="col" colSpan={3}>
                {hour}h
              </th>
            ))}
          </tr>
        </tfoot>
      </table>
    </Card>
  );
}

export function TrafficCharts({ model: { traffic, latency, week, interval } }: { model: Dashboard }): JSX.Element {
  return (
    <>
      <ChartCard
        id="traffic"
        title="Requests"
        rows={traffic}
        interval={interval}
        series={statusSeries('requests')}
        isWhole
      />
      <ChartCard
        id="bandwidth"
        title="Bandwidth"
        rows={traffic}
        interval={interval}
        series={measureSeries({ bytes: 's2' })}
      />
      <ChartCard
        id="latency"
        title="Latency"
        rows={latency}
        interval={interval}
        series={measureSeries({ p50: 's2', p95: 's4' })}
        isLines
      />
      <Week counts={week} />
    </>
  );
}
