import { attribute, binary, type Expression, not, present } from '../../../query/expression.js';
import type { Selection } from '../../../query/question.js';
import { valueAtRank } from '../packed/quickselect.js';
import type { PackedNumber } from '../packed/row-tests.js';
import type { PackedScanner } from '../packed/scanner.js';

/** Each part is this many times larger than the one before. */
const GROWTH = 4;

/** Returns one packed column of the selected requests. */
function packedValues(scanner: PackedScanner, selection: Selection, { column }: PackedNumber): Float64Array {
  const selected = scanner.select(selection);
  const values = new Float64Array(selected.count);
  let count = 0;
  for (const rows of scanner.rowsOf(selected)) {
    values.set(rows.numbers(column).subarray(0, rows.count), count);
    count += rows.count;
  }
  return values;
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
  const values = packedValues(scanner, selection, number);
  const given: Expression[] = [];
  for (let rank = Math.max(1, limit); rank < values.length; rank *= GROWTH) {
    const edge = valueAtRank(values, ascending ? rank : values.length - 1 - rank) - number.shift;
    const above = binary(value, '>', Math.max(0, ascending ? edge : edge - 1));
    yield [...given, ...(ascending ? [not(above), present(value)] : [above])];
    given[0] = ascending ? above : not(above);
  }
  if (!ascending) return yield given;
  yield [...given, present(value)];
  yield [not(present(value))];
}
