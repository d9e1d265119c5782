import { attribute, expression } from '../../query/expression.js';
import { SUMS } from '../../query/measures.js';
import { groupBy } from '../../text/group-by.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { type Scope, within } from '../scope.js';
import { sumOf } from '../sums.js';
import { type FindingFilters, findingScopes } from './finding-filters.js';
import { attributes, IS_BREACH } from './finding-sums.js';

/** Something that may have worked: a secret that was served, a login that followed guessing, or a new script. */
export interface Breach {
  readonly rule: string;
  /** What it means, and what to check. */
  readonly summary: string;
  readonly host: string | null;
  readonly method: string | null;
  readonly path: string | null;
  readonly status: number | null;
  /** The size of the largest answer. */
  readonly bytes: number | null;
  readonly requests: number;
  /** The latest first. */
  readonly addresses: string[];
  readonly first_seen: string;
  readonly last_seen: string;
}

const KEYS = ['rule', 'host', 'method', 'path', 'status'] as const;

/** One for each path and answer, the latest first. */
export async function breaches(scope: Scope, rules: RuleSet, filters: FindingFilters): Promise<Breach[]> {
  const { requests, first, last } = SUMS;
  const rows = await scope.engine.answer({
    selection: within(findingScopes(scope, rules, filters).shown, IS_BREACH).selection,
    findings: true,
    groups: attributes([...KEYS, 'client']),
    measures: { requests, first, last, size: expression('greatest', {}, attribute('bytes')) },
    order: [{ by: last }],
  });
  const groups = groupBy(rows, (row) => JSON.stringify(KEYS.map((name) => row[name])));
  return [...groups.values()].map((group) => {
    const [latest] = group;
    return {
      rule: String(latest.rule),
      summary: rules.all.find(({ id }) => id === latest.rule)?.summary ?? '',
      host: latest.host as string | null,
      method: latest.method as string | null,
      path: latest.path as string | null,
      status: latest.status as number | null,
      bytes: latest.size === null ? null : group.reduce((most, { size }) => Math.max(most, Number(size)), 0),
      requests: sumOf(group, 'requests'),
      addresses: group.flatMap(({ client }) => (client === null ? [] : String(client))),
      first_seen: scope.zone.iso(group.reduce((least, row) => Math.min(least, Number(row.first)), Infinity)),
      last_seen: scope.zone.iso(Number(latest.last)),
    };
  });
}
