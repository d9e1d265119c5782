import { UsageError } from '../../errors.js';
import { clientCondition, pathCondition } from '../../query/conditions.js';
import { allOf, anyOf, attribute, binary, type Expression, equals, matchesGlob, not } from '../../query/expression.js';
import { oneOf } from '../../text/names.js';
import { ANSWERED_PLACE, SEVERITIES, type Severity, severityRank } from '../../triage/rule.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { type Scope, within } from '../scope.js';

/** Hides one rule's findings where every other given key matches. */
export interface Suppression {
  readonly rule: string;
  /** A glob on the decoded path. */
  readonly path?: string;
  /** The name of a query parameter. */
  readonly param?: string;
  /** An address or network. */
  readonly client?: string;
  readonly comment?: string;
}

export interface FindingFilters {
  /** By default `medium`. */
  readonly minSeverity?: Severity;
  /** The ids of the rules to show. By default all. */
  readonly ruleIds?: readonly string[];
  readonly suppress?: readonly Suppression[];
}

function suppressed(suppression: Suppression, ruleIds: readonly string[]): Expression {
  for (const [key, value] of Object.entries(suppression ?? {})) {
    oneOf('suppression key', key, ['rule', 'path', 'param', 'client', 'comment']);
    if (typeof value !== 'string') throw new UsageError(`In "suppress", the value of "${key}" must be text.`);
  }
  const { rule = '', path, param, client } = suppression ?? {};
  const parts = [equals('rule', oneOf('rule', rule, ruleIds))];
  if (path !== undefined) parts.push(pathCondition(path));
  if (param !== undefined)
    parts.push(anyOf(['', ANSWERED_PLACE].map((mark) => equals('place', `${mark}param:${param.toLowerCase()}`))));
  if (client !== undefined) parts.push(clientCondition(client));
  return allOf(parts);
}

/** Holds for the copy of a finding that says that its request got an answer of its own. */
export const IS_ANSWER_MARK = matchesGlob(attribute('place'), `${ANSWERED_PLACE}*`);

/** The findings to show, and those that are left out for each reason. */
export interface FindingScopes {
  readonly shown: Scope;
  /** The same, with their answer marks. */
  readonly marked: Scope;
  readonly hidden: Scope | undefined;
  readonly lower: Scope | undefined;
}

export function findingScopes(
  scope: Scope,
  rules: RuleSet,
  { minSeverity = 'medium', ruleIds = [], suppress = [] }: FindingFilters,
): FindingScopes {
  const known = rules.all.map(({ id }) => id);
  const least = severityRank(oneOf('severity', minSeverity, SEVERITIES));
  const severe = binary(attribute('severity'), '>=', least);
  const isFinding = not(IS_ANSWER_MARK);
  const chosen =
    ruleIds.length > 0 ? within(scope, anyOf(ruleIds.map((id) => equals('rule', oneOf('rule', id, known))))) : scope;
  const hiding = suppress.length > 0 ? anyOf(suppress.map((suppression) => suppressed(suppression, known))) : undefined;
  const visible = hiding ? within(chosen, not(hiding)) : chosen;
  return {
    shown: within(visible, severe, isFinding),
    marked: within(visible, severe),
    hidden: hiding && within(chosen, hiding, severe, isFinding),
    lower: least > 1 ? within(visible, not(severe), isFinding) : undefined,
  };
}
