import type { Order, Question } from '../../../query/question.js';
import { NthGreatest } from './quickselect.js';
import type { PackedScanner } from './scanner.js';
import { type Score, scoreOf } from './scores.js';
import type { Tally } from './tally.js';
import { breakTiesByValue } from './tie-breaking.js';

/*
 * Passing a group to SQLite costs as much as counting hundreds of requests. So only the groups that can be within the
 * limit are passed.
 */

/** Returns a score that is greater for groups that come earlier. NULL comes last. */
function rankOf(score: Score, { ascending }: Order): Score {
  const sign = ascending ? -1 : 1;
  return (group) => {
    const rank = sign * score(group);
    return Number.isNaN(rank) ? -Infinity : rank;
  };
}

/**
 * Narrows a test of groups to those that the first term of the order can put within the limit. Millions of groups then
 * need not be listed.
 */
export function contending(
  { limit, order: [term] = [] }: Question,
  tally: Tally,
  isGroup: (group: number) => boolean,
): (group: number) => boolean {
  const size = tally.requests().length;
  const score = term && limit && size > limit ? scoreOf(term.by, tally) : undefined;
  if (!score || !limit) return isGroup;
  const [rank, greatest] = [rankOf(score, term), new NthGreatest(limit)];
  for (let group = 0; group < size; group++) if (isGroup(group)) greatest.add(rank(group));
  const least = greatest.value();
  return (group) => isGroup(group) && rank(group) >= least;
}

/** Returns the groups that tie for the last of `places` places, and appends those that rank higher to `ahead`. */
function tiedForLast(groups: Int32Array, rank: Score, places: number, ahead: number[]): Int32Array {
  const greatest = new NthGreatest(places);
  for (let i = 0; i < groups.length; i++) greatest.add(rank(groups[i]));
  const least = greatest.value();
  let tied = 0;
  for (let i = 0; i < groups.length; i++) {
    const own = rank(groups[i]);
    if (own > least) ahead.push(groups[i]);
    else if (own === least) groups[tied++] = groups[i];
  }
  return groups.subarray(0, tied);
}

/** Returns a subset of `groups` that includes all within the question's limit. It overwrites `groups`. */
export function leadingGroups(
  scanner: PackedScanner,
  question: Question,
  tally: Tally,
  groups: Int32Array,
): Int32Array {
  const { limit = Infinity, order = [] } = question;
  const ahead: number[] = [];
  let tied = groups;
  const isSettled = (): boolean => ahead.length + tied.length <= limit || limit === 0;
  const together = (): Int32Array => {
    groups.set(tied);
    groups.set(ahead, tied.length);
    return groups.subarray(0, tied.length + ahead.length);
  };
  for (const term of order) {
    const score = isSettled() ? undefined : scoreOf(term.by, tally);
    if (!score) return together();
    tied = tiedForLast(tied, rankOf(score, term), limit - ahead.length, ahead);
  }
  if (!isSettled()) tied = breakTiesByValue(scanner, question, tally.grouping, tied, limit - ahead.length);
  return together();
}
