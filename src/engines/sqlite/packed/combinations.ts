import type { Expression } from '../../../query/expression.js';
import type { SelectedRows } from '../../../store/columns/selected-rows.js';
import { type GroupParts, groupParts } from './group-parts.js';
import { Grouping } from './grouping.js';
import type { PerRequest } from './keys.js';
import { Pairs } from './pairs.js';
import { largestChunkOf, type PackedScanner, type Selected } from './scanner.js';

/** The parts of the values whose combinations an aggregate counts, if the packed columns can tell them apart. */
export function combinedParts({ operands }: Expression<'combinations'>): GroupParts | undefined {
  const parts = groupParts(operands.slice(1));
  return parts?.isExact ? parts : undefined;
}

function at(numbers: PerRequest, i: number): number {
  return typeof numbers === 'number' ? numbers : numbers[i];
}

/**
 * Counts the distinct combinations in each of `size` groups. `groupsOf` numbers the groups of any of the selected
 * requests; a number beyond the last group means that the request is skipped.
 */
export function countCombinations(
  scanner: PackedScanner,
  selected: Selected,
  sum: Expression<'combinations'>,
  groupsOf: (rows: SelectedRows) => PerRequest,
  size: number,
): Uint32Array {
  const counted = scanner.where(selected, sum.operands[0]);
  const combinations = new Grouping(scanner, counted, combinedParts(sum) as GroupParts);
  const pairs = new Pairs(size, combinations.most, counted.count);
  const [lefts, rights] = [0, 1].map(() => new Int32Array(largestChunkOf(counted)));
  for (const rows of scanner.rowsOf(counted)) {
    const [groups, own] = [groupsOf(rows), combinations.groupsOf(rows)];
    let count = 0;
    for (let i = 0; i < rows.count; i++) {
      lefts[count] = at(groups, i);
      rights[count] = at(own, i);
      if (lefts[count] < size) count++;
    }
    pairs.number(lefts, rights, count, combinations.count);
  }
  return pairs.countsByLeft(size);
}
