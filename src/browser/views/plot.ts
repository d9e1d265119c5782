import uPlot from 'uplot';
import { clockText, compact, dayText } from '../../components/wording.js';
import { humanBytes } from '../../text/numbers.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../time/calendar.js';
import type { Zone } from '../../time/zone.js';
import { type Bar, SERIES, sum } from './bars.js';

/** The margins around the bars, in pixels. Overlays on the chart are placed by the same margins. */
export const MARGINS = { top: 8, right: 14, bottom: 24, left: 56 };

const TICK_STEPS = [
  ...[5, 15, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 4, 7, 14, 28, 56, 91, 182, 364, 3640].map((count) => count * DAY),
];
const TICK_ROOM = 76;

/** Ticks fall on round times of the server's zone, which need not be the browser's. */
function ticks(zone: Zone, since: number, until: number, width: number): number[] {
  const step = TICK_STEPS.find((each) => ((until - since) / each) * TICK_ROOM <= width) ?? until - since;
  const found: number[] = [];
  for (let wall = Math.ceil(zone.wallAt(since) / step) * step; wall <= zone.wallAt(until); wall += step)
    found.push(zone.instantsOf(wall)[0]);
  // A label at the very edge would be cut off.
  return found.filter((time) => ((until - time) / (until - since)) * width > 8);
}

function tickText(iso: string, span: number): string {
  if (span > 300 * DAY) return `${dayText(iso)} ${iso.slice(2, 4)}`;
  return clockText(iso) === '00:00' ? dayText(iso) : clockText(iso);
}

/** Style sheets do not apply to a canvas, so each colour is read from a styled element. */
function colourOf(parent: HTMLElement, style: string, token: string): string {
  const probe = parent.appendChild(document.createElement('span'));
  probe.className = style;
  probe.style.color = `var(${token})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/** Draws stacked bars that fill an element. */
export function drawBars(element: HTMLElement, bars: readonly Bar[], zone: Zone, measure: string): uPlot {
  const [since, until] = [bars[0].start, bars[bars.length - 1].end];
  const width = element.clientWidth;
  // Bars are set apart where there is room for it.
  const filled = width / bars.length > 5 ? 0.84 : 1;
  const paths = uPlot.paths.bars?.({
    align: 1,
    disp: {
      x0: { unit: 1, values: () => bars.map(({ start }) => start) },
      size: { unit: 1, values: () => [((until - since) / bars.length) * filled] },
    },
  });
  const axis: uPlot.Axis = {
    stroke: colourOf(element, '', '--soft'),
    font: `11px ${getComputedStyle(element).fontFamily}`,
    ticks: { show: false },
  };
  // Each series is drawn up to its sum with those below, the tallest first.
  const stacked = SERIES.map((series, i) => ({
    series,
    tops: bars.map(({ values }) => sum(values.slice(0, i + 1))),
  })).reverse();
  const isBytes = measure === 'bytes';
  const options: uPlot.Options = {
    width,
    height: element.clientHeight,
    padding: [MARGINS.top, MARGINS.right, 0, 0],
    cursor: { show: false },
    legend: { show: false },
    scales: { x: { time: false, range: [since, until] }, y: { range: (_, __, most) => [0, Math.max(1, most * 1.04)] } },
    axes: [
      {
        ...axis,
        size: MARGINS.bottom,
        gap: 6,
        grid: { show: false },
        splits: () => ticks(zone, since, until, width - MARGINS.left),
        values: (_, splits) => splits.map((time) => tickText(zone.iso(time), until - since)),
      },
      {
        ...axis,
        size: MARGINS.left,
        space: 28,
        grid: { stroke: colourOf(element, '', '--rule'), width: 1 },
        incrs: Array.from({ length: 50 }, (_, i) => (isBytes ? 2 ** i : [1, 2, 5][i % 3] * 10 ** Math.floor(i / 3))),
        values: (_, splits) => splits.map((value) => (isBytes ? humanBytes(value).replace('.0', '') : compact(value))),
      },
    ],
    series: [
      {},
      ...stacked.map(({ series }) => ({
        paths,
        width: 0,
        fill: colourOf(element, series.style, '--fill'),
        points: { show: false },
      })),
    ],
  };
  return new uPlot(options, [bars.map(({ start }) => start), ...stacked.map(({ tops }) => tops)], element);
}
