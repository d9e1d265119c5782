import { type BotKind, botKindOf } from '../../agents/bot-kinds.js';
import { botOf } from '../../agents/names.js';
import { isAddress } from '../../net/address.js';
import type { Row } from '../../query/question.js';
import type { Scope } from '../scope.js';
import { CHAIN_ATTRIBUTES, type ProxyChain, proxyChainOf } from './proxy-chain.js';

/** What one sender did that has a finding. */
export class Misconduct {
  /** Requests that no link can cause, by their ids. Each counts, since guessing repeats one target. */
  readonly #deliberate = new Set<number>();
  /** Targets that a link can lead to. Each counts once, since a browser or crawler may come back to it. */
  readonly #linkable = new Set<string>();
  /** Linkable targets that a browser asked for on behalf of a page on another site. */
  readonly #fromOtherSites = new Set<string>();
  readonly #agents = new Set<string>();

  add(request: Row, ownSites: readonly string[]): void {
    const { id, method, target, rule, place, user_agent } = request;
    const isLinkable = (method === 'GET' || method === 'HEAD') && place !== 'user-agent' && !isAboutLogins(rule);
    if (!isLinkable) this.#deliberate.add(Number(id));
    else (isFromOtherSite(request, ownSites) ? this.#fromOtherSites : this.#linkable).add(String(target));
    this.#agents.add(String(user_agent ?? ''));
  }

  /** How many suspicious targets another site's page asked for. */
  get referred(): number {
    return this.#fromOtherSites.size;
  }

  /** How many suspicious requests and targets no other site's page accounts for. */
  get unexplained(): number {
    return this.#deliberate.size + this.#linkable.size;
  }

  /**
   * The name of the crawler that the sender claims to be, if it always claims that, and only did what links can cause.
   */
  get crawler(): string | undefined {
    if (this.#deliberate.size > 0) return undefined;
    const names = new Set([...this.#agents].map((agent) => (followsLinks(agent) ? botOf(agent) : undefined)));
    return names.size === 1 ? [...names][0] : undefined;
  }
}

const TOOLS: readonly (BotKind | undefined)[] = ['scanner', 'http-library', 'headless-browser', undefined];

function followsLinks(agent: string): boolean {
  return !TOOLS.includes(botKindOf(agent)) && botOf(agent) !== 'unnamed';
}

function isAboutLogins(rule: Row[string]): boolean {
  return String(rule).startsWith('login-');
}

const withoutWww = (site: Row[string]): string => String(site).replace(/^www\./, '');

/** Scanners that make up a referer mostly give a bare name, an address, or the very URL that they ask for. */
function isFromOtherSite(
  { referer, referer_site, host, target, user_agent }: Row,
  ownSites: readonly string[],
): boolean {
  const page = /^https?:\/\/[^/]+(\/.*)/.exec(String(referer))?.[1];
  if (page === undefined || (page === target && page !== '/') || isAddress(String(referer_site))) return false;
  const isOwn = [host, ...ownSites].some((site) => withoutWww(site) === withoutWww(referer_site));
  return !isOwn && user_agent !== null && botOf(String(user_agent)) === undefined;
}

/** Sorts the findings of `scope` by sender. It skips a finding if `counts` is false for its proxy chain. */
export async function misconductOf(
  { engine, selection }: Scope,
  ownSites: readonly string[],
  counts: (chain: ProxyChain) => Promise<boolean>,
): Promise<Map<string, Misconduct>> {
  const request = ['id', 'method', 'target', 'host', 'referer', 'referer_site', 'user_agent'] as const;
  const attributes = [...CHAIN_ATTRIBUTES, ...request, 'rule', 'place'] as const;
  const senders = new Map<string, Misconduct>();
  for await (const batch of engine.list({ selection, findings: true, attributes })) {
    for (const finding of batch) {
      const chain = proxyChainOf(finding);
      if (!(await counts(chain))) continue;
      const misconduct = senders.get(chain.sender) ?? new Misconduct();
      senders.set(chain.sender, misconduct);
      misconduct.add(finding, ownSites);
    }
  }
  return senders;
}
