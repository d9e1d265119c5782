import { isAddress } from '../../net/address.js';
import { NO_DEFAULT_PROXIES } from '../../net/forwarding.js';
import type { GeoFact } from '../../net/geoip.js';
import { boolean, checked, checkedArgument, type Given, text } from '../../options.js';
import type { AttributeName } from '../../query/attributes.js';
import { equals } from '../../query/expression.js';
import { SUMS } from '../../query/measures.js';
import type { Row, Value } from '../../query/question.js';
import { BLOCK_LIST, type BlockList, type BlockListOptions, blockList } from '../../reports/blocking/block-list.js';
import { CHAIN_ATTRIBUTES, DEFAULT_PROXIES, PEER, proxyChainOf } from '../../reports/blocking/proxy-chain.js';
import type { Breach } from '../../reports/incidents/evidence.js';
import {
  type FoundIncidents,
  findIncidents,
  INCIDENTS,
  type Incident,
  type IncidentsOptions,
  isOpen,
} from '../../reports/incidents/incidents.js';
import { SIGHTING_ATTRIBUTES, sightingKey } from '../../reports/incidents/sightings.js';
import { type Verdict, verdictOf } from '../../reports/incidents/verdict.js';
import { during, noteEmptyAnswer, type Scope, unfiltered, within } from '../../reports/scope.js';
import {
  actorKey,
  CAMPAIGNS,
  type Campaigns,
  type CampaignsOptions,
  campaignCondition,
  campaigns,
} from '../../reports/triage/campaigns.js';
import {
  FINDING_LIST,
  type FindingDetail,
  findingDetails,
  findingListing,
  type ListOptions,
} from '../../reports/triage/finding-details.js';
import { type FindingFilters, IS_BREACH } from '../../reports/triage/finding-filters.js';
import { GROUPS, type GroupOptions, type Triage, triage } from '../../reports/triage/groups.js';
import { proxyAsClient } from '../../reports/triage/proxy-as-client.js';
import { type LeftOut, leftOut, type TriageTotals, triageTotals } from '../../reports/triage/totals.js';
import { storedTrustedProxies } from '../../store/chunks/chunk-options.js';
import { clientReadings } from '../../store/chunks/client-readings.js';
import type { ProxySign } from '../../triage/proxy-signs.js';
import type { RuleSet } from '../../triage/rule-set.js';
import type { Snapshot } from '../source/snapshot.js';
import { type RuleRow, ruleRows } from './rules.js';
import type { UnseenFindings } from './unseen-findings.js';

const CAMPAIGN_FINDINGS = {
  ...FINDING_LIST,
  /** Only the findings that it counts in `may_have_worked`. */
  onlyWorked: boolean,
  /** Only the findings of this rule. */
  rule: text,
};

/**
 * The proxies that imports were told to trust. ClickHouse does not keep that list, but any stored `peer` that is not
 * trusted by default must have been on it.
 */
async function importedProxies({ db, engine }: Snapshot): Promise<string[]> {
  if (db) return storedTrustedProxies(db);
  const groups = { peer: PEER };
  const rows = await engine.answer({ selection: { conditions: [] }, groups, measures: { requests: SUMS.requests } });
  const peers = rows.map(({ peer }) => String(peer)).filter((peer) => isAddress(peer) && !peer.includes('%'));
  return peers.filter((peer) => !DEFAULT_PROXIES.has(peer));
}

/** The chosen findings of one snapshot, as a verdict, incidents, totals, groups, campaigns, a block list or one by one. */
export class FindingsView {
  readonly #snapshot: Snapshot;
  readonly #scope: Scope;
  readonly #rules: RuleSet;
  readonly #chosen: FindingFilters;
  readonly #unseen: UnseenFindings | undefined;
  #incidents: Promise<FoundIncidents> | undefined;
  #verdict: Promise<Verdict> | undefined;

  constructor(snapshot: Snapshot, rules: RuleSet, chosen: FindingFilters, unseen?: UnseenFindings) {
    this.#snapshot = snapshot;
    this.#scope = unseen ? within(snapshot, unseen.condition) : snapshot;
    this.#rules = rules;
    this.#chosen = chosen;
    this.#unseen = unseen;
  }

  /** What the GeoIP files add to each client. */
  get geoFacts(): readonly GeoFact[] {
    return this.#snapshot.geoip?.facts ?? [];
  }

  /** The rules that the findings come from. */
  rules(): RuleRow[] {
    return ruleRows(this.#rules);
  }

  /** Counts the findings, or those of at least a severity. This marks none of them as shown. */
  async totals(minSeverity = this.#chosen.minSeverity): Promise<TriageTotals & LeftOut> {
    const chosen = { ...this.#chosen, minSeverity };
    return {
      ...(await triageTotals(this.#scope, this.#rules, chosen)),
      ...(await leftOut(this.#scope, this.#rules, chosen)),
    };
  }

  async groups(options?: GroupOptions): Promise<Triage> {
    const { by = 'client', limit } = checked(GROUPS, options);
    const found = await triage(this.#scope, this.#rules, { ...this.#chosen, by, limit });
    const names = new Set<Value>(found.groups.map(({ name }) => name));
    await this.#markShown([by], (row) => names.has(row[by]));
    if (found.requests === 0) await this.#noteNone();
    return found;
  }

  /** Clients that did the same thing, as one. */
  async campaigns(options?: CampaignsOptions): Promise<Campaigns> {
    const { found, listedActors } = await campaigns(this.#scope, this.#rules, {
      ...this.#chosen,
      ...checked(CAMPAIGNS, options),
    });
    await this.#markShown(['client', 'user_agent'], (row) => listedActors.has(actorKey(row.client, row.user_agent)));
    if (found.requests === 0) await this.#noteNone();
    return found;
  }

  /** The findings of the campaign with a key, or undefined if there is none. This marks nothing as shown. */
  async campaignFindings(key: string, options?: Given<typeof CAMPAIGN_FINDINGS>): Promise<FindingDetail[] | undefined> {
    const { onlyWorked, rule, ...listing } = checked(CAMPAIGN_FINDINGS, options);
    const isOwn = await campaignCondition(checkedArgument(text, key, 'key'), this.#scope, this.#rules, this.#chosen);
    if (!isOwn) return undefined;
    const own = within(this.#scope, isOwn, ...(onlyWorked ? [IS_BREACH] : []), ...(rule ? [equals('rule', rule)] : []));
    const batches: FindingDetail[][] = [];
    for await (const batch of findingDetails(own, this.#rules, { ...this.#chosen, ...listing })) batches.push(batch);
    return batches.flat();
  }

  /** Whether any attack worked. Like `totals`, this marks nothing as shown. */
  verdict(): Promise<Verdict> {
    this.#verdict ??= this.#foundIncidents().then((found) =>
      verdictOf(this.#scope, this.#rules, this.#chosen, found, this.#snapshot),
    );
    return this.#verdict;
  }

  /** The attacks that worked. With `new`, those that have new evidence which no review covers. */
  async incidents(options?: IncidentsOptions): Promise<Incident[]> {
    const { limit } = checked(INCIDENTS, options);
    const { chosen } = await this.#foundIncidents();
    const listed = chosen.filter(({ incident }) => !this.#unseen || isOpen(incident)).slice(0, limit || undefined);
    const done = chosen.filter((each) => listed.includes(each) || !isOpen(each.incident));
    const keys = new Set(done.flatMap(({ sightings }) => sightings.map(({ key }) => key)));
    const evidence = findingListing(this.#scope, this.#rules, { ...this.#chosen, onlyEvidence: true });
    await this.#unseen?.markShown(evidence, SIGHTING_ATTRIBUTES, (row) => keys.has(sightingKey(row)));
    return listed.map(({ incident }) => incident);
  }

  /** The evidence of all the incidents. This marks nothing as shown. */
  async breaches(): Promise<Breach[]> {
    return (await this.#foundIncidents()).chosen.flatMap(({ incident }) => incident.evidence);
  }

  /** The addresses that are safe to block, and those that are not, with the reason. */
  async blockList(options?: BlockListOptions): Promise<BlockList> {
    const { trustedProxies = [], ...given } = checked(BLOCK_LIST, options);
    const { db } = this.#snapshot;
    const named = [...trustedProxies, ...(await importedProxies(this.#snapshot))].filter(
      (name) => name !== NO_DEFAULT_PROXIES,
    );
    const asked = { ...this.#chosen, ...given, trustedProxies: named };
    const list = await blockList(
      given.keep ? this.#snapshot : this.#scope,
      this.#rules,
      asked,
      db ? clientReadings(db) : [],
    );
    const mentioned = new Set([...list.addresses, ...list.spared.map(({ address }) => address)]);
    await this.#markShown(CHAIN_ATTRIBUTES, (row) => row.client === null || mentioned.has(proxyChainOf(row).sender));
    if (mentioned.size === 0) await this.#noteNone();
    return list;
  }

  /** The CDN or proxy that the log names in place of its clients, if there is one. */
  proxy(): Promise<ProxySign | undefined> {
    const { since, until } = this.#scope.selection;
    return proxyAsClient(during(unfiltered(this.#scope), since, until));
  }

  async *list(options?: ListOptions): AsyncGenerator<FindingDetail> {
    const asked = { ...this.#chosen, ...checked(FINDING_LIST, options) };
    let listed = 0;
    try {
      for await (const batch of findingDetails(this.#scope, this.#rules, asked)) {
        for (const finding of batch) {
          listed++;
          yield finding;
        }
      }
    } finally {
      if (listed > 0)
        await this.#unseen?.markShown(findingListing(this.#scope, this.#rules, { ...asked, limit: listed }));
    }
    if (listed === 0) await this.#noteNone();
  }

  #foundIncidents(): Promise<FoundIncidents> {
    this.#incidents ??= findIncidents(this.#scope, this.#rules, this.#chosen);
    return this.#incidents;
  }

  async #markShown(attributes: readonly AttributeName[], isShown: (row: Row) => boolean): Promise<void> {
    await this.#unseen?.markShown(findingListing(this.#scope, this.#rules, this.#chosen), attributes, isShown);
  }

  /** Explains an empty answer. With `new` it stays silent, so that cron has nothing to mail. */
  async #noteNone(): Promise<void> {
    if (!this.#unseen) await noteEmptyAnswer(this.#scope, 'No findings.');
  }
}
