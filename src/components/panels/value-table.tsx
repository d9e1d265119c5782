import type { ComponentChildren, JSX, Ref } from 'preact';
import type { Row, Value } from '../../query/question.js';
import type { Change } from '../address.js';
import { Clipped } from '../clipped.js';
import { Action } from '../link.js';
import { useSurface } from '../surface.js';
import { Status } from '../triage/evidence.js';
import { labelOf, measureText, shortened } from '../wording.js';

const AUDIENCES: Readonly<Record<string, string>> = { hostile: '(attackers)', unknown: '(may be people)' };

export function valueText(value: Value): string {
  return value === null ? '(none)' : shortened(value) || '(empty)';
}

let regions: Intl.DisplayNames | undefined;

function countryName(code: string): string | undefined {
  regions ??= new Intl.DisplayNames('en', { type: 'region', fallback: 'none' });
  return regions.of(code);
}

/** What a code or a term means, to stand beside it. */
export function Gloss({ dimension, value }: { dimension: string; value: Value }): JSX.Element | null {
  const isCountry = dimension === 'country' && /^[A-Z]{2}$/.test(String(value));
  const words = isCountry ? countryName(String(value)) : dimension === 'audience' && AUDIENCES[String(value)];
  return words ? <span class="soft"> {words}</span> : null;
}

/** A dimension's value on one line. */
export function ValueName({ dimension, value }: { dimension: string; value: Value }): JSX.Element {
  if (value !== null && /^status(?:-class)?$/.test(dimension)) return <Status status={value} named />;
  return (
    <>
      <Clipped text={valueText(value)} />
      <Gloss dimension={dimension} value={value} />
    </>
  );
}

export interface ValueTableProps {
  readonly heading: string;
  readonly rows: readonly Row[];
  readonly columns: readonly string[];
  /** The column that the rows are in the order of. */
  readonly sort?: string;
  readonly isReversed?: boolean;
  /** The content of a row's first cell. */
  nameOf(row: Row, place: number): ComponentChildren;
  /** The length of a row's bar. By default its value in the column `sort`. */
  barOf?(row: Row): number;
  textOf?(row: Row, column: string): string;

  /* For the explorer. */
  readonly table?: Ref<HTMLTableElement>;
  keyOf?(row: Row): string;
  /** Where a number leads, if anywhere. */
  behind?(row: Row, column: string): Change[] | undefined;
  sortBy?(column: string): void;
  onKeyDown?(event: KeyboardEvent): void;

  /* For the static page, whose script sorts the rows that it has. */
  /** The rows after these are hidden, until another order needs them. */
  readonly shown?: number;
  /** For a column, how many rows are right when they are sorted by it. */
  readonly ranked?: Readonly<Record<string, number>>;
}

function Heads({ heading, columns, sort, isReversed, sortBy, ranked }: ValueTableProps): JSX.Element {
  return (
    <tr>
      <th scope="col">{heading}</th>
      {columns.map((name) => (
        <th
          scope="col"
          key={name}
          class={name}
          data-ranked={ranked?.[name]}
          aria-sort={name === sort ? (isReversed ? 'ascending' : 'descending') : undefined}
        >
          {sortBy ? (
            <button
              type="button"
              title={`Sort all values by ${labelOf(name).toLowerCase()}`}
              onClick={() => sortBy(name)}
            >
              {labelOf(name)}
            </button>
          ) : (
            labelOf(name)
          )}
        </th>
      ))}
    </tr>
  );
}

/** Values with their measures, and a bar behind each. */
export function ValueTable(props: ValueTableProps): JSX.Element {
  const { rows, columns, sort = columns[0], shown = rows.length, nameOf, keyOf, behind } = props;
  const { barOf = (row) => Number(row[sort]) || 0, textOf = (row, name) => measureText(name, row[name]) } = props;
  const isStatic = !useSurface().navigation;
  const most = rows.reduce((greatest, row) => Math.max(greatest, barOf(row)), 0) || 1;
  const cell = (row: Row, name: string): JSX.Element => {
    const to = isStatic || row[name] === null ? undefined : behind?.(row, name);
    return (
      <td key={name} class={name} data-value={isStatic ? Number(row[name] ?? 0) : undefined}>
        {to ? (
          <Action to={to} title="List these requests" tabIndex={-1}>
            {textOf(row, name)}
          </Action>
        ) : (
          textOf(row, name)
        )}
      </td>
    );
  };
  // The static page's policy forbids inline styles, and an SVG takes its width as an attribute.
  return (
    <table class="values" ref={props.table} onKeyDown={props.onKeyDown}>
      <thead>
        <Heads {...props} />
      </thead>
      <tbody>
        {rows.map((row, i) => (
          <tr key={keyOf?.(row)} hidden={i >= shown} data-row={isStatic ? undefined : true}>
            <th scope="row">
              <svg width={`${Math.ceil((barOf(row) / most) * 100)}%`} />
              {nameOf(row, i)}
            </th>
            {columns.map((name) => cell(row, name))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
