import type { Expression, Operator } from '../../../query/expression.js';
import { isSum } from './additive-sums.js';
import type { Tally } from './tally.js';

/* Evaluates arithmetic on a group's aggregates as SQL would. NaN stands for NULL, and 1 and 0 for true and false. */

export type Score = (group: number) => number;

const verdict = (left: number, right: number, holds: boolean): number =>
  Number.isNaN(left + right) ? Number.NaN : Number(holds);

const OPERATORS: Readonly<Partial<Record<Operator, (left: number, right: number) => number>>> = {
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '=': (left, right) => verdict(left, right, left === right),
  '<>': (left, right) => verdict(left, right, left !== right),
  '<': (left, right) => verdict(left, right, left < right),
  '<=': (left, right) => verdict(left, right, left <= right),
  '>': (left, right) => verdict(left, right, left > right),
  '>=': (left, right) => verdict(left, right, left >= right),
};

function combined(value: Expression, operands: readonly Score[]): Score | undefined {
  const [first, second, third] = operands;
  switch (value.kind) {
    case 'literal': {
      const number = value.value ?? Number.NaN;
      return typeof number === 'number' ? () => number : undefined;
    }
    case 'operator': {
      const operate = OPERATORS[value.operator];
      return operate && ((group) => operate(first(group), second(group)));
    }
    case 'abs':
      return (group) => Math.abs(first(group));
    case 'ratio':
      return (group) => first(group) / (second(group) || Number.NaN);
    case 'case':
      return operands.length === 3 ? (group) => (first(group) === 1 ? second(group) : third(group)) : undefined;
    case 'coalesce':
      return operands.length === 2 ? (group) => (Number.isNaN(first(group)) ? second(group) : first(group)) : undefined;
    default:
      return undefined;
  }
}

/** Returns undefined if only SQL can evaluate the expression. */
export function scoreOf(value: Expression, tally: Tally): Score | undefined {
  if (isSum(value)) return tally.valueOf(value);
  const operands = value.operands.map((operand) => scoreOf(operand, tally));
  return operands.every((operand) => operand !== undefined) ? combined(value, operands) : undefined;
}
