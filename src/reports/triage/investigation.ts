import { UsageError } from '../../errors.js';
import { canonicalAddress, storedSpellings } from '../../net/address.js';
import { cdnOf } from '../../net/address-owner.js';
import { count, type Given } from '../../options.js';
import type { AttributeName } from '../../query/attributes.js';
import { clientCondition } from '../../query/conditions.js';
import { attribute, binary, expression, not, present } from '../../query/expression.js';
import { SUMS } from '../../query/measures.js';
import type { RuleSet } from '../../triage/rule-set.js';
import type { Severity } from '../../triage/rules/rule.js';
import { noteEmptyAnswer, type Scope, within } from '../scope.js';
import { type Breach, breaches } from './breaches.js';
import { type Campaign, campaigns } from './campaigns.js';
import { clientSteps, type Steps } from './client-steps.js';
import { type FindingFilters, findingScopes } from './finding-filters.js';
import { triageTotals } from './totals.js';

export const INVESTIGATE = {
  /** How many steps to give: the most telling. By default all. */
  limit: count,
};

export type InvestigateOptions = Given<typeof INVESTIGATE>;

/** Another client with one of the same rare paths or agents. */
export interface RelatedClient {
  readonly client: string;
  readonly paths: string[];
  readonly agents: string[];
}

/** One client's story. */
export interface Investigation extends Steps {
  readonly client: string;
  /** The CDN that the address belongs to. Its story is then that of many clients. */
  readonly cdn: string | null;
  readonly requests: number;
  readonly bytes: number;
  readonly suspicious: number;
  readonly severity: Severity | null;
  readonly first_seen: string | null;
  readonly last_seen: string | null;
  /** Requests by status, and by agent for the most frequent agents. */
  readonly statuses: Record<string, number>;
  readonly agents: { readonly agent: string | null; readonly requests: number }[];
  readonly breaches: Breach[];
  /** The campaigns that it shares with other addresses. */
  readonly campaigns: Campaign[];
  /** Those with the most in common first. */
  readonly related: RelatedClient[];
}

/** A path or agent is rare if no more clients than this have it. */
const RARE = 20;
/** Only this many of a client's paths and agents are compared, and only short ones, so that the query stays small. */
const MOST_COMPARED = 200;
const LONGEST_COMPARED = 400;
const MOST_RELATED = 50;

async function frequentValues(
  { engine, selection }: Scope,
  name: AttributeName,
  findings = false,
): Promise<[unknown, number][]> {
  const { requests } = SUMS;
  const question = {
    selection,
    findings,
    groups: { value: attribute(name) },
    measures: { requests },
    order: [{ by: requests }],
  };
  return (await engine.answer({ ...question, limit: MOST_COMPARED })).map((row) => [row.value, Number(row.requests)]);
}

/** Keeps those of a client's `own` values that are rare, and pairs each with every other client that has it. */
async function sharingRareValues(
  others: Scope,
  name: AttributeName,
  own: readonly [unknown, number][],
): Promise<[string, string][]> {
  const value = attribute(name);
  const having = (values: string[]): Scope => within(others, expression('among', { values }, value));
  const values = own.flatMap(([each]) => (typeof each === 'string' && each.length <= LONGEST_COMPARED ? each : []));
  if (values.length === 0) return [];
  const { visitors } = SUMS;
  const rare = await others.engine.answer({
    selection: having(values).selection,
    groups: { value },
    measures: { visitors },
    having: binary(visitors, '<=', RARE),
  });
  if (rare.length === 0) return [];
  const rows = await others.engine.answer({
    selection: having(rare.map((row) => String(row.value))).selection,
    groups: { client: attribute('client'), value },
    measures: { requests: SUMS.requests },
  });
  return rows.map((row) => [String(row.client), String(row.value)]);
}

function relatedClients(paths: readonly [string, string][], agents: readonly [string, string][]): RelatedClient[] {
  const related = new Map<string, RelatedClient>();
  const entry = (client: string): RelatedClient =>
    related.get(client) ?? (related.set(client, { client, paths: [], agents: [] }).get(client) as RelatedClient);
  for (const [client, path] of paths) entry(client).paths.push(path);
  for (const [client, agent] of agents) entry(client).agents.push(agent);
  const common = (each: RelatedClient): number => each.paths.length + each.agents.length;
  return [...related.values()].sort((a, b) => common(b) - common(a)).slice(0, MOST_RELATED);
}

export async function investigate(
  scope: Scope,
  rules: RuleSet,
  address: string,
  options: InvestigateOptions & FindingFilters,
): Promise<Investigation> {
  if (address.includes('/'))
    throw new UsageError(`investigate takes one address. For a network, run: logsieve triage --client ${address}`);
  const { limit, ...filters } = options;
  const client = canonicalAddress(address);
  const isClient = clientCondition(client);
  const own = within(scope, isClient);
  const { requests, bytes, first, last } = SUMS;
  const [sums] = await scope.engine.answer({ selection: own.selection, measures: { requests, bytes, first, last } });
  const isSeen = Number(sums?.requests ?? 0) > 0;
  if (!isSeen) await noteEmptyAnswer(scope, `No requests from ${client}.`);
  const scopes = findingScopes(own, rules, filters);
  const totals = await triageTotals(own, rules, filters);
  const agents = await frequentValues(own, 'user_agent');
  const others = within(scope, not(isClient), present(attribute('client')));
  const spellings = storedSpellings(client) ?? [client];
  const including = (each: string): boolean => spellings.includes(each);
  const joined = totals.requests > 0 ? (await campaigns(scope, rules, { ...filters, including })).found.campaigns : [];
  return {
    client,
    cdn: cdnOf(client) ?? null,
    requests: Number(sums?.requests ?? 0),
    bytes: Number(sums?.bytes ?? 0),
    suspicious: totals.requests,
    severity: totals.worst,
    first_seen: isSeen ? scope.zone.iso(Number(sums.first)) : null,
    last_seen: isSeen ? scope.zone.iso(Number(sums.last)) : null,
    statuses: Object.fromEntries(
      (await frequentValues(own, 'status')).map(([status, count]) => [status ?? '-', count]),
    ),
    agents: agents.map(([agent, count]) => ({ agent: agent as string | null, requests: count })),
    ...(await clientSteps(own, scopes, limit)),
    breaches: await breaches(own, rules, filters),
    campaigns: joined.filter(({ clients }) => clients > 1),
    related: relatedClients(
      await sharingRareValues(others, 'path', await frequentValues(scopes.shown, 'path', true)),
      await sharingRareValues(others, 'user_agent', agents),
    ),
  };
}
