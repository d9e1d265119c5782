import { refuseOnClickHouse } from '../../engines/clickhouse/refusal.js';
import { UsageError } from '../../errors.js';
import { isAddress } from '../../net/address.js';
import { NO_DEFAULT_PROXIES } from '../../net/forwarding.js';
import { boolean, callback, checked, choice, count, listOf, record, type Shape, text, texts } from '../../options.js';
import type { AttributeName } from '../../query/attributes.js';
import { SUMS } from '../../query/measures.js';
import type { Row, Value } from '../../query/question.js';
import { type BlockList, type BlockListOptions, blockList } from '../../reports/blocking/block-list.js';
import { DEFAULT_PROXIES, PEER, ROUTE_ATTRIBUTES, routeOf } from '../../reports/blocking/route.js';
import { during, noteStoredRange, type Scope, within } from '../../reports/scope.js';
import { type Breach, breaches } from '../../reports/triage/breaches.js';
import { actorKey, type Campaigns, campaigns } from '../../reports/triage/campaigns.js';
import {
  type DetailOptions,
  type FindingDetail,
  findingDetails,
  findingListing,
} from '../../reports/triage/finding-details.js';
import type { FindingFilters } from '../../reports/triage/finding-filters.js';
import {
  type LeftOut,
  leftOut,
  TRIAGE_GROUPINGS,
  type Triage,
  type TriageOptions,
  type TriageTotals,
  triage,
  triageTotals,
} from '../../reports/triage/groups.js';
import { everything, siteProxy } from '../../reports/triage/site-proxy.js';
import { storedTrustedProxies } from '../../store/chunks/chunk-options.js';
import { clientReadings } from '../../store/chunks/readings.js';
import { writing } from '../../store/sessions/session.js';
import type { ProxySign } from '../../triage/proxy-signs.js';
import { SEVERITIES } from '../../triage/rule.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { currentRules, renewIfDue } from '../source/current-findings.js';
import { databasePath, type LogsieveOptions, waitingOf } from '../source/settings.js';
import { FILTERED, type Filtered, reading, type Snapshot, streaming } from '../source/snapshot.js';
import { type RuleRow, ruleRows } from './rules.js';
import { UnseenFindings } from './unseen-findings.js';

/** Which findings are meant. */
export interface FindingsOptions extends FindingFilters, Filtered {
  /** Answers from findings that other rules gave, with a note, where it would refuse. A fleet is upgraded host by host. */
  readonly acceptStale?: boolean;
}

export interface ReadFindingsOptions extends FindingsOptions {
  /** Only those that this reader has not been shown. What `read` is given counts as shown, unless it throws. */
  readonly new?: boolean;
  /** Tells apart readers that use the same filters. */
  readonly reader?: string;
}

export type GroupOptions = Omit<TriageOptions, keyof FindingFilters>;
export type CampaignsOptions = Pick<GroupOptions, 'limit'>;
export type ListOptions = Omit<DetailOptions, keyof FindingFilters>;

export const FINDINGS: Shape<FindingsOptions> = {
  minSeverity: choice(SEVERITIES),
  ruleIds: texts,
  suppress: listOf(record),
  acceptStale: boolean,
  ...FILTERED,
};
const READ: Shape<ReadFindingsOptions> = { ...FINDINGS, new: boolean, reader: text };
const GROUPS: Shape<GroupOptions> = { by: choice(TRIAGE_GROUPINGS), limit: count };
const LIST: Shape<ListOptions> = { limit: count, worstFirst: boolean };
const CAMPAIGNS: Shape<CampaignsOptions> = { limit: count };
const BLOCK_LIST: Shape<BlockListOptions> = {
  allow: texts,
  trustedProxies: texts,
  cdnRanges: texts,
  limit: count,
  keep: texts,
};
export const TRIAGE: Shape<FindingsOptions & GroupOptions> = { ...GROUPS, ...FINDINGS };
export const DETAILS: Shape<FindingsOptions & ListOptions> = { ...LIST, ...FINDINGS };

/** The proxies that imports were told to trust. ClickHouse has only their traces: peers that are not trusted by default. */
async function importedProxies({ db, engine }: Snapshot): Promise<string[]> {
  if (db) return storedTrustedProxies(db);
  const groups = { peer: PEER };
  const rows = await engine.answer({ selection: { conditions: [] }, groups, measures: { requests: SUMS.requests } });
  const peers = rows.map(({ peer }) => String(peer)).filter((peer) => isAddress(peer) && !peer.includes('%'));
  return peers.filter((peer) => !DEFAULT_PROXIES.has(peer));
}

/** The chosen findings of one snapshot, from several sides. */
export class FindingsView {
  readonly #snapshot: Snapshot;
  readonly #scope: Scope;
  readonly #rules: RuleSet;
  readonly #chosen: FindingFilters;
  readonly #unseen: UnseenFindings | undefined;

  constructor(snapshot: Snapshot, rules: RuleSet, chosen: FindingFilters, unseen?: UnseenFindings) {
    this.#snapshot = snapshot;
    this.#scope = unseen ? within(snapshot, unseen.condition) : snapshot;
    this.#rules = rules;
    this.#chosen = chosen;
    this.#unseen = unseen;
  }

  /** The rules that the findings come from. */
  rules(): RuleRow[] {
    return ruleRows(this.#rules);
  }

  /** How many there are; with a severity, how many of at least that. This shows none of them. */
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
    await this.#noteShown([by], (row) => names.has(row[by]));
    if (found.requests === 0) await this.#noteNone();
    return found;
  }

  /** Clients that did the same thing, as one. */
  async campaigns(options?: CampaignsOptions): Promise<Campaigns> {
    const [found, listed] = await campaigns(this.#scope, this.#rules, {
      ...this.#chosen,
      ...checked(CAMPAIGNS, options),
    });
    await this.#noteShown(['client', 'user_agent'], (row) => listed.has(actorKey(row.client, row.user_agent)));
    if (found.requests === 0) await this.#noteNone();
    return found;
  }

  /** What may have worked. Like `totals`, this marks nothing as shown: its findings are also in the groups. */
  breaches(): Promise<Breach[]> {
    return breaches(this.#scope, this.#rules, this.#chosen);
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
    const told = new Set([...list.addresses, ...list.spared.map(({ address }) => address)]);
    await this.#noteShown(ROUTE_ATTRIBUTES, (row) => row.client === null || told.has(routeOf(row).sender));
    if (told.size === 0) await this.#noteNone();
    return list;
  }

  /** The CDN or proxy that the log names in place of its clients, if there is one. */
  proxy(): Promise<ProxySign | undefined> {
    const { since, until } = this.#scope.selection;
    return siteProxy(during(everything(this.#scope), since, until));
  }

  async *list(options?: ListOptions): AsyncGenerator<FindingDetail> {
    const asked = { ...this.#chosen, ...checked(LIST, options) };
    let given = 0;
    try {
      for await (const batch of findingDetails(this.#scope, this.#rules, asked)) {
        for (const finding of batch) {
          given++;
          yield finding;
        }
      }
    } finally {
      if (given > 0)
        await this.#unseen?.noteShown(findingListing(this.#scope, this.#rules, { ...asked, limit: given }));
    }
    if (given === 0) await this.#noteNone();
  }

  async #noteShown(attributes: readonly AttributeName[], isShown: (row: Row) => boolean): Promise<void> {
    await this.#unseen?.noteShown(findingListing(this.#scope, this.#rules, this.#chosen), attributes, isShown);
  }

  /** Cron must have nothing to mail when nothing is new. */
  async #noteNone(): Promise<void> {
    if (!this.#unseen) await noteStoredRange(this.#scope, 'No findings.');
  }
}

export async function readFindings<Result>(
  settings: LogsieveOptions,
  given: ReadFindingsOptions | undefined,
  read: (view: FindingsView) => Promise<Result>,
): Promise<Result> {
  const options = checked(READ, given);
  callback(read, 'read');
  if (options.new && settings.clickhouse) throw refuseOnClickHouse('--new');
  if (options.new && settings.from)
    throw new UsageError('--new remembers what it showed in a database, so it cannot be used with --from.');
  await renewIfDue(settings, options.filters);
  const [result, record] = await reading(settings, options.filters, async (snapshot) => {
    const rules = await currentRules(snapshot, settings, options.acceptStale);
    const unseen = options.new && snapshot.db ? new UnseenFindings(snapshot, snapshot.db, rules, options) : undefined;
    return [await read(new FindingsView(snapshot, rules, options, unseen)), await unseen?.recorder()] as const;
  });
  // The snapshot is closed by now, and no lock was held while the findings were shown.
  if (record) await writing(databasePath(settings), waitingOf(settings), record);
  return result;
}

export function groupFindings(settings: LogsieveOptions, given?: FindingsOptions & GroupOptions): Promise<Triage> {
  const { by, limit, ...options } = checked(TRIAGE, given);
  return readFindings(settings, options, (view) => view.groups({ by, limit }));
}

export function findCampaigns(
  settings: LogsieveOptions,
  given?: FindingsOptions & CampaignsOptions,
): Promise<Campaigns> {
  const { limit, ...options } = checked(
    { ...FINDINGS, ...CAMPAIGNS } as Shape<FindingsOptions & CampaignsOptions>,
    given,
  );
  return readFindings(settings, options, (view) => view.campaigns({ limit }));
}

export function findBreaches(settings: LogsieveOptions, given?: FindingsOptions): Promise<Breach[]> {
  return readFindings(settings, checked(FINDINGS, given), (view) => view.breaches());
}

export function makeBlockList(
  settings: LogsieveOptions,
  given?: FindingsOptions & BlockListOptions,
): Promise<BlockList> {
  const { allow, trustedProxies, cdnRanges, limit, keep, ...options } = checked(
    { ...FINDINGS, ...BLOCK_LIST } as Shape<FindingsOptions & BlockListOptions>,
    given,
  );
  return readFindings(settings, options, (view) => view.blockList({ allow, trustedProxies, cdnRanges, limit, keep }));
}

export async function* listFindings(
  settings: LogsieveOptions,
  given?: FindingsOptions & ListOptions,
): AsyncGenerator<FindingDetail> {
  const { limit, worstFirst, ...options } = checked(DETAILS, given);
  await renewIfDue(settings, options.filters);
  yield* streaming(settings, options.filters, async function* (snapshot) {
    const rules = await currentRules(snapshot, settings, options.acceptStale);
    yield* new FindingsView(snapshot, rules, options).list({ limit, worstFirst });
  });
}
