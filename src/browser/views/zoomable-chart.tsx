import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { between } from '../../components/address.js';
import { type Bar, sum } from '../../components/chart/bars.js';
import { Chart, type ChartProps, percentAt } from '../../components/chart/chart.js';
import { measureText, spanText } from '../../components/wording.js';
import { useHeld } from '../state/being-read.js';
import { go } from '../state/url-state.js';

/** The bar that is pointed at, and the one where a drag began. */
interface Pointing {
  readonly at: number;
  readonly from?: number;
}

interface Reading {
  readonly name: string;
  readonly style?: string;
  readonly text: string;
}

/** The values of some bars. Those of lines, such as people, do not add up, so only one bar's are told. */
function readingsOf(shown: readonly Bar[], { series, lines }: ChartProps): Reading[] {
  if (lines && shown.length > 1) return [];
  const readings = series.flatMap(({ name, style, measure }, i) => {
    const value = lines ? shown[0].values[i] : sum(shown.map(({ values }) => values[i]));
    return lines || value ? { name, style, text: measureText(measure, value) } : [];
  });
  const all = sum(shown.flatMap(({ values }) => values));
  return lines ? readings : [...readings, { name: 'All', text: measureText(series[0].measure, all) }];
}

/** A chart that zooms when dragged over, by mouse, finger or keys. */
export function ZoomableChart(props: ChartProps): JSX.Element {
  const { title, zone } = props;
  const [pointing, setPointing] = useState<Pointing>();
  const bars = useHeld(props.bars, title, pointing?.from !== undefined);
  const [since, until] = [bars[0].start, bars[bars.length - 1].end];
  const chosen = ({ at, from = at }: Pointing): readonly Bar[] =>
    bars.slice(Math.min(at, from), Math.max(at, from) + 1);
  const endsOf = (some: readonly Bar[]): [string, string] => [
    zone.iso(some[0].start),
    zone.iso(some[some.length - 1].end),
  ];
  const barAt = ({ clientX, currentTarget }: PointerEvent): number => {
    const { left, width } = (currentTarget as HTMLElement).getBoundingClientRect();
    const time = since + ((clientX - left) / width) * (until - since);
    return Math.max(
      0,
      bars.findLastIndex(({ start }) => start <= time),
    );
  };
  const zoom = (to: Pointing): void => {
    setPointing(undefined);
    if (chosen(to).length > 0) go(between(...endsOf(chosen(to))));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const at = Math.min(pointing?.at ?? Infinity, bars.length - 1);
    const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: bars.length - 1 }[event.key];
    if (event.key === 'Enter') zoom({ ...pointing, at });
    if (event.key === 'Escape') setPointing(undefined);
    if (next === undefined || event.altKey) return;
    event.preventDefault();
    setPointing({
      at: Math.max(0, Math.min(bars.length - 1, next)),
      from: event.shiftKey ? (pointing?.from ?? at) : undefined,
    });
  };

  const shown = pointing ? chosen(pointing) : [];
  const [left, right] = [shown[0]?.start, shown.at(-1)?.end].map((time = since) => percentAt(bars, time));
  const readings = shown.length > 0 ? readingsOf(shown, props) : [];
  const told = readings.map(({ name, text }) => `${name} ${text}`).join(', ');
  return (
    <Chart {...props} bars={bars}>
      <div
        class="over"
        role="slider"
        tabIndex={0}
        aria-label="Timeline. Arrow keys move, Shift selects, Enter zooms."
        aria-valuemin={0}
        aria-valuemax={bars.length - 1}
        aria-valuenow={pointing?.at ?? bars.length - 1}
        aria-valuetext={shown.length > 0 ? `${spanText(...endsOf(shown))}: ${told}` : undefined}
        onKeyDown={onKeyDown}
        onFocus={({ currentTarget }) => currentTarget.matches(':focus-visible') && setPointing({ at: bars.length - 1 })}
        onBlur={() => setPointing(undefined)}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          setPointing({ at: barAt(event), from: barAt(event) });
        }}
        onPointerMove={(event) => {
          const [at, isDragging] = [barAt(event), event.buttons !== 0];
          setPointing((old) => ({ at, from: isDragging ? old?.from : undefined }));
        }}
        onPointerUp={(event) => pointing?.from !== undefined && zoom({ at: barAt(event), from: pointing.from })}
        onPointerLeave={() => setPointing(undefined)}
      >
        {shown.length > 0 && (
          <>
            <div class="band" style={{ left: `${left}%`, width: `${right - left}%` }} />
            <div
              class="tip"
              style={
                left + right > 100 ? { right: `${Math.min(100 - left, 45)}%` } : { left: `${Math.min(right, 45)}%` }
              }
            >
              <b>{spanText(...endsOf(shown))}</b>
              {readings.map(({ name, style, text }) => (
                <p key={name}>
                  <span class={style && `swatch ${style}`}>{name}</span> {text}
                </p>
              ))}
            </div>
          </>
        )}
      </div>
    </Chart>
  );
}
