import { createHash } from 'node:crypto';
import { cdnOf } from '../../net/address-owner.js';
import { count, type Given } from '../../options.js';
import {
  allOf,
  among,
  anyOf,
  attribute,
  type Expression,
  equals,
  expression,
  firstOf,
  sameAs,
} from '../../query/expression.js';
import { SUMS } from '../../query/measures.js';
import { groupBy } from '../../text/group-by.js';
import { type Conduct, findCampaigns } from '../../triage/campaigns.js';
import { isProbeRule } from '../../triage/probes/family.js';
import { soughtBy } from '../../triage/probes/probe.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { type Places, placesOf } from '../places.js';
import type { Scope } from '../scope.js';
import { sumByName } from '../sums.js';
import { type FindingFilters, findingScopes } from './finding-filters.js';
import { attributes, type FindingSum, findingSums } from './finding-sums.js';
import { byRank, type GroupSummary, joinedSums, summarizer } from './group-summary.js';
import { type LeftOut, leftOut, type TriageTotals, triageTotals } from './totals.js';

/** Clients that did the same thing. */
export interface Campaign extends GroupSummary, Places {
  /** Names it for `campaignFindings`. Only with the option `keys`. */
  readonly key?: string;
  /** All of them, worst first. A CDN's address can be in several campaigns, since it carries many clients. */
  readonly addresses: string[];
  /** The most frequent few agents and paths. */
  readonly agents: string[];
  readonly paths: string[];
  /** What it looked for, as far as the table of probes knows. */
  readonly sought: string[];
  readonly distinct_paths: number;
}

export interface Campaigns extends TriageTotals, LeftOut {
  /** In the order of `Triage.groups`. */
  readonly campaigns: Campaign[];
  /** Whatever the limit. */
  readonly total_campaigns: number;
  readonly total_clients: number;
}

/** One agent at one address, with its requests by decoded path and by what they sought. */
interface Actor {
  readonly sum: FindingSum;
  readonly paths: [string, number][];
  readonly sought: [string, number][];
}

const MOST_NAMED = 5;
/** No two of a million actors are likely to share so many. */
const KEY_DIGITS = 16;

function mostFrequent<Name>(counts: readonly (readonly [Name, number])[]): Name[] {
  return sumByName(counts)
    .sort((a, b) => b[1] - a[1])
    .map(([name]) => name);
}

export function actorKey(client: unknown, agent: unknown): string {
  return JSON.stringify([client, agent]);
}

async function actorsOf(scope: Scope, rules: RuleSet, filters: FindingFilters): Promise<Actor[]> {
  const scopes = findingScopes(scope, rules, filters);
  const sums = await findingSums(scopes, ['client', 'user_agent']);
  const actors = new Map(
    sums.map((sum): [string, Actor] => [actorKey(sum.keys[0], sum.keys[1]), { sum, paths: [], sought: [] }]),
  );
  const groups = attributes(['client', 'user_agent', 'path', 'rule']);
  const query = expression('greatest', {}, firstOf([[equals('place', 'client'), attribute('query')]], null));
  const question = {
    selection: scopes.shown.selection,
    findings: true,
    groups,
    measures: { requests: SUMS.requests, query },
  };
  for (const row of await scope.engine.answer(question)) {
    const actor = actors.get(actorKey(row.client, row.user_agent));
    if (!actor || row.path === null) continue;
    const [path, requests] = [String(row.path), Number(row.requests)];
    actor.paths.push([path, requests]);
    const sought =
      isProbeRule(String(row.rule)) || row.rule === 'secret-file'
        ? soughtBy(path, row.query as string | null)
        : undefined;
    if (sought) actor.sought.push([sought, requests]);
  }
  return [...actors.values()];
}

/** At a CDN's address, only the agent tells clients apart. */
function isAtSharedAddress({ sum }: Actor): boolean {
  const [address] = sum.keys;
  return address === null || Boolean(cdnOf(address));
}

/** The actors at any other address are one client. */
function clientsOf(actors: readonly Actor[]): Actor[][] {
  const clientKey = (actor: Actor): string =>
    actorKey(actor.sum.keys[0], isAtSharedAddress(actor) ? actor.sum.keys[1] : null);
  return [...groupBy(actors, clientKey).values()];
}

function agentsOf(actors: readonly Actor[]): (string | null)[] {
  return mostFrequent(actors.map(({ sum }) => [sum.keys[1], sum.requests]));
}

function conductOf(actors: readonly Actor[]): Conduct {
  const { rules, first, last } = joinedSums(
    actors.map(({ sum }) => sum),
    1,
  );
  const paths = new Set(actors.flatMap((actor) => actor.paths.map(([path]) => path)));
  return { agent: agentsOf(actors)[0], rule: mostFrequent(rules)[0], paths, first, last };
}

/** The actors of each campaign. */
function joinedActors(actors: readonly Actor[]): Actor[][] {
  const clients = clientsOf(actors);
  return findCampaigns(clients.map(conductOf)).map((indexes) => indexes.flatMap((index) => clients[index]));
}

function addressesOf(actors: readonly Actor[]): string[] {
  return [...new Set(actors.flatMap(({ sum }) => sum.keys[0] ?? []))];
}

/** A campaign goes by one of its actors, so its key lasts while it grows. An agent can be too long for a URL. */
function shortKey({ sum: { keys } }: Actor): string {
  return createHash('sha256').update(actorKey(keys[0], keys[1])).digest('hex').slice(0, KEY_DIGITS);
}

/** Holds for the requests of a campaign's actors. Undefined if no campaign has that key. */
export async function campaignCondition(
  key: string,
  scope: Scope,
  rules: RuleSet,
  filters: FindingFilters,
): Promise<Expression | undefined> {
  const all = await actorsOf(scope, rules, filters);
  const own = joinedActors(all).find((actors) => actors.some((actor) => shortKey(actor) === key));
  if (!own) return undefined;
  const from = (actors: readonly Actor[]): Expression[] => [
    ...(addressesOf(actors).length > 0 ? [among(attribute('client'), addressesOf(actors))] : []),
    ...(actors.some(({ sum }) => sum.keys[0] === null) ? [sameAs(attribute('client'), null)] : []),
  ];
  const byAgent = groupBy(own.filter(isAtSharedAddress), ({ sum }) => sum.keys[1]);
  return anyOf([
    ...from(own.filter((actor) => !isAtSharedAddress(actor))),
    ...[...byAgent].map(([agent, actors]) => allOf([sameAs(attribute('user_agent'), agent), anyOf(from(actors))])),
  ]);
}

export const CAMPAIGNS = {
  /** By default every campaign. */
  limit: count,
};

export type CampaignsOptions = Given<typeof CAMPAIGNS>;

/**
 * With `including`, it lists only the campaigns with such an address. `listedActors` has the `actorKey`s of all it
 * lists.
 */
export async function campaigns(
  scope: Scope,
  rules: RuleSet,
  { limit, including, ...filters }: CampaignsOptions & FindingFilters & { including?: (address: string) => boolean },
): Promise<{ found: Campaigns; listedActors: Set<string> }> {
  const all = await actorsOf(scope, rules, filters);
  const ranked = joinedActors(all)
    .map((actors) => {
      const addresses = addressesOf(actors);
      const sums = actors.map(({ sum }) => sum);
      return { actors, addresses, sum: joinedSums(sums, addresses.length) };
    })
    .filter(({ addresses }) => !including || addresses.some(including))
    .sort((a, b) => byRank(a.sum, b.sum));
  const listed = ranked.slice(0, limit || undefined);
  const summarize = summarizer(rules, scope.zone);
  const found = {
    campaigns: listed.map(({ actors, addresses, sum }): Campaign => {
      const paths = mostFrequent(actors.flatMap((actor) => actor.paths));
      return {
        ...(filters.keys && { key: shortKey(actors[0]) }),
        ...summarize(sum),
        addresses,
        agents: agentsOf(actors)
          .flatMap((agent) => agent ?? [])
          .slice(0, MOST_NAMED),
        paths: paths.slice(0, MOST_NAMED),
        sought: mostFrequent(actors.flatMap((actor) => actor.sought)).slice(0, MOST_NAMED),
        distinct_paths: paths.length,
        ...placesOf(scope, addresses),
      };
    }),
    total_campaigns: ranked.length,
    total_clients: addressesOf(all).length,
    ...(await triageTotals(scope, rules, filters)),
    ...(await leftOut(scope, rules, filters)),
  };
  const actors = listed.flatMap((campaign) => campaign.actors);
  return { found, listedActors: new Set(actors.map(({ sum }) => actorKey(sum.keys[0], sum.keys[1]))) };
}
