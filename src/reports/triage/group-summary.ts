import { toByteString } from '../../text/bytes.js';
import type { Zone } from '../../time/zone.js';
import { EvidenceFinder } from '../../triage/evidence.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { SEVERITIES, type Severity } from '../../triage/rules/rule.js';
import { sumByName } from '../sums.js';
import { bestExample, type FindingSum } from './finding-sums.js';

/** A group of findings, as answers show it. */
export interface GroupSummary {
  readonly severity: Severity;
  readonly requests: number;
  /** Requests that were answered with 2xx. That proves no breach: many sites answer 200 to anything. */
  readonly answered_2xx: number;
  /** Of the 2xx answers, those that were neither the site's usual answer to anything nor a failed login. */
  readonly unusual_2xx: number;
  /** Requests with a finding that says that the attack may have worked. */
  readonly may_have_worked: number;
  readonly clients: number;
  /** Requests by rule, worst first, and by status. */
  readonly rules: Record<string, number>;
  readonly statuses: Record<string, number>;
  readonly first_seen: string;
  readonly last_seen: string;
  /** The target or header, as sent, of the request that earned the group its rank. */
  readonly example: string | null;
  readonly example_status: number | null;
  /** The steps that take the example's disguise off, if it has one. */
  readonly steps: string | null;
}

/** The sum of groups that have no request in common, given in the order of their rank. */
export function joinedSums(sums: readonly FindingSum[], clients: number): FindingSum {
  const total = (pick: (sum: FindingSum) => number): number => sums.reduce((all, sum) => all + pick(sum), 0);
  return {
    keys: [],
    requests: total(({ requests }) => requests),
    answered: total(({ answered }) => answered),
    unusualAnswers: total(({ unusualAnswers }) => unusualAnswers),
    breaches: total(({ breaches }) => breaches),
    worst: sums.reduce((most, { worst }) => Math.max(most, worst), 0),
    clients,
    first: sums.reduce((least, { first }) => Math.min(least, first), Infinity),
    last: sums.reduce((most, { last }) => Math.max(most, last), 0),
    rules: sumByName(sums.flatMap(({ rules }) => rules)),
    statuses: sumByName(sums.flatMap(({ statuses }) => statuses)),
    example: bestExample(sums.flatMap(({ example }) => example ?? [])),
  };
}

/** What may have worked comes first, then unusual 2xx answers, then the worst severity, then the most requests. */
export function byRank(a: FindingSum, b: FindingSum): number {
  const has = (count: number): number => Math.sign(count);
  return (
    has(b.breaches) - has(a.breaches) ||
    has(b.unusualAnswers) - has(a.unusualAnswers) ||
    b.worst - a.worst ||
    b.requests - a.requests
  );
}

export function summarizer(rules: RuleSet, zone: Zone): (sum: FindingSum) => GroupSummary {
  const finder = new EvidenceFinder(rules);
  return ({ example, ...sum }) => ({
    severity: SEVERITIES[sum.worst - 1],
    requests: sum.requests,
    answered_2xx: sum.answered,
    unusual_2xx: sum.unusualAnswers,
    may_have_worked: sum.breaches,
    clients: sum.clients,
    rules: Object.fromEntries(sum.rules),
    statuses: Object.fromEntries(sum.statuses),
    first_seen: zone.iso(sum.first),
    last_seen: zone.iso(sum.last),
    example: example?.sent ?? null,
    example_status: example?.status ?? null,
    steps:
      (example &&
        finder.findings({ target: toByteString(example.sent) }).find(({ rule }) => rule === example.rule)?.steps) ??
      null,
  });
}
