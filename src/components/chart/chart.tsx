import type { ComponentChildren, JSX } from 'preact';
import type { Zone } from '../../time/zone.js';
import { type Bar, type Series, sum } from './bars.js';
import { timeTicks, valueTicks } from './ticks.js';

/* Every place is in percent of the plot. So a chart fits any size with no script, and its labels keep their size. */

export interface ChartProps {
  readonly title: string;
  readonly bars: readonly Bar[];
  readonly series: readonly Series[];
  /** The series to draw as lines. Without any, all are stacked as bars. */
  readonly lines?: readonly Series[];
  readonly zone: Zone;
}

const BAR_SHARE = 0.8;
const WIDEST_BAR = 8;
/** One server error among a million requests should still be seen. */
const LOWEST_BAR = 0.5;

const rounded = (value: number): number => Math.round(value * 100) / 100;

/** How far across the chart a time is. */
export function percentAt(bars: readonly Bar[], time: number): number {
  return rounded(((time - bars[0].start) / (bars[bars.length - 1].end - bars[0].start)) * 100);
}

function stackedPath(bars: readonly Bar[], place: number, scale: number): string {
  const parts = bars.map(({ start, end, values }) => {
    if (!values[place]) return '';
    const [left, right] = [percentAt(bars, start), percentAt(bars, end)];
    const width = rounded(Math.min((right - left) * BAR_SHARE, WIDEST_BAR));
    const [x, y] = [(left + right - width) / 2, 100 - sum(values.slice(0, place)) * scale].map(rounded);
    return `M${x} ${y}h${width}v${-rounded(Math.max(values[place] * scale, LOWEST_BAR))}h${-width}z`;
  });
  return parts.join('');
}

/** The unbroken stretches of a line, as points. */
function runsOf(bars: readonly Bar[], place: number, scale: number): [x: number, y: number][][] {
  const runs: [number, number][][] = [[]];
  for (const { start, end, values } of bars) {
    const value = values[place];
    if (value === null) runs.push([]);
    else runs[runs.length - 1].push([percentAt(bars, (start + end) / 2), rounded(100 - value * scale)]);
  }
  return runs.filter((run) => run.length > 0);
}

function Line({ runs, style }: { runs: [number, number][][]; style: string }): JSX.Element {
  return (
    <g class={style}>
      <path class="area" d={runs.map((run) => `M${run[0][0]} 100 ${run.join(' ')}V100z`).join('')} />
      <path class="line" d={runs.map((run) => `M${run.join(' ')}h0`).join('')} />
    </g>
  );
}

/** `children` lie over the plot, for pointing at it. */
export function Chart(props: ChartProps & { children: ComponentChildren }): JSX.Element {
  const { title, bars, series, lines, zone, children } = props;
  const places = lines?.map((line) => series.indexOf(line));
  const tops = bars.flatMap(({ values }) => places?.map((place) => values[place] ?? 0) ?? sum(values));
  const ticks = valueTicks(Math.max(...tops), (lines ?? series)[0].measure);
  const scale = 100 / ticks[ticks.length - 1].value;
  return (
    <div class="chart">
      <div class="plot">
        <svg role="img" aria-label={title}>
          {ticks.map(({ value, text }) => (
            <svg key={value} y={`${rounded(100 - value * scale)}%`} role="presentation">
              <line x2="100%" />
              <text class="y" x="-8" y="4">
                {text}
              </text>
            </svg>
          ))}
          {timeTicks(bars, zone).map(({ time, text, isSpare }) => (
            <text key={time} class={isSpare ? 'spare' : undefined} x={`${percentAt(bars, time)}%`} y="100%" dy="17">
              {text}
            </text>
          ))}
          <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="presentation">
            {places
              ? places
                  .toReversed()
                  .map((place) => <Line key={place} runs={runsOf(bars, place, scale)} style={series[place].style} />)
              : series.map(({ style }, place) => (
                  <path key={style} class={style} d={stackedPath(bars, place, scale)} />
                ))}
          </svg>
        </svg>
        {children}
      </div>
    </div>
  );
}
