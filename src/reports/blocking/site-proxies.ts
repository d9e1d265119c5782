import { type Network, unmapped } from '../../net/address.js';
import { cdnOf, cdnPrefixes, inAnyNetwork, PRIVATE_RANGES } from '../../net/address-owner.js';
import { ADDS_OWN_ADDRESS } from '../../net/forwarding.js';
import { clientsCondition } from '../../query/conditions.js';
import {
  allOf,
  anyOf,
  attribute,
  binary,
  concat,
  type Expression,
  expression,
  firstOf,
  not,
  present,
} from '../../query/expression.js';
import { SWITCHES } from '../../query/filters.js';
import { SUMS } from '../../query/measures.js';
import type { Row } from '../../query/question.js';
import type { ClientReading } from '../../store/chunks/client-readings.js';
import { groupBy } from '../../text/group-by.js';
import { type Scope, within } from '../scope.js';
import { sumByName, sumOf } from '../sums.js';
import { IS_SERVED, isAmong } from '../triage/proxy-as-client.js';
import { DEFAULT_PROXIES, LABEL_AND_DAY, PEER, type ProxyChain, readingsOf } from './proxy-chain.js';

/*
 * An import believes any private address and any CDN about who its client is. A block list cannot. Docker's port
 * forwarding passes a forged header on unchanged, and anybody can rent a CDN and point it at a site. A real proxy of
 * the site can be recognised in one way: it names every visitor, and no visitor arrives past it.
 */

/**
 * This many browsers that a proxy did not name disprove it, however many forged clients it did name. Fewer may be
 * staff.
 */
const UNNAMED_BROWSERS = 5;
/** The programs at a proxy's own address, such as its health check and cron, poll this many paths. */
const POLLED_PATHS = 3;
const HEALTH_CHECK = '[Hh]ealth|[Mm]onitor|[Uu]ptime|[Pp]robe';
/** Stands for the server itself, where it logs a header in place of its peer. */
const SERVER = '';

const CLIENT = attribute('client');
const AGENT = attribute('user_agent');
const PATH = attribute('path');
const FORWARDED = attribute('forwarded_for');
const matches = (value: Expression, source: string): Expression => expression('matches', { source }, value);
const orEmpty = (value: Expression): Expression => expression('coalesce', {}, value, '');

/** Gives the counts for a request's label, on its day and the days before and after. */
type Nearby = (chain: ProxyChain, proxy?: string) => Row[];

/** Each row has a `count`. It has a `proxy` and a `value` too, if those are among the groups. */
async function countByDay(scope: Scope, count: Expression, groups: Record<string, Expression> = {}): Promise<Nearby> {
  const question = { selection: scope.selection, groups: { ...LABEL_AND_DAY, ...groups }, measures: { count } };
  const keyOf = (row: Row): string => `${row.day} ${unmapped(String(row.proxy ?? SERVER))} ${row.label ?? ''}`;
  const days = groupBy(await scope.engine.answer(question), keyOf);
  return ({ day, label }, proxy = SERVER) =>
    [day - 1, day, day + 1].flatMap((each) => days.get(`${each} ${proxy} ${label}`) ?? []);
}

const sum = (counts: readonly number[]): number => counts.reduce((total, count) => total + count, 0);
const total = (rows: readonly Row[]): number => sumOf(rows, 'count');

/** Whether visitors arrived without a proxy naming them, around the day of a request. */
type IsBypassed = (chain: ProxyChain, proxy: string) => Promise<boolean>;

/** A visitor that a private proxy did not name is stored with that proxy as its client. */
async function privateBypass(scope: Scope, proxies: readonly string[]): Promise<IsBypassed> {
  // Release 1.1 also stored a proxy as the client of the requests that it did name.
  const namesNobody = anyOf([not(present(FORWARDED)), present(PEER), binary(FORWARDED, '=', CLIENT)]);
  const unnamed = within(scope, anyOf([isAmong(CLIENT, proxies), not(present(CLIENT))]), namesNobody);
  const isCheck = anyOf([matches(AGENT, HEALTH_CHECK), matches(PATH, HEALTH_CHECK)]);
  const isBrowser = allOf([matches(AGENT, '^Mozilla/'), not(isCheck)]);
  const byAgent = await countByDay(within(unnamed, isBrowser), SUMS.requests, { proxy: CLIENT, value: AGENT });
  const byPath = await countByDay(within(unnamed, not(isBrowser)), SUMS.requests, { proxy: CLIENT, value: PATH });
  let named: Nearby | undefined;
  return async (chain, proxy) => {
    const browsers = byAgent(chain, proxy);
    const paths = sumByName(byPath(chain, proxy).map(({ value, count }) => [value, Number(count)]));
    const busiestFirst = paths.map(([, count]) => count).sort((a, b) => b - a);
    const visits = total(browsers) + sum(busiestFirst.slice(POLLED_PATHS));
    if (visits === 0) return false;
    if (new Set(browsers.map(({ value }) => value)).size >= UNNAMED_BROWSERS) return true;
    named ??= await countByDay(scope, SUMS.visitors, { proxy: PEER });
    return visits >= total(named(chain, proxy));
  };
}

/** A visitor that a CDN did not name came another way. Scanners find a server's own address too, but load no styles. */
async function cdnBypass(scope: Scope, cdn: string): Promise<IsBypassed> {
  const hops = concat(orEmpty(FORWARDED), ',', orEmpty(PEER), ',', orEmpty(CLIENT));
  const starts = cdnPrefixes(cdn).join('|').replaceAll('.', '[.]');
  const cameThrough = matches(hops, `, *(?:::ffff:)?(?:${starts})`);
  const isNoVisit = anyOf([not(IS_SERVED), clientsCondition(PRIVATE_RANGES)]);
  const isPartOfPage = allOf([SWITCHES.static.condition, present(attribute('referer'))]);
  const value = firstOf(
    [
      [cameThrough, 'named'],
      [isNoVisit, 'none'],
      [isPartOfPage, 'browser'],
    ],
    'other',
  );
  const clients = await countByDay(scope, SUMS.visitors, { value });
  return async (chain) => {
    const [named, browsers, others] = ['named', 'browser', 'other'].map((kind) =>
      total(clients(chain).filter((row) => row.value === kind)),
    );
    return browsers >= UNNAMED_BROWSERS || browsers + others >= Math.max(1, named);
  };
}

/** Tells which of the hops of a request are proxies of this site. */
export class SiteProxies {
  readonly #scope: Scope;
  readonly #named: readonly Network[];
  readonly #readings: readonly ClientReading[];
  readonly #privateHops: readonly string[];
  readonly #bypasses = new Map<string, IsBypassed>();
  readonly #verdicts = new Map<string, boolean>();
  #byHeader: Nearby | undefined;

  /**
   * `scope` holds every request. Proxies in `named` are believed without evidence. `chains` are those that will be
   * judged.
   */
  constructor(
    scope: Scope,
    named: readonly Network[],
    readings: readonly ClientReading[],
    chains: readonly ProxyChain[],
  ) {
    this.#scope = scope;
    this.#named = named;
    this.#readings = readings;
    const hops = new Set(chains.flatMap((chain) => chain.hops));
    this.#privateHops = [...hops].filter((hop) => DEFAULT_PROXIES.has(hop) && !cdnOf(hop));
  }

  /** Whether the sender's address is one that it could not have chosen. */
  async vouchFor(chain: ProxyChain): Promise<boolean> {
    if (chain.peer === undefined && !(await this.#isSiteProxy(SERVER, chain))) return false;
    const unnamed = chain.hops.filter((hop) => !inAnyNetwork(hop, this.#named));
    if (chain.header === 'passed-on') return unnamed.length === 0;
    for (const hop of unnamed) {
      const isKnown = DEFAULT_PROXIES.has(hop) ? await this.#isSiteProxy(hop, chain) : isOwnAddress(hop, chain);
      if (!isKnown) return this.#isDirect(chain);
    }
    return true;
  }

  /**
   * Whether the sender connected to the server directly, and put its own address into the header to look like a victim.
   */
  async #isDirect(chain: ProxyChain): Promise<boolean> {
    const readings = readingsOf(chain, this.#readings);
    // Only with the default proxies does a list in the client field leave a `peer` or a `sent_by`.
    const wouldShow = readings.length > 0 && readings.every(({ hadDefaultProxies }) => hadDefaultProxies);
    if (!wouldShow || chain.peer !== undefined || chain.client !== chain.sender) return false;
    // Where most requests have the header, the server may have taken its leftmost address for the client.
    this.#byHeader ??= await countByDay(this.#scope, SUMS.requests, { value: firstOf([[present(FORWARDED), 1]], 0) });
    const counts = this.#byHeader(chain);
    return total(counts.filter(({ value }) => Number(value) === 1)) < total(counts) / 2;
  }

  async #isSiteProxy(hop: string, chain: ProxyChain): Promise<boolean> {
    const cdn = cdnOf(hop);
    const key = `${chain.day} ${cdn ?? hop} ${chain.label}`;
    const verdict = this.#verdicts.get(key) ?? !(await (await this.#bypassOf(cdn))(chain, hop));
    this.#verdicts.set(key, verdict);
    return verdict;
  }

  async #bypassOf(cdn = ''): Promise<IsBypassed> {
    const bypass =
      this.#bypasses.get(cdn) ??
      (await (cdn ? cdnBypass(this.#scope, cdn) : privateBypass(this.#scope, this.#privateHops)));
    this.#bypasses.set(cdn, bypass);
    return bypass;
  }
}

/** Google's load balancers write the site's own address into the list, just before theirs. */
function isOwnAddress(hop: string, { hops }: ProxyChain): boolean {
  return cdnOf(hops[hops.indexOf(hop) + 1] ?? '') === ADDS_OWN_ADDRESS;
}
