import { type Expression, isAttribute, leavesOf } from '../../../query/expression.js';
import { hasKind } from '../../../query/sources.js';
import type { SharedTable } from '../../../store/columns/dictionaries.js';
import { sharedTableOf } from '../sql/statement.js';
import { onTargetParts, TARGET_PATH, TARGET_QUERY } from './target-parts.js';
import { readsOnlyTime } from './time-codes.js';

export type KeySource = SharedTable | 'time';

/** A question's groups, taken apart into expressions that each read one packed column. */
export interface GroupParts {
  readonly bySource: ReadonlyMap<KeySource, readonly Expression[]>;
  /**
   * True if each combination of the parts is exactly one group. Otherwise SQL must merge the counts, or repeat them for
   * each entry of a list.
   */
  readonly isExact: boolean;
}

function keySourceOf(value: Expression): KeySource | undefined {
  if (value.kind !== 'each' && hasKind([value], 'each')) return undefined;
  return sharedTableOf(value) ?? (readsOnlyTime(value) ? 'time' : undefined);
}

function partsOf(value: Expression): Expression[] {
  if (isAttribute(value, 'target')) return [TARGET_PATH, TARGET_QUERY];
  if (leavesOf(value).length === 0) return [];
  return keySourceOf(value) || value.operands.length === 0
    ? [value]
    : value.operands.map(onTargetParts).flatMap(partsOf);
}

/** Returns undefined if a group reads something that the packed columns do not hold. */
export function groupParts(groups: readonly Expression[]): GroupParts | undefined {
  const bySource = new Map<KeySource, Expression[]>();
  for (const part of new Map(groups.flatMap(partsOf).map((each) => [JSON.stringify(each), each])).values()) {
    const source = keySourceOf(part);
    if (!source) return undefined;
    bySource.set(source, [...(bySource.get(source) ?? []), part]);
  }
  const isExact = groups.every(
    (group) => group.kind !== 'each' && (isAttribute(group, 'target') || keySourceOf(group)),
  );
  return { bySource, isExact };
}
