import {
  allOf,
  attribute,
  binary,
  type Expression,
  expression,
  isAttribute,
  not,
  present,
} from '../../../query/expression.js';

/*
 * A target is stored as a path and a query. A path never holds a `?`, so two targets are equal exactly if both parts
 * are.
 */

export const TARGET_PATH = expression('targetPart', { part: 'path' });
export const TARGET_QUERY = expression('targetPart', { part: 'query' });

function isTarget(target: string): Expression {
  const mark = target.indexOf('?');
  if (mark < 0) return allOf([binary(TARGET_PATH, '=', target), not(present(attribute('query')))]);
  return allOf([binary(TARGET_PATH, '=', target.slice(0, mark)), binary(TARGET_QUERY, '=', target.slice(mark + 1))]);
}

/**
 * Rewrites a condition on the whole target as conditions on its path and query, where possible. Others are returned
 * unchanged.
 */
export function onTargetParts(condition: Expression): Expression {
  const [value, other] = condition.operands;
  if (!value || !isAttribute(value, 'target')) return condition;
  if (condition.kind === 'present') return present(TARGET_PATH);
  const isEquality = condition.kind === 'operator' && condition.operator === '=' && other.kind === 'literal';
  return isEquality && typeof other.value === 'string' ? isTarget(other.value) : condition;
}
