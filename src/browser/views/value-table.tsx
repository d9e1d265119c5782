import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { type Change, only, setting, statusFrom, viewing, without } from '../../components/address.js';
import { Clipped } from '../../components/clipped.js';
import { IconButton } from '../../components/icon.js';
import { Status } from '../../components/triage/evidence.js';
import { labelOf, measureText, shortened, unitOf } from '../../components/wording.js';
import type { Row } from '../../query/question.js';
import { moveAmongRows } from '../parts/row-keys.js';
import { useHeld, useIsBeingRead } from '../state/being-read.js';
import { go } from '../state/url-state.js';

interface ValueTableProps {
  readonly dimension: string;
  readonly rows: readonly Row[];
  /** The question that the rows answer. */
  readonly question: string;
  readonly columns: readonly string[];
  readonly limit: number;
  readonly sort: string;
  readonly isReversed: boolean;
  sortBy(measure: string): void;
}

/** Updates the figures and keeps the rows in their order on the screen. New values are added only if there is room. */
function inPlace(dimension: string, limit: number, shown: readonly Row[], latest: readonly Row[]): Row[] {
  return [...new Map([...shown, ...latest].map((row) => [row[dimension], row])).values()].slice(0, limit);
}

/** Where a click on a measure leads: to the requests behind it, such as the errors or the slowest. */
function behind(measure: string): Change[] {
  const sort = measure === 'bytes' ? 'bytes' : unitOf(measure) === 'ms' ? 'duration' : undefined;
  const errors =
    measure === 'error_rate' ? [statusFrom(400)] : measure === 'server_error_rate' ? [statusFrom(500)] : [];
  return [...errors, viewing('requests'), setting({ sort, reverse: undefined })];
}

export function ValueTable(props: ValueTableProps): JSX.Element {
  const { dimension, columns, sort, isReversed, sortBy } = props;
  const table = useRef<HTMLTableElement>(null);
  const rows = useHeld(props.rows, props.question, useIsBeingRead(table), (shown, latest) =>
    inPlace(dimension, props.limit, shown, latest),
  );
  const most = rows.reduce((greatest, row) => Math.max(greatest, Number(row[sort]) || 0), 0);
  return (
    <table class="values" ref={table} onKeyDown={moveAmongRows}>
      <thead>
        <tr>
          <th scope="col">{labelOf(dimension)}</th>
          {columns.map((name) => (
            <th
              scope="col"
              key={name}
              class={name}
              aria-sort={name === sort ? (isReversed ? 'ascending' : 'descending') : undefined}
            >
              <button
                type="button"
                title={`Sort all values by ${labelOf(name).toLowerCase()}`}
                onClick={() => sortBy(name)}
              >
                {labelOf(name)}
              </button>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, i) => {
          const value = row[dimension];
          const text = value === null ? '(none)' : shortened(value) || '(empty)';
          return (
            <tr key={JSON.stringify(value)} data-row>
              <th scope="row">
                <div class="value">
                  <i class="bar" style={{ width: `${most > 0 ? ((Number(row[sort]) || 0) / most) * 100 : 0}%` }} />
                  <button
                    type="button"
                    class={value === null || value === '' ? 'soft' : ''}
                    title={text}
                    tabIndex={i === 0 ? 0 : -1}
                    onClick={() => go(only(dimension, value))}
                  >
                    {value !== null && /^status(?:-class)?$/.test(dimension) ? (
                      <Status status={value} named />
                    ) : (
                      <Clipped text={text} />
                    )}
                  </button>
                  <IconButton
                    name="exclude"
                    label={`Exclude ${text}`}
                    tabIndex={-1}
                    onClick={() => go(without(dimension, value))}
                  />
                </div>
              </th>
              {columns.map((name) => (
                <td key={name} class={name === sort ? name : `${name} soft`}>
                  <button
                    type="button"
                    title="List these requests"
                    tabIndex={-1}
                    onClick={() => go(only(dimension, value), ...behind(name))}
                  >
                    {measureText(name, row[name])}
                  </button>
                </td>
              ))}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
