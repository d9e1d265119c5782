import { attribute, binary, type Expression, not, present } from '../../../query/expression.js';
import type { Selection } from '../../../query/question.js';
import { valueAtRank } from '../packed/quickselect.js';
import type { PackedNumber } from '../packed/row-tests.js';
import type { PackedScanner } from '../packed/scanner.js';

/** Each part is this many times larger than the one before. */
const GROWTH = 4;

/** Any edges give the right rows, so they are taken from a sample of at most this many requests, which takes 8 MiB. */
const MOST_SAMPLED = 2 ** 20;

/** Returns one packed column of every `step`th selected request. */
function sampleOf(
  scanner: PackedScanner,
  selection: Selection,
  { column }: PackedNumber,
): { values: Float64Array; step: number } {
  const selected = scanner.select(selection);
  const step = Math.ceil(selected.count / MOST_SAMPLED) || 1;
  const values = new Float64Array(Math.ceil(selected.count / step));
  let [count, row] = [0, 0];
  for (const rows of scanner.rowsOf(selected)) {
    const numbers = rows.numbers(column);
    for (; row < rows.count; row += step) values[count++] = numbers[row];
    row -= rows.count;
  }
  return { values, step };
}

/**
 * Yields conditions that cut a selection into bands by size or duration, in the listing's order. The first band has
 * about `limit` requests and each later one several times more, so listing the slowest few sorts only a few. Requests
 * that lack the number are in the last band.
 */
export function* numberBands(
  scanner: PackedScanner,
  selection: Selection,
  number: PackedNumber,
  ascending: boolean,
  limit: number,
): Generator<Expression[]> {
  const value = attribute(number.attribute);
  const { values, step } = sampleOf(scanner, selection, number);
  const given: Expression[] = [];
  for (let rank = Math.ceil(Math.max(1, limit) / step); rank < values.length; rank *= GROWTH) {
    const edge = valueAtRank(values, ascending ? rank : values.length - 1 - rank) - number.shift;
    const above = binary(value, '>', Math.max(0, ascending ? edge : edge - 1));
    yield [...given, ...(ascending ? [not(above), present(value)] : [above])];
    given[0] = ascending ? above : not(above);
  }
  if (!ascending) return yield given;
  yield [...given, present(value)];
  yield [not(present(value))];
}
