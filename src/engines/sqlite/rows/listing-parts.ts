import { isAttribute } from '../../../query/expression.js';
import { type Listing, narrowed, type Selection } from '../../../query/question.js';
import { packedNumberOf } from '../packed/row-tests.js';
import type { PackedScanner } from '../packed/scanner.js';
import type { Compiled } from '../sql/statement.js';
import { numberBands } from './number-bands.js';
import { overSelectedRows } from './rows-by-id.js';

/*
 * Sorting every request to show the first few would be slow. So a listing is cut into parts that are already in order:
 * stretches of time, or bands of size or duration. Each part is sorted only when the reader gets to it.
 */

/** Each part is this many times larger than the one before. */
const GROWTH = 4;

function stretches(scanner: PackedScanner, selection: Selection, ascending: boolean): [since: number, until: number][] {
  const { since = 0, until = Number.MAX_SAFE_INTEGER } = selection;
  const { parts } = scanner.select({ ...selection, conditions: [] });
  const marks = parts.map(({ chunk }) => (ascending ? chunk.min_time : chunk.max_time + 1));
  marks.sort((a, b) => (ascending ? a - b : b - a));
  const bounds = new Set([ascending ? since : until]);
  for (let i = 1; i < marks.length; i *= GROWTH) if (marks[i] > since && marks[i] < until) bounds.add(marks[i]);
  const ordered = [...bounds, ascending ? until : since];
  return ordered.slice(1).map((bound, i) => (ascending ? [ordered[i], bound] : [bound, ordered[i]]));
}

/** Yields selections that together cover the listing, in its order. */
function* partsOf({ selection, order: [first] = [], limit }: Listing, scanner: PackedScanner): Generator<Selection> {
  const ascending = first?.ascending ?? false;
  const number = first && packedNumberOf(first.by);
  if (first && isAttribute(first.by, 'time_ms')) {
    for (const [since, until] of stretches(scanner, selection, ascending)) yield { ...selection, since, until };
  } else if (number && limit !== undefined) {
    for (const band of numberBands(scanner, selection, number, ascending, limit)) yield narrowed(selection, ...band);
  } else yield selection;
}

/**
 * Yields the statements to run, in order. Each has the listing's limit, so the caller must cut the joined rows to that
 * limit.
 */
export function* listingParts(listing: Listing, scanner: PackedScanner): Generator<Compiled> {
  for (const selection of partsOf(listing, scanner)) yield overSelectedRows({ ...listing, selection }, scanner);
}
