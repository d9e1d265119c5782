import { isAddress, parseNetwork } from '../../net/address.js';
import { cdnOf, inAnyNetwork, isPrivateAddress, SEARCH_ENGINE_RANGES } from '../../net/address-owner.js';
import { CDN_RANGES_DATE } from '../../net/cdn-ranges.js';
import { type Checked, count, type Given, texts } from '../../options.js';
import type { ClientReading } from '../../store/chunks/client-readings.js';
import { groupBy } from '../../text/group-by.js';
import { counted } from '../../text/numbers.js';
import { REAL_CLIENT_ADVICE } from '../../triage/proxy-signs.js';
import type { RuleSet } from '../../triage/rule-set.js';
import type { Scope } from '../scope.js';
import { unfiltered } from '../scope.js';
import { type FindingFilters, findingScopes } from '../triage/finding-filters.js';
import { excuses } from './excuses.js';
import { maskedSenders } from './masking.js';
import { DEFAULT_PROXIES, type ProxyChain } from './proxy-chain.js';
import { SiteProxies } from './site-proxies.js';
import { suspectChains } from './suspect-chains.js';

export const BLOCK_LIST = {
  /** Addresses and networks that must never be listed. */
  allow: texts,
  /**
   * Your proxies, besides those that the imports were told of. They are believed about their clients, and never listed.
   */
  trustedProxies: texts,
  /** Networks of your CDN, which count as such proxies. */
  cdnRanges: texts,
  /** By default every address. */
  limit: count,
  /**
   * The addresses of a list that this one replaces. They stay on it unless they are allowed, and the limit is on what
   * is added to them. The list is then whole, even where only new findings are being read.
   */
  keep: texts,
};

export type BlockListOptions = Given<typeof BLOCK_LIST>;

/** Each reason for leaving an address out, with its wording. */
const REASONS = {
  'not-an-address': 'not an address',
  allowed: 'on the allow list',
  private: 'private or loopback',
  'trusted-proxy': 'a trusted proxy',
  cdn: 'a CDN',
  anonymized: 'anonymized, so a whole network',
  forgeable: 'named only by a header that the sender could have forged',
  shared: 'also used by many ordinary visitors',
  visitor: 'otherwise an ordinary visitor',
  crawler: 'otherwise an ordinary crawler',
} as const;

export interface Spared {
  readonly address: string;
  readonly reason: keyof typeof REASONS;
  /** The CDN's name, if the built-in table has it. */
  readonly cdn: string | null;
}

/** A listed client that came through a proxy. Only what reads the proxy's header can block it. */
export interface Proxied {
  readonly address: string;
  /** The proxy that the server took for its client, or null if the server saw through it. */
  readonly peer: string | null;
  /** Whether the client is known to be in X-Forwarded-For, and not just in another header. */
  readonly in_forwarded_for: boolean;
}

export interface BlockList {
  /** Safe to block, worst first. */
  readonly addresses: string[];
  /** Suspicious clients that are not safe to block. */
  readonly spared: Spared[];
  /** How many more the limit cut off. */
  readonly more: number;
  readonly proxied: Proxied[];
  /** The site's proxies besides the default ones: those that were named, and a load balancer's own address. */
  readonly proxies: string[];
}

type Reason = Spared['reason'];

/**
 * The reasons that follow from the address alone. A client field can hold anything, so only single public hosts pass.
 */
function reasonsByAddress(options: Checked<typeof BLOCK_LIST>): (address: string) => Reason | undefined {
  const lists = [options.allow, options.trustedProxies, options.cdnRanges, SEARCH_ENGINE_RANGES];
  const [allowed, trusted, ownCdn, searchEngines] = lists.map((list = []) => list.map(parseNetwork));
  return (address) => {
    if (!isAddress(address) || address.includes('%')) return 'not-an-address';
    if (inAnyNetwork(address, allowed)) return 'allowed';
    if (isPrivateAddress(address)) return 'private';
    if (inAnyNetwork(address, trusted)) return 'trusted-proxy';
    if (cdnOf(address) || inAnyNetwork(address, ownCdn)) return 'cdn';
    return inAnyNetwork(address, searchEngines) ? 'crawler' : undefined;
  };
}

function proxiedAmong(chains: readonly ProxyChain[]): Proxied[] {
  const proxied = new Map<string, Proxied>();
  for (const { sender, peer = null, hops, header } of chains) {
    // The CDNs all send X-Forwarded-For too, whether or not it is logged.
    const inForwardedFor = header === 'x-forwarded-for' || hops.some(cdnOf);
    if (header && !proxied.get(sender)?.peer)
      proxied.set(sender, { address: sender, peer, in_forwarded_for: inForwardedFor });
  }
  return [...proxied.values()];
}

/**
 * Nobody reads the list before a firewall loads it. So a suspect is listed only if its address, proxy chain and conduct
 * all allow that.
 */
export async function blockList(
  scope: Scope,
  rules: RuleSet,
  options: Checked<typeof BLOCK_LIST> & FindingFilters,
  readings: readonly ClientReading[],
): Promise<BlockList> {
  const { trustedProxies = [], cdnRanges = [], keep = [], limit, suppress } = options;
  const reasonFor = reasonsByAddress(options);
  const whole = unfiltered(scope);
  const chains = await suspectChains(findingScopes(scope, rules, options).withAnswerMarks);
  const masked = await maskedSenders(whole, chains, readings);
  const reasons = new Map<string, Reason | undefined>();
  for (const { sender } of chains)
    reasons.set(sender, reasonFor(sender) ?? (masked.has(sender) ? 'anonymized' : undefined));

  const named = [...new Set([...trustedProxies, ...cdnRanges])];
  const proxies = new SiteProxies(whole, named.map(parseNetwork), readings, chains);
  const vouched: ProxyChain[] = [];
  for (const chain of chains) if (!reasons.get(chain.sender) && (await proxies.vouchFor(chain))) vouched.push(chain);
  const minSeverity = options.minSeverity === 'low' ? 'low' : 'medium';
  const excused = await excuses(whole, findingScopes(whole, rules, { minSeverity, suppress }).shown, vouched, proxies);
  const known = new Set(vouched.map(({ sender }) => sender));
  for (const address of chains.flatMap(({ sender, client }) => [sender, client]))
    reasons.set(address, reasons.get(address) ?? (known.has(address) ? excused.get(address) : 'forgeable'));

  const kept = new Set(keep.filter((address) => reasonFor(address) !== 'allowed'));
  const added = [...reasons].flatMap(([address, reason]) => (reason || kept.has(address) ? [] : address));
  const addresses = new Set([...kept, ...added.slice(0, limit || undefined)]);
  const listed = vouched.filter(({ sender }) => addresses.has(sender));
  const ownHops = listed.flatMap(({ peer, hops }) => (peer ? hops.filter((hop) => !DEFAULT_PROXIES.has(hop)) : []));
  return {
    addresses: [...addresses],
    spared: [...reasons].flatMap(([address, reason]) =>
      reason && !kept.has(address) ? { address, reason, cdn: cdnOf(address) ?? null } : [],
    ),
    more: kept.size + added.length - addresses.size,
    proxied: proxiedAmong(listed),
    proxies: [...new Set([...named, ...ownHops.filter(isAddress)])],
  };
}

const MOST_NAMED = 3;

/** What was left out and why, for a person. */
export function sparedNotes({ spared, more }: BlockList): string[] {
  const groups = groupBy(spared, ({ reason, cdn }) =>
    reason === 'cdn' && cdn ? `${cdn}, by its ranges as of ${CDN_RANGES_DATE}` : REASONS[reason],
  );
  const hasAny = (...reasons: Reason[]): boolean => spared.some(({ reason }) => reasons.includes(reason));
  return [
    ...[...groups].map(([why, addresses]) => {
      const named = addresses.slice(0, MOST_NAMED).map(({ address }) => address.slice(0, 60));
      return `Left out ${counted(addresses.length, 'client')} (${why}): ${named.join(', ')}${addresses.length > MOST_NAMED ? ', …' : ''}`;
    }),
    ...(hasAny('cdn', 'trusted-proxy', 'private', 'shared')
      ? [`Blocking a proxy blocks everyone behind it. ${REAL_CLIENT_ADVICE}`]
      : []),
    ...(hasAny('forgeable')
      ? ['If a proxy of yours writes that header for every request, name it with --trusted-proxy.']
      : []),
    ...(more > 0 ? [`${counted(more, 'more client')}; --limit 0 lists all.`] : []),
  ];
}
