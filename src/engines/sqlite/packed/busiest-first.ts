import type { Question } from '../../../query/question.js';
import { DICTIONARY_NAMES } from '../../../store/columns/batch.js';
import type { GroupParts } from './group-parts.js';
import type { PackedScanner, Selected } from './scanner.js';
import { GreatestFew } from './select.js';
import type { Tally } from './tally.js';

/*
 * No target has more requests than its path. So the busiest targets can be sought among the requests of the busiest
 * paths, and most queries are never looked at. The same holds for any two values, and for bytes.
 */

export interface Counted {
  readonly tally: Tally;
  readonly groups: Int32Array;
  /** Whether `groups` are those of the answer, before its limit. */
  readonly isFinal: boolean;
}

/** How many values are tried at first, for each row of the answer. */
const FIRST_TRY = 4;

/** Groups that include all within the question's limit, or undefined if that takes counting most requests anyway. */
export function countBusiest(
  scanner: PackedScanner,
  { order: [first] = [], limit }: Question,
  { bySource }: GroupParts,
  selected: Selected,
  tallyOf: (selected: Selected, parts: GroupParts) => Tally,
  count: (selected: Selected) => Counted,
): Counted | undefined {
  const sum = first?.by;
  if (!limit || limit >= selected.count || first?.ascending || (sum?.kind !== 'requests' && sum?.kind !== 'bytes'))
    return undefined;
  // The widest dictionary is the one that is dear to read.
  const name = DICTIONARY_NAMES.filter((each) => bySource.has(each))
    .sort((a, b) => scanner.idLimit(a) - scanner.idLimit(b))
    .at(-2);
  if (!name) return undefined;
  const coarse = tallyOf(selected, { bySource: new Map([[name, bySource.get(name) ?? []]]), isExact: true });
  const [totalOf, requests] = [coarse.valueOf(sum), coarse.requests()];
  const { codeOfId = () => 0 } = coarse.grouping.keys[0];
  const greatest = new GreatestFew(FIRST_TRY * limit);
  for (let code = 0; code < requests.length; code++) greatest.add(totalOf(code));

  // The second round is the last: more requests can only raise what the last of the leaders has.
  for (let floor = greatest.least(); floor > 0; ) {
    let kept = 0;
    for (let code = 0; code < requests.length; code++) if (totalOf(code) > floor) kept += requests[code];
    if (kept > selected.count / 2) return undefined;
    const allowed = new Uint8Array(scanner.idLimit(name));
    for (let id = 0; id < allowed.length; id++) if (totalOf(codeOfId(id)) > floor) allowed[id] = 1;
    const counted = count(scanner.having(selected, name, allowed, JSON.stringify([bySource.get(name), sum, floor])));
    if (!counted.isFinal) return undefined;
    const own = counted.tally.valueOf(sum);
    const leaders = new GreatestFew(limit);
    for (const group of counted.groups) leaders.add(own(group));
    if (leaders.least() > floor) return counted;
    floor = leaders.least() - 1;
  }
  return undefined;
}
