import { type Expression, isAttribute } from '../../../query/expression.js';
import type { SharedTable } from '../../../store/columns/dictionaries.js';
import type { SelectedRows } from '../../../store/columns/selected-rows.js';
import { linesFoundBy } from '../../../store/findings/findings.js';
import type { Database } from '../../../store/sqlite/database.js';
import { sharedTableOf } from '../sql/statement.js';
import { onTargetParts } from './target-parts.js';
import { readsOnlyTime, TimeCodes } from './time-codes.js';

/* Tests conditions on the packed columns. */

/** A 1 or 0 for each selected request, or a single boolean if all pass or all fail. */
export type Marks = Uint8Array | boolean;
export type RowTest = (rows: SelectedRows) => Marks;

/** The packed columns of numbers, by attribute. Each holds its value plus `shift`, and 0 for an absent value. */
const PACKED_NUMBERS = [
  { attribute: 'bytes', column: 'bytes', shift: 0 },
  { attribute: 'duration_us', column: 'duration', shift: 1 },
] as const;

export type PackedNumber = (typeof PACKED_NUMBERS)[number];

export function packedNumberOf(value: Expression): PackedNumber | undefined {
  return PACKED_NUMBERS.find(({ attribute }) => isAttribute(value, attribute));
}

/**
 * Recognises `number > constant`. No other comparison is safe, because 0 bytes and absent bytes are both packed as 0.
 */
function lowerBound(condition: Expression): { column: PackedNumber['column']; bound: number } | undefined {
  if (condition.kind !== 'operator' || condition.operator !== '>') return undefined;
  const [left, right] = condition.operands;
  const number = packedNumberOf(left);
  const isBound = right.kind === 'literal' && typeof right.value === 'number' && right.value >= 0;
  return number && isBound ? { column: number.column, bound: Number(right.value) + number.shift } : undefined;
}

function isCombination({ kind, operands }: Expression): boolean {
  return ['all', 'any', 'not'].includes(kind) && operands.length > 0;
}

export function isTestable(given: Expression): boolean {
  const condition = onTargetParts(given);
  if (condition.kind === 'found') return true;
  if (sharedTableOf(condition) || lowerBound(condition) || readsOnlyTime(condition)) return true;
  return isCombination(condition) && condition.operands.every(isTestable);
}

function markAllowed(ids: Int32Array, count: number, allowed: Uint8Array): Uint8Array {
  const marks = new Uint8Array(count);
  for (let i = 0; i < count; i++) marks[i] = allowed[ids[i]];
  return marks;
}

function markAbove(values: Float64Array, count: number, bound: number): Uint8Array {
  const marks = new Uint8Array(count);
  for (let i = 0; i < count; i++) marks[i] = values[i] > bound ? 1 : 0;
  return marks;
}

function invert(marks: Marks): Marks {
  if (typeof marks === 'boolean') return !marks;
  for (let i = 0; i < marks.length; i++) marks[i] ^= 1;
  return marks;
}

function either(marks: Uint8Array, others: Uint8Array): Uint8Array {
  for (let i = 0; i < marks.length; i++) marks[i] |= others[i];
  return marks;
}

function both(marks: Uint8Array, others: Uint8Array): Uint8Array {
  for (let i = 0; i < marks.length; i++) marks[i] &= others[i];
  return marks;
}

/** `decisive` is the result of one test that settles the result of all. */
function joinedTest(tests: readonly RowTest[], join: typeof either, decisive: boolean): RowTest {
  return (rows) => {
    let marks: Uint8Array | undefined;
    for (const test of tests) {
      const own = test(rows);
      if (own === decisive) return decisive;
      if (typeof own !== 'boolean') marks = marks ? join(marks, own) : own;
    }
    return marks ?? !decisive;
  };
}

function opposite(test: RowTest): RowTest {
  return (rows) => invert(test(rows));
}

function tableTest(table: SharedTable, allowed: Uint8Array): RowTest {
  if (table === 'chunk') return ({ chunk }) => allowed[chunk.id] === 1;
  // A search for a word that no query holds need not read the column.
  if (!allowed.includes(1)) return () => false;
  return (rows) => markAllowed(rows.ids(table), rows.count, allowed);
}

function timeTest(db: Database, condition: Expression): RowTest {
  const time = new TimeCodes(db, [condition]);
  return (rows) => {
    const codes = time.codesOf(rows);
    if (typeof codes === 'number') return time.values[codes] === 1;
    const marks = new Uint8Array(rows.count);
    for (let i = 0; i < marks.length; i++) marks[i] = time.values[codes[i]] === 1 ? 1 : 0;
    return marks;
  };
}

function findingTest(db: Database, rules: readonly string[] | undefined): RowTest {
  return (rows) => {
    const found = linesFoundBy(db, rows.chunk.id, rules);
    if (found.size === 0) return false;
    return Uint8Array.from(rows.numbers('line').subarray(0, rows.count), (line) => (found.has(line) ? 1 : 0));
  };
}

/**
 * Builds the test for a condition that `isTestable`. `passing` marks the ids of a table for which a condition holds.
 */
export function rowTest(
  db: Database,
  given: Expression,
  passing: (table: SharedTable, condition: Expression) => Uint8Array,
): RowTest {
  const condition = onTargetParts(given);
  if (condition.kind === 'found') return findingTest(db, condition.rules);
  const table = sharedTableOf(condition);
  if (table) return tableTest(table, passing(table, condition));
  const lower = lowerBound(condition);
  if (lower) return (rows) => markAbove(rows.numbers(lower.column), rows.count, lower.bound);
  // A combination of conditions on time is split too. Tested as a whole, it might need very short steps of time.
  if (!isCombination(condition)) return timeTest(db, condition);
  const tests = condition.operands.map((operand) => rowTest(db, operand, passing));
  if (condition.kind === 'not') return opposite(tests[0]);
  return condition.kind === 'any' ? joinedTest(tests, either, true) : joinedTest(tests, both, false);
}
