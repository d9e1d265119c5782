import type { Question } from '../../../query/question.js';
import { ID_TABLES } from '../../../store/columns/dictionaries.js';
import { scratch } from '../dictionary/scratch.js';
import type { GroupParts } from './group-parts.js';
import { NthGreatest } from './quickselect.js';
import type { PackedScanner, Selected } from './scanner.js';
import type { Tally } from './tally.js';

/*
 * Speeds up `top` over two or more dictionaries, such as a target's path and query. No target has more requests than
 * its path. So the top targets are sought only among the requests of the top paths, and most queries are never read.
 * The same bound holds for any combination of values, and for bytes.
 */

export interface Counted {
  readonly tally: Tally;
  readonly groups: Int32Array;
  /** True if `groups` are groups of the answer, and include all within its limit. Otherwise SQL still merges or filters them. */
  readonly isFinal: boolean;
}

/** The first round keeps this many values for each row of the answer. */
const CANDIDATES_PER_ROW = 4;

/** Counts a subset of the groups that includes all within the limit. Returns undefined if that would save little. */
export function countTopCombinations(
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
  // Rank by the second largest dictionary, so that little of the largest one has to be read.
  const name = ID_TABLES.filter((each) => bySource.has(each))
    .sort((a, b) => scanner.idLimit(a) - scanner.idLimit(b))
    .at(-2);
  if (!name) return undefined;
  const coarse = tallyOf(selected, { bySource: new Map([[name, bySource.get(name) ?? []]]), isExact: true });
  const [totalOf, requests] = [coarse.valueOf(sum), coarse.requests()];
  const { codeOfId = () => 0 } = coarse.grouping.keys[0];
  const greatest = new NthGreatest(CANDIDATES_PER_ROW * limit);
  for (let code = 0; code < requests.length; code++) greatest.add(totalOf(code));

  // Each round counts the requests of the values whose total is above `floor`. It succeeds if the last group within the
  // limit is above `floor` too. Otherwise `floor` drops below that group's total, and the second round must succeed.
  for (let floor = greatest.value(); floor > 0; ) {
    let kept = 0;
    for (let code = 0; code < requests.length; code++) if (totalOf(code) > floor) kept += requests[code];
    if (kept > selected.count / 2) return undefined;
    const allowed = scratch(new Uint8Array(scanner.idLimit(name)));
    for (let id = 0; id < allowed.length; id++) if (totalOf(codeOfId(id)) > floor) allowed[id] = 1;
    const counted = count(scanner.withIds(selected, name, allowed, JSON.stringify([bySource.get(name), sum, floor])));
    if (!counted.isFinal) return undefined;
    const own = counted.tally.valueOf(sum);
    const leaders = new NthGreatest(limit);
    for (const group of counted.groups) leaders.add(own(group));
    if (leaders.value() > floor) return counted;
    floor = leaders.value() - 1;
  }
  return undefined;
}
