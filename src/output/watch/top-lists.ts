import type { Row } from '../../query/question.js';
import { humanCell } from '../humanise.js';
import { widthOf } from '../terminal-text.js';
import { type Line, padded, shortened } from './line.js';

/* The lists of top values, side by side where there is room, in bands one below the other. */

interface List {
  readonly name: string;
  readonly rows: readonly Row[];
  /** The width that its longest value needs. */
  readonly wanted: number;
}

/** Each column with its heading and width. If there is no room for all, the last are dropped first. */
const COLUMNS = [
  ['requests', 'requests', 10],
  ['share', 'share', 7],
  ['p95', 'p95', 9],
  ['error_rate', 'errors', 7],
] as const;
type Column = (typeof COLUMNS)[number];
const GAP = 3;
/** A blank line, a heading and one row. */
const LEAST_BAND = 3;
/** A list counts as fitting if it has this much for its values, or all that they need. */
const ENOUGH = 24;
const AMPLE = 48;

function listOf(name: string, rows: readonly Row[]): List {
  const longest = rows.reduce(
    (most, row) => Math.max(most, widthOf(humanCell(row[name], name).slice(0, 300))),
    widthOf(name),
  );
  // In steps, so that the layout does not move with every new value.
  return { name, rows, wanted: Math.ceil(longest / 8) * 8 };
}

function leastWidth({ wanted }: List): number {
  return Math.min(wanted, ENOUGH) + COLUMNS[0][2];
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}

function bandsOf(lists: readonly List[], width: number): List[][] {
  const bands: List[][] = [];
  for (const list of lists) {
    const band = bands.at(-1);
    if (band && sum(band.map((each) => leastWidth(each) + GAP)) + leastWidth(list) <= width) band.push(list);
    else bands.push([list]);
  }
  return bands;
}

interface Layout {
  readonly list: List;
  valueWidth: number;
  readonly columns: Column[];
}

/** Spare room goes to values that would be cut, then to further columns, and the rest to very long values. */
function layoutsOf(band: readonly List[], width: number): Layout[] {
  const layouts = band.map((list): Layout => {
    const valueWidth = Math.max(1, Math.min(width, leastWidth(list)) - COLUMNS[0][2]);
    return { list, valueWidth, columns: [COLUMNS[0]] };
  });
  let spare = width + GAP - sum(layouts.map(({ valueWidth }) => valueWidth + COLUMNS[0][2] + GAP));
  const widen = (most: number): void => {
    for (const layout of layouts) {
      const more = Math.max(0, Math.min(spare, Math.min(layout.list.wanted, most) - layout.valueWidth));
      layout.valueWidth += more;
      spare -= more;
    }
  };
  widen(AMPLE);
  for (const column of COLUMNS.slice(1)) {
    for (const { list, columns } of layouts) {
      if (spare < column[2] || !list.rows.some((row) => typeof row[column[0]] === 'number')) continue;
      columns.push(column);
      spare -= column[2];
    }
  }
  widen(Infinity);
  return layouts;
}

/** Line 0 is the heading. */
function lineOf({ list: { name, rows }, valueWidth, columns }: Layout, n: number): Line {
  const row: Row | undefined = rows[n - 1];
  const value = n === 0 ? name : row ? humanCell(row[name], name) : '';
  const numbers = columns.map(([key, heading, size]) =>
    (n === 0 ? heading : row ? humanCell(row[key], key) : '').padStart(size),
  );
  const text = padded(shortened(value, valueWidth, true), valueWidth);
  if (n === 0)
    return [
      [text, 'bold'],
      [numbers.join(''), 'dim'],
    ];
  return [[text], [numbers[0]], [numbers.slice(1).join(''), 'dim']];
}

/** At most `height` lines, with a blank one before each band. Short bands leave their room to the others. */
export function topLists(top: Readonly<Record<string, readonly Row[]>>, width: number, height: number): Line[] {
  const all = bandsOf(
    Object.entries(top).map(([name, rows]) => listOf(name, rows)),
    width,
  );
  const fits = all.length * LEAST_BAND <= height;
  const bands = fits ? all : all.slice(0, Math.max(0, Math.floor((height - 1) / LEAST_BAND)));
  const needs = bands.map((band) => 2 + Math.max(...band.map(({ rows }) => rows.length)));
  const room = fits ? height : height - 1;
  let most = Math.max(0, ...needs);
  while (most > LEAST_BAND && sum(needs.map((need) => Math.min(need, most))) > room) most--;
  const lines = bands.flatMap((band, i) => {
    const layouts = layoutsOf(band, width);
    const joined = (n: number): Line =>
      layouts.flatMap((layout, j): Line => [[' '.repeat(j > 0 ? GAP : 0)], ...lineOf(layout, n)]);
    return [[], ...Array.from({ length: Math.min(needs[i], most) - 1 }, (_, n) => joined(n))];
  });
  const left = all.slice(bands.length).flat();
  return fits || height < 1 ? lines : [...lines, [[`No room for ${left.map(({ name }) => name).join(', ')}.`, 'dim']]];
}
