import { toByteString } from '../../text/bytes.js';
import type { Zone } from '../../time/zone.js';
import { EvidenceFinder } from '../../triage/evidence.js';
import { SEVERITIES } from '../../triage/rule.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { best, type Described, type FindingSum, type Standing, totalsOf } from './finding-sums.js';

/* Sums of findings, joined, ranked and put as answers show them. */

/** The sum of groups that have no request in common, given in the order of their rank. */
export function joinedSums(sums: readonly FindingSum[], clients: number): FindingSum {
  const total = (pick: (sum: FindingSum) => number): number => sums.reduce((all, sum) => all + pick(sum), 0);
  return {
    keys: [],
    requests: total(({ requests }) => requests),
    answered: total(({ answered }) => answered),
    ownAnswers: total(({ ownAnswers }) => ownAnswers),
    breaches: total(({ breaches }) => breaches),
    worst: sums.reduce((most, { worst }) => Math.max(most, worst), 0),
    clients,
    first: sums.reduce((least, { first }) => Math.min(least, first), Infinity),
    last: sums.reduce((most, { last }) => Math.max(most, last), 0),
    rules: totalsOf(sums.flatMap(({ rules }) => rules)),
    statuses: totalsOf(sums.flatMap(({ statuses }) => statuses)),
    example: best(sums.flatMap(({ example }) => example ?? [])),
  };
}

export function byRank(a: FindingSum, b: FindingSum): number {
  const has = (count: number): number => Math.sign(count);
  return (
    has(b.breaches) - has(a.breaches) ||
    has(b.ownAnswers) - has(a.ownAnswers) ||
    b.worst - a.worst ||
    b.requests - a.requests
  );
}

export function standingOf({ breaches, ownAnswers, example }: FindingSum): Standing {
  return { may_have_worked: breaches, unusual_2xx: ownAnswers, example_status: example?.status ?? null };
}

export function describer(rules: RuleSet, zone: Zone): (sum: FindingSum) => Described {
  const finder = new EvidenceFinder(rules);
  return ({ example, ...sum }) => ({
    severity: SEVERITIES[sum.worst - 1],
    requests: sum.requests,
    answered_2xx: sum.answered,
    clients: sum.clients,
    rules: Object.fromEntries(sum.rules),
    statuses: Object.fromEntries(sum.statuses),
    first_seen: zone.iso(sum.first),
    last_seen: zone.iso(sum.last),
    example: example?.sent ?? null,
    steps:
      (example &&
        finder.findings({ target: toByteString(example.sent) }).find(({ rule }) => rule === example.rule)?.steps) ??
      null,
  });
}
