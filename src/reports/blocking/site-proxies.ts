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
import type { ClientReading } from '../../store/chunks/readings.js';
import { type Scope, within } from '../scope.js';
import { totalsOf } from '../triage/finding-sums.js';
import { IS_SERVED, isAmong } from '../triage/site-proxy.js';
import { DEFAULT_PROXIES, LABEL_AND_DAY, PEER, type Route, readingsOf } from './route.js';

/*
 * An import believes any private address and any CDN about who its client is. A block list cannot. Docker's port
 * forwarding passes a forged header on unchanged, and anybody can rent a CDN and point it at a site. A real proxy of
 * the site shows itself in one way: the site's visitors do not arrive without it naming them.
 */

/** An attacker can forge any number of named clients, so this many unnamed browsers settle it. Fewer may be the staff. */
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

/** The counts of a question for one label, on a day and those on either side. */
type Nearby = (route: Route, proxy?: string) => Row[];

/** Each row has a `count`. It has a `proxy` and a `value` too, if those are among the groups. */
async function countByDay(scope: Scope, count: Expression, groups: Record<string, Expression> = {}): Promise<Nearby> {
  const question = { selection: scope.selection, groups: { ...LABEL_AND_DAY, ...groups }, measures: { count } };
  const days = new Map<string, Row[]>();
  for (const row of await scope.engine.answer(question)) {
    const key = `${row.day} ${unmapped(String(row.proxy ?? SERVER))} ${row.label ?? ''}`;
    if (!days.get(key)?.push(row)) days.set(key, [row]);
  }
  return ({ day, label }, proxy = SERVER) =>
    [day - 1, day, day + 1].flatMap((each) => days.get(`${each} ${proxy} ${label}`) ?? []);
}

const sum = (counts: readonly number[]): number => counts.reduce((total, count) => total + count, 0);
const total = (rows: readonly Row[]): number => sum(rows.map(({ count }) => Number(count)));

/** Whether visitors arrived without a proxy naming them, around the day of a request. */
type IsBypassed = (route: Route, proxy: string) => Promise<boolean>;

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
  return async (route, proxy) => {
    const browsers = byAgent(route, proxy);
    const paths = totalsOf(byPath(route, proxy).map(({ value, count }) => [value, Number(count)]));
    const busiestFirst = paths.map(([, count]) => count).sort((a, b) => b - a);
    const visits = total(browsers) + sum(busiestFirst.slice(POLLED_PATHS));
    if (visits === 0) return false;
    if (new Set(browsers.map(({ value }) => value)).size >= UNNAMED_BROWSERS) return true;
    named ??= await countByDay(scope, SUMS.visitors, { proxy: PEER });
    return visits >= total(named(route, proxy));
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
  return async (route) => {
    const [named, browsers, others] = ['named', 'browser', 'other'].map((kind) =>
      total(clients(route).filter((row) => row.value === kind)),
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

  /** `scope` holds every request. `named` are believed without evidence. `routes` have the hops to be asked about. */
  constructor(scope: Scope, named: readonly Network[], readings: readonly ClientReading[], routes: readonly Route[]) {
    this.#scope = scope;
    this.#named = named;
    this.#readings = readings;
    const hops = new Set(routes.flatMap((route) => route.hops));
    this.#privateHops = [...hops].filter((hop) => DEFAULT_PROXIES.has(hop) && !cdnOf(hop));
  }

  /** Whether the sender's address is one that it could not have chosen. */
  async vouchFor(route: Route): Promise<boolean> {
    if (route.peer === undefined && !(await this.#isSiteProxy(SERVER, route))) return false;
    const unnamed = route.hops.filter((hop) => !inAnyNetwork(hop, this.#named));
    if (route.header === 'passed-on') return unnamed.length === 0;
    for (const hop of unnamed) {
      const isKnown = DEFAULT_PROXIES.has(hop) ? await this.#isSiteProxy(hop, route) : isOwnAddress(hop, route);
      if (!isKnown) return this.#isDirect(route);
    }
    return true;
  }

  /** Whether the sender was the server's own peer, and only put itself into the header to look like a victim. */
  async #isDirect(route: Route): Promise<boolean> {
    const readings = readingsOf(route, this.#readings);
    // Only with the default proxies does a list in the client field leave a `peer` or a `sent_by`.
    const wouldShow = readings.length > 0 && readings.every(({ hadDefaultProxies }) => hadDefaultProxies);
    if (!wouldShow || route.peer !== undefined || route.client !== route.sender) return false;
    // Where most requests have the header, the server may have taken its leftmost address for the client.
    this.#byHeader ??= await countByDay(this.#scope, SUMS.requests, { value: firstOf([[present(FORWARDED), 1]], 0) });
    const counts = this.#byHeader(route);
    return total(counts.filter(({ value }) => Number(value) === 1)) < total(counts) / 2;
  }

  async #isSiteProxy(hop: string, route: Route): Promise<boolean> {
    const cdn = cdnOf(hop);
    const key = `${route.day} ${cdn ?? hop} ${route.label}`;
    const verdict = this.#verdicts.get(key) ?? !(await (await this.#bypassOf(cdn))(route, hop));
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
function isOwnAddress(hop: string, { hops }: Route): boolean {
  return cdnOf(hops[hops.indexOf(hop) + 1] ?? '') === ADDS_OWN_ADDRESS;
}
