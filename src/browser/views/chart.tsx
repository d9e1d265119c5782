import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { between } from '../../components/address.js';
import { measureText, spanText } from '../../components/wording.js';
import { useHeld } from '../state/being-read.js';
import { useScreen } from '../state/screen.js';
import { useIsDark } from '../state/theme.js';
import { go } from '../state/url-state.js';
import { type Bar, SERIES, sum } from './bars.js';
import { drawBars, MARGINS } from './plot.js';

/** The bar that is pointed at, and the one where a drag began. */
interface Pointing {
  readonly at: number;
  readonly from?: number;
}

const INSET = `${MARGINS.top}px ${MARGINS.right}px ${MARGINS.bottom}px ${MARGINS.left}px`;

/** Bars that zoom when dragged over, by mouse, finger or keys. uPlot's own cursor knows only the mouse. */
export function Chart({ bars: latest, measure }: { bars: readonly Bar[]; measure: string }): JSX.Element {
  const { zone } = useScreen();
  const isDark = useIsDark();
  const canvas = useRef<HTMLDivElement>(null);
  const [pointing, setPointing] = useState<Pointing>();
  const bars = useHeld(latest, measure, pointing?.from !== undefined);
  useLayoutEffect(() => {
    const element = canvas.current as HTMLElement;
    let plot = drawBars(element, bars, zone, measure);
    const observer = new ResizeObserver(() => {
      if (element.clientWidth === plot.width && element.clientHeight === plot.height) return;
      plot.destroy();
      plot = drawBars(element, bars, zone, measure);
    });
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [bars, isDark]);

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
    const at = pointing?.at ?? bars.length - 1;
    const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: bars.length - 1 }[event.key];
    if (event.key === 'Enter' && pointing) zoom(pointing);
    if (event.key === 'Escape') setPointing(undefined);
    if (next === undefined || event.altKey) return;
    event.preventDefault();
    setPointing({
      at: Math.max(0, Math.min(bars.length - 1, next)),
      from: event.shiftKey ? (pointing?.from ?? at) : undefined,
    });
  };

  const shown = pointing ? chosen(pointing) : [];
  const percent = (time: number): number => ((time - since) / (until - since)) * 100;
  const [left, right] = shown.length > 0 ? [percent(shown[0].start), percent(shown[shown.length - 1].end)] : [0, 0];
  const sums = SERIES.map((_, i) => sum(shown.map(({ values }) => values[i])));
  return (
    <div class="chart">
      <div class="canvas" ref={canvas} />
      <div
        class="over"
        style={{ inset: INSET }}
        role="slider"
        tabIndex={0}
        aria-label="Timeline. Arrow keys move, Shift selects, Enter zooms."
        aria-valuemin={0}
        aria-valuemax={bars.length - 1}
        aria-valuenow={pointing?.at ?? bars.length - 1}
        aria-valuetext={
          shown.length > 0 ? `${spanText(...endsOf(shown))}: ${measureText(measure, sum(sums))}` : undefined
        }
        onKeyDown={onKeyDown}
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
              {SERIES.map(
                ({ style, name }, i) =>
                  sums[i] > 0 && (
                    <p key={name}>
                      <span class={`swatch ${style}`}>{name}</span> {measureText(measure, sums[i])}
                    </p>
                  ),
              )}
              <p>
                <span>All</span> {measureText(measure, sum(sums))}
              </p>
            </div>
          </>
        )}
      </div>
    </div>
  );
}
