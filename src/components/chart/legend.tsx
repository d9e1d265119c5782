import type { JSX } from 'preact';
import { only } from '../address.js';
import { Action } from '../link.js';
import { measureText } from '../wording.js';
import { type Bar, type Series, sum } from './bars.js';

/** The classes of status that a chart has, each with its total. */
export function StatusLegend({ bars, series }: { bars: readonly Bar[]; series: readonly Series[] }): JSX.Element {
  const entries = series.map(({ name, style, measure }, i) => {
    const total = sum(bars.map(({ values }) => values[i]));
    const entry = (
      <>
        <span class={`swatch ${style}`}>{name}</span> {measureText(measure, total)}
      </>
    );
    if (total === 0) return null;
    return name === 'other' ? (
      <span key={name}>{entry}</span>
    ) : (
      <Action key={name} to={[only('status-class', name)]}>
        {entry}
      </Action>
    );
  });
  return <span class="legend">{entries}</span>;
}
