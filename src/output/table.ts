import Table from 'cli-table3';
import { showingBlanks } from '../text/blanks.js';
import { printable } from '../text/printable.js';
import { type Cell, isNumber } from './cells.js';
import type { Sink } from './sink.js';
import { styled, widthOf, wrap } from './terminal-text.js';

/** cli-table3 takes quadratic time, so it lays out tables up to this size. Larger ones stream in the same look. */
export const MOST_LAID_OUT_ROWS = 300;
const MOST_LAID_OUT_LINES = 1000;
/** For each line of a cell, it also goes over the cell's whole text, in time that is quadratic in that. */
const LONGEST_LAID_OUT_CELL = 500;
const GAP = '  ';
/** No column is narrowed below this. */
const NARROWEST = 6;
/** Text that would be wrapped in a narrower column than this goes under its row instead. */
const READABLE = 12;
/**
 * In a table that is never wrapped, a column is padded to at most this width, so that one long URL does not widen every
 * row.
 */
const WIDEST_PADDING = 100;

/** The names of cli-table3's border characters, all of which are left out. */
const BORDERS =
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid';

/** An address, a network or a time is of no use in pieces. */
const UNBREAKABLE = /^(?:[\d.]{7,15}|(?=.*:.*:)[\da-f:.]{2,45})(?:\/\d+)?$|^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+)$/;

/** Narrows the widest column again and again until the table fits. No column gets narrower than its `least`. */
function fit(natural: readonly number[], least: readonly number[], available: number): number[] {
  const widths = natural.map((width, i) =>
    Math.max(least[i], Math.min(width, available === Infinity ? WIDEST_PADDING : available)),
  );
  for (
    let excess = widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length) - available;
    excess > 0;
    excess--
  ) {
    const shrinkable = widths.map((width, i) => (width > least[i] ? width : 0));
    const widest = Math.max(...shrinkable);
    if (widest <= NARROWEST) break;
    widths[shrinkable.indexOf(widest)]--;
  }
  return widths;
}

/** A table whose column widths come from its first rows. */
class TableLayout {
  readonly #columns: readonly string[];
  readonly #show: (cell: Cell, column: string) => string;
  readonly #sink: Pick<Sink, 'width' | 'colour'>;
  readonly #numeric: readonly boolean[];
  readonly #natural: readonly number[];
  readonly #widths: readonly number[];

  constructor(
    columns: readonly string[],
    sample: readonly (readonly Cell[])[],
    show: (cell: Cell, column: string) => string,
    sink: Pick<Sink, 'width' | 'colour'>,
  ) {
    this.#columns = columns;
    this.#show = (cell, column) => showingBlanks(show(cell, column));
    this.#sink = sink;
    this.#numeric = columns.map(
      (_, i) => sample.some((row) => isNumber(row[i])) && sample.every((row) => row[i] === null || isNumber(row[i])),
    );
    this.#natural = columns.map((name, i) =>
      sample.reduce((most, row) => Math.max(most, widthOf(this.#show(row[i], name))), widthOf(printable(name))),
    );
    const unbreakable = (i: number): number =>
      sample.reduce(
        (most, { [i]: cell }) =>
          typeof cell === 'string' && UNBREAKABLE.test(cell) ? Math.max(most, cell.length) : most,
        0,
      );
    const isEmpty = (i: number): boolean => sample.length > 0 && sample.every((row) => row[i] === null);
    const least = columns.map((_, i) => (this.#numeric[i] || isEmpty(i) ? this.#natural[i] : unbreakable(i)));
    this.#widths = fit(this.#natural, least, sink.width);
  }

  /** The column of long text that the others leave too little room for, if there is one. */
  get squeezed(): number | undefined {
    const lacking = this.#natural.map((width, i) => (this.#widths[i] < READABLE ? width - this.#widths[i] : 0));
    const most = Math.max(...lacking);
    return most > 0 && this.#columns.length > 1 ? lacking.indexOf(most) : undefined;
  }

  /** The header and all the rows. */
  whole(rows: readonly (readonly Cell[])[]): string {
    const cells = [...this.#header(), ...rows.map((row) => this.#cells(row))];
    const lines = cells.reduce((sum, row) => sum + Math.max(...row.map((cell) => cell.length)), 0);
    const overflows = this.#sink.width === Infinity && this.#natural.some((width, i) => width > this.#widths[i]);
    const hasLongCell = this.#natural.some((width) => width > LONGEST_LAID_OUT_CELL);
    if (rows.length > MOST_LAID_OUT_ROWS || lines > MOST_LAID_OUT_LINES || overflows || hasLongCell)
      return this.head() + this.body(rows);
    const table = new Table({
      chars: { ...Object.fromEntries(BORDERS.split(' ').map((name) => [name, ''])), middle: GAP },
      style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
      colAligns: this.#numeric.map((isNumeric) => (isNumeric ? 'right' : 'left')),
    });
    table.push(...cells.map((row) => row.map((cell) => cell.join('\n'))));
    const drawn = table
      .toString()
      .split('\n')
      .map((line) => line.trimEnd());
    const headLines = Math.max(...cells[0].map((cell) => cell.length));
    return `${drawn.map((line, i) => (i <= headLines ? styled(line, i < headLines ? 'bold' : 'dim', this.#sink.colour) : line)).join('\n')}\n`;
  }

  head(): string {
    const [names, rule] = this.#header().map((row) => this.#lines(row).trimEnd());
    return `${styled(names, 'bold', this.#sink.colour)}\n${styled(rule, 'dim', this.#sink.colour)}\n`;
  }

  body(rows: readonly (readonly Cell[])[]): string {
    return rows.map((row) => this.#lines(this.#cells(row))).join('');
  }

  #header(): string[][][] {
    return [
      this.#columns.map((name, i) => wrap(printable(name), this.#widths[i])),
      this.#widths.map((width) => ['─'.repeat(width)]),
    ];
  }

  #cells(row: readonly Cell[]): string[][] {
    return row.map((cell, i) => {
      const text = this.#show(cell, this.#columns[i]);
      return this.#sink.width === Infinity || this.#numeric[i] || UNBREAKABLE.test(text)
        ? [text]
        : wrap(text, this.#widths[i]);
    });
  }

  #lines(cells: readonly (readonly string[])[]): string {
    let text = '';
    for (let n = 0; cells.some((cell) => n < cell.length); n++) {
      const padded = cells.map((cell, i) => {
        const padding = ' '.repeat(Math.max(0, this.#widths[i] - widthOf(cell[n] ?? '')));
        return this.#numeric[i] ? padding + (cell[n] ?? '') : (cell[n] ?? '') + padding;
      });
      text += `${padded.join(GAP).trimEnd()}\n`;
    }
    return text;
  }
}

type Rows = readonly (readonly Cell[])[];
export type Layout = Pick<TableLayout, 'whole' | 'head' | 'body'>;

/** Long text that would be squeezed into a sliver gets a line of its own under each row instead. */
export function layOut(
  columns: readonly string[],
  sample: Rows,
  show: (cell: Cell, column: string) => string,
  sink: Pick<Sink, 'width' | 'colour'>,
): Layout {
  const layout = new TableLayout(columns, sample, show, sink);
  const below = layout.squeezed;
  if (below === undefined) return layout;
  const others = (rows: Rows): Rows => rows.map((row) => row.toSpliced(below, 1));
  const upper = layOut(columns.toSpliced(below, 1), others(sample), show, sink);
  const under = (text: string): string =>
    text === ''
      ? ''
      : wrap(text, Math.max(NARROWEST, sink.width - GAP.length))
          .map((line) => `${GAP}${line}\n`)
          .join('');
  const head = (): string => upper.head().replace(/[^\n]*\n$/, (rule) => under(printable(columns[below])) + rule);
  const body = (rows: Rows): string =>
    rows.map((row) => upper.body(others([row])) + under(show(row[below], columns[below]))).join('');
  return { head, body, whole: (rows) => head() + body(rows) };
}
