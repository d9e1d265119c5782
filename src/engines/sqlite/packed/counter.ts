import { areEqual, type Expression } from '../../../query/expression.js';
import { SUMS } from '../../../query/measures.js';
import { expressionsOf, type Question } from '../../../query/question.js';
import type { Database } from '../../../store/sqlite/database.js';
import { scratch } from '../dictionary/scratch.js';
import { sizedCache } from '../dictionary/sized-cache.js';
import { type Compiled, dictionaryOf } from '../sql/statement.js';
import { isAdditive, isSum, type Sum, sumsIn, type Totals } from './additive-sums.js';
import { combinedParts } from './combinations.js';
import { type GroupParts, groupParts } from './group-parts.js';
import { Grouping } from './grouping.js';
import { contending, leadingGroups } from './ranking.js';
import { isTestable } from './row-tests.js';
import type { PackedScanner, Selected } from './scanner.js';
import { scoreOf } from './scores.js';
import { Tally } from './tally.js';
import { overTally } from './tally-sql.js';
import { type Counted, countTopCombinations } from './top-combinations.js';

const MOST_KEPT_BYTES = 32 * 2 ** 20;
/**
 * With more values than this, aggregates that do not affect the order are computed later, for the leading groups only.
 * That costs a second pass and saves memory.
 */
const MOST_VALUES = 2 ** 21;

/** Whether an expression can be computed from a group's values and aggregates alone. */
function followsFromGroup(value: Expression, groups: readonly Expression[]): boolean {
  if (value.kind === 'combinations') return isTestable(value.operands[0]) && combinedParts(value) !== undefined;
  if (value.kind === 'total') return isTestable(value.operands[0]) && dictionaryOf(value.operands[1]) !== undefined;
  if (isSum(value)) return value.operands.every(isTestable);
  if (value.kind === 'literal' || groups.some((group) => areEqual(group, value))) return true;
  const isPlain = value.operands.length > 0 && value.kind !== 'greatest';
  return isPlain && value.operands.every((operand) => followsFromGroup(operand, groups));
}

/**
 * Whether a condition only requires the grouped value to be present. Dropping the NULL group is quicker than testing
 * it.
 */
function onlyDropsNullGroup(condition: Expression, { bySource, isExact }: GroupParts): boolean {
  const [value, ...others] = [...bySource.values()].flat();
  if (condition.kind !== 'present' || !isExact || !value || others.length > 0 || bySource.has('time')) return false;
  return areEqual(condition.operands[0], value);
}

function groupsWhere(size: number, isWanted: (group: number) => boolean): Int32Array {
  const groups = scratch(new Int32Array(size));
  let count = 0;
  for (let group = 0; group < size; group++) if (isWanted(group)) groups[count++] = group;
  return groups.subarray(0, count);
}

/** Answers questions from the packed columns where that gives the same answer as the rows would. */
export class PackedCounter {
  readonly #db: Database;
  readonly #scanner: PackedScanner;
  readonly #byId = sizedCache<Totals>(MOST_KEPT_BYTES, (totals) => totals.byteLength);

  constructor(db: Database, scanner: PackedScanner) {
    this.#db = db;
    this.#scanner = scanner;
  }

  /**
   * Returns the question's SQL over counted groups, or undefined if it needs single requests. The SQL must run before
   * the next call.
   */
  compile(question: Question): Compiled | undefined {
    const sums = sumsIn([SUMS.requests, ...expressionsOf(question)]);
    const counted = this.#count(question, sums);
    if (!counted) return undefined;
    const { tally, isFinal } = counted;
    const groups = isFinal ? leadingGroups(this.#scanner, question, tally, counted.groups) : counted.groups;
    const leading = tally.only(groups);
    leading.load(sums);
    return overTally(this.#db, question, sums, leading, groups);
  }

  /** Returns undefined if only SQL can count the groups. */
  countGroups(question: Question): number | undefined {
    const counted = this.#count({ ...question, limit: undefined }, sumsIn(question.having ? [question.having] : []));
    return counted?.isFinal ? counted.groups.length : undefined;
  }

  #count(question: Question, sums: readonly Sum[]): Counted | undefined {
    const { selection, having } = question;
    const values = Object.values(question.groups ?? {});
    const parts = groupParts(values);
    if (!parts || !expressionsOf(question).every((each) => followsFromGroup(each, values))) return undefined;
    if (!selection.conditions.every(isTestable) || !(parts.isExact || sums.every(isAdditive))) return undefined;
    const conditions = selection.conditions.filter((condition) => !onlyDropsNullGroup(condition, parts));
    const selected = this.#scanner.select({ ...selection, conditions });
    const dropsNull = conditions.length < selection.conditions.length;
    const count = (some: Selected): Counted => {
      const tally = this.#tally(some, parts);
      const { keys } = tally.grouping;
      if (keys.every(({ range }) => range <= MOST_VALUES)) tally.load(sums.filter(isAdditive));
      const isGrouped = parts.isExact && values.length > 0;
      const passes = isGrouped && having ? scoreOf(having, tally) : undefined;
      const [requests, dropped] = [tally.requests(), dropsNull ? keys[0].nullCode : undefined];
      const isGroup = (group: number): boolean =>
        requests[group] > 0 && group !== dropped && (!passes || passes(group) === 1);
      const isFinal = isGrouped && (!having || passes !== undefined);
      const groups = groupsWhere(requests.length, isFinal ? contending(question, tally, isGroup) : isGroup);
      return { tally, groups, isFinal };
    };
    const tallyOf = (some: Selected, by: GroupParts): Tally => this.#tally(some, by);
    return (
      (parts.isExact && countTopCombinations(this.#scanner, question, parts, selected, tallyOf, count)) ||
      count(selected)
    );
  }

  #tally(selected: Selected, parts: GroupParts): Tally {
    return new Tally(this.#scanner, new Grouping(this.#scanner, selected, parts), this.#byId);
  }
}
