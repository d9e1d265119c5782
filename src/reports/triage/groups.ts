import { attribute } from '../../query/expression.js';
import { SUMS } from '../../query/measures.js';
import { oneOf } from '../../text/names.js';
import { counted } from '../../text/numbers.js';
import { SEVERITIES, type Severity } from '../../triage/rule.js';
import type { RuleSet } from '../../triage/rule-set.js';
import type { Scope } from '../scope.js';
import { type FindingFilters, findingScopes } from './finding-filters.js';
import { ANSWERED, type Described, findingSums, type Standing, WORST } from './finding-sums.js';
import { describer, standingOf } from './group-summary.js';

export const TRIAGE_GROUPINGS = ['client', 'rule', 'target'] as const;

export interface TriageOptions extends FindingFilters {
  /** By default `client`. */
  readonly by?: (typeof TRIAGE_GROUPINGS)[number];
  /** By default every group. */
  readonly limit?: number;
}

export interface TriageGroup extends Described {
  /** The client, rule or target. */
  readonly name: string | null;
}

export interface Triage extends TriageTotals, LeftOut {
  /** What may have worked first, then those with a 2xx answer of their own, then by severity, then by requests. */
  readonly groups: TriageGroup[];
  /** For each of the groups, what earned it its place. */
  readonly standings: Standing[];
  /** Of all groups, whatever the limit. */
  readonly totalGroups: number;
}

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
  return rows?.reduce((total, { requests }) => total + Number(requests), 0) ?? 0;
}

export async function leftOut(scope: Scope, rules: RuleSet, filters: FindingFilters): Promise<LeftOut> {
  const { hidden, lower } = findingScopes(scope, rules, filters);
  return { hidden: await countFindings(hidden), lower: await countFindings(lower) };
}

/** The suspicious requests in all. */
export interface TriageTotals {
  readonly requests: number;
  readonly answered2xx: number;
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
    answered2xx: Number(all?.answered ?? 0),
    worst: requests > 0 ? SEVERITIES[Number(all.worst) - 1] : null,
  };
}

export async function triage(scope: Scope, rules: RuleSet, options: TriageOptions = {}): Promise<Triage> {
  const by = oneOf('grouping', options.by ?? 'client', TRIAGE_GROUPINGS);
  const limit = options.limit || undefined;
  const scopes = findingScopes(scope, rules, options);
  const sums = await findingSums(scopes, [by], limit);
  const describe = describer(rules, scope.zone);
  const all = { selection: scopes.shown.selection, findings: true, groups: { name: attribute(by) } };
  return {
    groups: sums.map((sum) => ({ name: sum.keys[0], ...describe(sum) })),
    standings: sums.map(standingOf),
    totalGroups:
      sums.length === limit
        ? await scope.engine.countGroups({ ...all, measures: { requests: SUMS.requests } })
        : sums.length,
    ...(await triageTotals(scope, rules, options)),
    ...(await leftOut(scope, rules, options)),
  };
}

export const ANSWERED_CAVEAT = 'A 2xx answer is worth a look, but proves no breach: many sites answer 200 to anything.';

export function leftOutNotes({ hidden, lower }: LeftOut): string[] {
  return [
    ...(hidden > 0 ? [`${counted(hidden, 'finding')} hidden by "suppress" in the config file.`] : []),
    ...(lower > 0 ? [`${counted(lower, 'finding')} of lower severity not shown; see triage --min-severity low.`] : []),
  ];
}
