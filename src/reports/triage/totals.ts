import { attribute } from '../../query/expression.js';
import { SUMS } from '../../query/measures.js';
import { counted } from '../../text/numbers.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { SEVERITIES, type Severity } from '../../triage/rules/rule.js';
import type { Scope } from '../scope.js';
import { sumOf } from '../sums.js';
import { type FindingFilters, findingScopes } from './finding-filters.js';
import { ANSWERED, WORST } from './finding-sums.js';

/** Findings left out: by suppressions, and for being below the least severity. */
export interface LeftOut {
  readonly hidden: number;
  readonly lower: number;
}

async function countFindings(scope: Scope | undefined): Promise<number> {
  const rows = await scope?.engine.answer({
    selection: scope.selection,
    findings: true,
    groups: { rule: attribute('rule') },
    measures: { requests: SUMS.requests },
  });
  return sumOf(rows ?? [], 'requests');
}

export async function leftOut(scope: Scope, rules: RuleSet, filters: FindingFilters): Promise<LeftOut> {
  const { hidden, lower } = findingScopes(scope, rules, filters);
  return { hidden: await countFindings(hidden), lower: await countFindings(lower) };
}

/** The suspicious requests in all. */
export interface TriageTotals {
  readonly requests: number;
  readonly answered_2xx: number;
  readonly worst: Severity | null;
}

const HEADLINE = { requests: SUMS.requests, answered: ANSWERED, worst: WORST };

export async function triageTotals(scope: Scope, rules: RuleSet, filters: FindingFilters): Promise<TriageTotals> {
  const [all] = await scope.engine.answer({
    selection: findingScopes(scope, rules, filters).shown.selection,
    findings: true,
    measures: HEADLINE,
  });
  const requests = Number(all?.requests ?? 0);
  return {
    requests,
    answered_2xx: Number(all?.answered ?? 0),
    worst: requests > 0 ? SEVERITIES[Number(all.worst) - 1] : null,
  };
}

export const ANSWERED_CAVEAT = 'A 2xx answer is worth a look, but proves no breach: many sites answer 200 to anything.';

export function leftOutNotes({ hidden, lower }: LeftOut): string[] {
  return [
    ...(hidden > 0 ? [`${counted(hidden, 'finding')} hidden by "suppress" in the config file.`] : []),
    ...(lower > 0 ? [`${counted(lower, 'finding')} of lower severity not shown; see triage --min-severity low.`] : []),
  ];
}
