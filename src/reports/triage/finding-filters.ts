import { boolean, type Checked, choice, type Given, listOf, objectOf, text, texts } from '../../options.js';
import { clientCondition, pathCondition } from '../../query/conditions.js';
import { allOf, anyOf, attribute, binary, type Expression, equals, matchesGlob, not } from '../../query/expression.js';
import { rulesCondition } from '../../query/rule-conditions.js';
import { oneOf } from '../../text/names.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { BREACH_RULES } from '../../triage/rules/outcomes.js';
import { ANSWERED_PLACE, SEVERITIES, severityRank } from '../../triage/rules/rule.js';
import { type Scope, within } from '../scope.js';

const SUPPRESSION = {
  rule: text,
  /** A glob on the decoded path. */
  path: text,
  /** The name of a query parameter. */
  param: text,
  /** An address or network. */
  client: text,
  comment: text,
};

/** Hides one rule's findings where every other given key matches. */
export type Suppression = Given<typeof SUPPRESSION>;

export const FINDING_FILTERS = {
  /** By default `medium`. */
  minSeverity: choice('minSeverity', SEVERITIES),
  /** The rules or CVEs to show, by default all. The filter `rule` means the same here, and takes its place. */
  ruleIds: texts,
  // A null key is refused here: if it counted as left out, the suppression would hide more than was meant.
  suppress: listOf(objectOf(SUPPRESSION, 'suppression key')),
};

export const ONLY_EVIDENCE = {
  /** Only the findings that say that an attack worked. `ruleIds` then chooses by the request's other findings too. */
  onlyEvidence: boolean,
};

export const KEYS = {
  /**
   * Gives findings, steps and evidence the `key` of their request, and campaigns a `key` of their own. A request's key
   * holds only in its database.
   */
  keys: boolean,
};

export type FindingFilters = Checked<typeof FINDING_FILTERS & typeof ONLY_EVIDENCE & typeof KEYS>;

function suppressed({ rule = '', path, param, client }: Suppression, ruleIds: readonly string[]): Expression {
  const parts = [equals('rule', oneOf('rule', rule, ruleIds))];
  if (path !== undefined) parts.push(pathCondition(path));
  if (param !== undefined)
    parts.push(anyOf(['', ANSWERED_PLACE].map((mark) => equals('place', `${mark}param:${param.toLowerCase()}`))));
  if (client !== undefined) parts.push(clientCondition(client));
  return allOf(parts);
}

/**
 * When a suspicious request gets an unusual 2xx answer, its finding is stored a second time, with a prefix on its
 * place. That copy is an answer mark. It is counted, but never shown as a finding.
 */
export const IS_ANSWER_MARK = matchesGlob(attribute('place'), `${ANSWERED_PLACE}*`);

export const IS_BREACH = anyOf(BREACH_RULES.map((id) => equals('rule', id)));

/** The findings to show, and those that are left out for each reason. */
export interface FindingScopes {
  readonly shown: Scope;
  /** The findings to show, and their answer marks. */
  readonly withAnswerMarks: Scope;
  /** Left out by a suppression. */
  readonly hidden: Scope | undefined;
  /** Left out for their low severity. */
  readonly lower: Scope | undefined;
}

export function findingScopes(
  scope: Scope,
  rules: RuleSet,
  { minSeverity = 'medium', ruleIds = [], suppress = [], onlyEvidence }: FindingFilters,
): FindingScopes {
  const known = rules.all.map(({ id }) => id);
  const least = severityRank(minSeverity);
  const severe = binary(attribute('severity'), '>=', least);
  const isFinding = not(IS_ANSWER_MARK);
  const isOfRules = (ids: readonly string[]): Expression =>
    anyOf(ids.map((id) => equals('rule', oneOf('rule', id, known))));
  const ofRules = ruleIds.length > 0 ? [rulesCondition(ruleIds, onlyEvidence ? undefined : isOfRules)] : [];
  const chosen = within(scope, ...(onlyEvidence ? [IS_BREACH] : []), ...ofRules);
  const hiding = suppress.length > 0 ? anyOf(suppress.map((suppression) => suppressed(suppression, known))) : undefined;
  const visible = hiding ? within(chosen, not(hiding)) : chosen;
  return {
    shown: within(visible, severe, isFinding),
    withAnswerMarks: within(visible, severe),
    hidden: hiding && within(chosen, hiding, severe, isFinding),
    lower: least > 1 ? within(visible, not(severe), isFinding) : undefined,
  };
}
