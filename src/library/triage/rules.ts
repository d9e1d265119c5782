import type { RuleSet } from '../../triage/rule-set.js';
import { ruleSet } from '../../triage/rule-set.js';
import type { Severity } from '../../triage/rules/rule.js';
import type { Settings } from '../source/settings.js';

export type RuleRow = {
  readonly rule: string;
  readonly severity: Severity;
  readonly reference: string;
  readonly summary: string;
};

export function ruleRows({ all }: RuleSet): RuleRow[] {
  return all.map(({ id, severity, reference, summary }) => ({ rule: id, severity, reference, summary }));
}

export function listRules(settings: Settings): RuleRow[] {
  return ruleRows(ruleSet(settings.rules));
}
