import { WEEKDAYS } from '../query/dimensions.js';
import type { IntervalName } from '../query/intervals.js';
import type { Row } from '../query/question.js';
import type { Dashboard } from '../reports/page/dashboard.js';
import { counted, groupDigits, humanBytes, humanDuration } from '../text/numbers.js';
import { shortTime } from './context.js';
import { html, type Markup } from './markup.js';

/*
 * Charts are SVG with horizontal places in percent and vertical ones in pixels. So they fit any width with no
 * script, their labels keep their size, and they need no inline style, which the page's policy forbids.
 */

interface Series {
  readonly name: string;
  readonly style: string;
  readonly values: readonly (number | null)[];
}

interface Chart {
  readonly id: string;
  readonly title: string;
  readonly unit: string;
  readonly height: number;
  readonly times: readonly string[];
  readonly series: readonly Series[];
  readonly lines?: boolean;
  /** Axis ticks are round numbers of a power of this. */
  readonly base: 1000 | 1024;
  tick(value: number): string;
  exact(value: number): string;
}

/** The most buckets in a chart. A log with a wrong date in it could otherwise have thousands. */
const MOST_BUCKETS = 250;
const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];

function round(value: number): number {
  return Math.round(value * 100) / 100;
}

function axisTicks(most: number, base: number): number[] {
  const unit = base ** Math.max(0, Math.floor(Math.log(most || 1) / Math.log(base)));
  const power = 10 ** Math.floor(Math.log10((most || 1) / unit / 4));
  const step = Math.max(1, ([1, 2, 5, 10].find((factor) => factor * power * unit * 4 >= most) ?? 10) * power * unit);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, i) => i * step);
}

/** Up to six labels, at midnight where the chart spans days. Every other one is hidden on a narrow screen. */
function timeLabels(times: readonly string[], interval: IntervalName): Markup[] {
  const midnights = times.flatMap((time, i) => (time.slice(11, 16) === '00:00' ? i : []));
  const byClock = (interval === 'minute' || interval === 'hour') && midnights.length < 2;
  const places = byClock ? times.map((_, i) => i) : midnights;
  return places
    .filter((_, n) => n % Math.ceil(places.length / 6) === 0)
    .map((i, n) => {
      const month = MONTHS[Number(times[i].slice(5, 7)) - 1];
      const label = byClock
        ? times[i].slice(11, 16)
        : interval === 'month'
          ? `${month} ${times[i].slice(0, 4)}`
          : `${Number(times[i].slice(8, 10))} ${month}`;
      return html`<text class="x${n % 2 === 1 && places.length > 4 ? ' spare' : ''}" x="${round(((i + 0.5) / times.length) * 100)}%" y="100%" dy="18">${label}</text>`;
    });
}

function linePaths({ series, times, height }: Chart, scale: number): Markup {
  const paths = series.map(({ style, values }) => {
    const points = values.map((value, i) =>
      value === null
        ? ''
        : `${i > 0 && values[i - 1] !== null ? 'L' : 'M'}${i + 0.5} ${round(height - value * scale)}h0`,
    );
    return html`<path class="${style}" d="${points.join('')}"/>`;
  });
  return html`<svg viewBox="0 0 ${times.length} ${height}" preserveAspectRatio="none" class="lines">${paths}</svg>`;
}

function figure(chart: Chart, interval: IntervalName): Markup {
  const { series, times, height } = chart;
  const tops = times.map((_, i) =>
    series.reduce((top, { values }) => (chart.lines ? Math.max(top, values[i] ?? 0) : top + (values[i] ?? 0)), 0),
  );
  const ticks = axisTicks(Math.max(...tops), chart.base);
  const scale = height / ticks[ticks.length - 1];
  const slot = 100 / times.length;
  const barWidth = Math.min(slot * 0.78, 9);
  const buckets = times.map((time, i) => {
    const told = series.flatMap(({ name, values }) =>
      values[i] === null || (values[i] === 0 && series.length > 1)
        ? []
        : `${series.length > 1 ? `${name} ` : ''}${chart.exact(values[i])}`,
    );
    let y = height;
    const bars = series.map(({ style, values }) => {
      const size = chart.lines ? 0 : (values[i] ?? 0) * scale;
      y -= size;
      return (
        size > 0 &&
        html`<rect class="${style}" x="${round((i + 0.5) * slot - barWidth / 2)}%" width="${round(barWidth)}%" y="${round(y)}" height="${round(Math.max(size, 0.6))}"/>`
      );
    });
    return html`<g class="point"><title>${shortTime(time)}: ${told.join(', ') || 'none'}</title><rect class="slot" x="${round(i * slot)}%" width="${round(slot)}%" height="${height}"/>${bars}</g>`;
  });
  const grid = ticks.map((tick) => {
    const y = round(height - tick * scale);
    return html`<line x2="100%" y1="${y}" y2="${y}"/><text class="y" x="-8" y="${y}" dy="4">${tick === 0 ? 0 : chart.tick(tick)}</text>`;
  });
  return html`<figure class="card chart" id="${chart.id}">
    <figcaption><h3>${chart.title} <small>${chart.unit} per ${interval}</small></h3>
      ${series.length > 1 && html`<ul class="legend">${series.map(({ name, style }) => html`<li class="${style}">${name}</li>`)}</ul>`}
    </figcaption>
    <div class="plot"><svg width="100%" height="${height}" role="img" aria-label="${chart.title}: ${chart.unit} per ${interval}">
      ${grid}${buckets}${chart.lines && linePaths(chart, scale)}${timeLabels(times, interval)}
    </svg></div>
  </figure>`;
}

function compactCount(value: number): string {
  if (value >= 1e6) return `${value / 1e6}M`;
  return value >= 10_000 ? `${value / 1000}k` : groupDigits(value);
}

/** Traffic by status class, bandwidth, and latency where it was logged. */
export function timeCharts({ traffic, latency, interval }: Dashboard): Markup[] {
  const times = [...new Set(traffic.map(({ time }) => String(time)))].slice(-MOST_BUCKETS);
  const over = (rows: readonly Row[], name: string): (number | null)[] => {
    const sums = new Map<unknown, number>();
    for (const row of rows) if (row[name] !== null) sums.set(row.time, (sums.get(row.time) ?? 0) + Number(row[name]));
    return times.map((time) => sums.get(time) ?? null);
  };
  const classes = [...new Set(traffic.map((row) => row['status-class']))].map((name) => ({
    name: String(name ?? 'no status'),
    style: /^[2-5]xx$/.test(String(name)) ? `s${name}` : 'other',
    values: over(
      traffic.filter((row) => row['status-class'] === name),
      'requests',
    ),
  }));
  const bytes = over(traffic, 'bytes');
  const charts: (Chart | false)[] = [
    {
      id: 'traffic',
      title: 'Traffic',
      unit: 'requests',
      height: 200,
      times,
      series: classes,
      base: 1000,
      tick: compactCount,
      exact: groupDigits,
    },
    bytes.some(Boolean) && {
      id: 'bandwidth',
      title: 'Bandwidth',
      unit: 'bytes',
      height: 170,
      times,
      series: [{ name: 'bytes', style: 's2xx', values: bytes }],
      base: 1024,
      tick: (value) => humanBytes(value).replace('.0 ', ' '),
      exact: (value) => counted(value, 'byte'),
    },
    latency.length > 0 && {
      id: 'latency',
      title: 'Latency',
      unit: 'time taken',
      height: 170,
      times,
      lines: true,
      series: [
        { name: 'p50', style: 's2xx', values: over(latency, 'p50') },
        { name: 'p95', style: 's4xx', values: over(latency, 'p95') },
      ],
      base: 1000,
      tick: humanDuration,
      exact: (value) => `${groupDigits(value)} ms`,
    },
  ];
  return charts.flatMap((chart) => (chart ? figure(chart, interval) : []));
}

const HEAT_LEVELS = 6;

export function heatMap(week: readonly Row[]): Markup {
  const counts = new Map(week.map(({ weekday, hour, requests }) => [`${weekday} ${hour}`, Number(requests)]));
  const most = Math.max(...counts.values());
  const hours = Array.from({ length: 24 }, (_, hour) => hour);
  const rows = WEEKDAYS.map((day) => {
    const cells = hours.map((hour) => {
      const count = counts.get(`${day} ${hour}`) ?? 0;
      const told = `${day} ${String(hour).padStart(2, '0')}:00: ${counted(count, 'request')}`;
      return html`<td class="point h${Math.ceil((count / most) * HEAT_LEVELS)}" title="${told}"><span class="unseen">${count}</span></td>`;
    });
    return html`<tr><th scope="row">${day}</th>${cells}</tr>`;
  });
  return html`<figure class="card chart" id="week">
    <figcaption><h3>Week <small>requests by weekday and hour</small></h3>
      <p class="scale">0${Array.from({ length: HEAT_LEVELS + 1 }, (_, level) => html`<i class="h${level}"></i>`)}${groupDigits(most)}</p>
    </figcaption>
    <div class="plot grid"><table class="heat">
      <tbody>${rows}</tbody>
      <tfoot><tr><td></td>${hours.filter((hour) => hour % 3 === 0).map((hour) => html`<th scope="col" colspan="3">${hour}h</th>`)}</tr></tfoot>
    </table></div>
  </figure>`;
}
