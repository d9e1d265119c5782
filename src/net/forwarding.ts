import { memoize } from '../text/memoize.js';
import { addressList, canonicalAddress, isAddress, type Network, parseNetwork } from './address.js';
import { cdnOf, inAnyNetwork, isPrivateAddress } from './address-owner.js';

/*
 * Who made a request that came through proxies. Each proxy adds the address of its own peer to the right of a list,
 * so the list is believed from the right, and only as far as its writers are trusted: the sender wrote the rest.
 */

/** Among the trusted proxies, this word turns off those that are trusted by default. */
export const NO_DEFAULT_PROXIES = 'none';

interface ClientHeader {
  /** In lower case, without hyphens. */
  readonly name: string;
  /** The CDN that sets it. Without one, it is set by a proxy of the site's own. */
  readonly cdn?: string;
  /** The CDN passes on a value that the visitor sent, so a list says more. */
  readonly isPassedOn?: boolean;
}

/** Headers that hold the client's address alone. */
export const CLIENT_HEADERS: readonly ClientHeader[] = [
  { name: 'xrealip' },
  { name: 'cfconnectingip', cdn: 'Cloudflare' },
  { name: 'trueclientip', cdn: 'Akamai' },
  { name: 'trueclientip', cdn: 'Cloudflare', isPassedOn: true },
  { name: 'cloudfrontvieweraddress', cdn: 'CloudFront' },
  { name: 'fastlyclientip', cdn: 'Fastly', isPassedOn: true },
  { name: 'incapclientip', cdn: 'Imperva' },
  { name: 'xsucuriclientip', cdn: 'Sucuri' },
  { name: 'xazuresocketip', cdn: 'Azure Front Door' },
  { name: 'xazureclientip', cdn: 'Azure Front Door', isPassedOn: true },
];

/** It writes the site's own public address after the client's. */
export const ADDS_OWN_ADDRESS = 'Google Cloud Load Balancing';
/** Cloudflare names this as the client of requests that anybody's Worker made, so it vouches for nothing. */
const CLOUDFLARE_WORKERS = '2a06:98c0:3600::103';
/** How servers log a peer on the same machine that has no address. */
const LOCAL_PEER = /^(?:unix:?|localhost)$/;
/** More than a CDN has edges that one site meets. */
const CACHED_ADDRESSES = 20_000;

/** Whether a value is spelt as RFC 7239's `Forwarded`. */
export function isForwardedHeader(value: string): boolean {
  return /^(?:(?:by|host|proto)=[^;,]*; ?){0,3}for=/i.test(value);
}

/** The addresses in X-Forwarded-For or `Forwarded`, leftmost first. A hop that gave none has some other word. */
export function hopsIn(list: string): string[] {
  if (!list.includes('=')) return addressList(list);
  // A proxy copies the host from the request, so the sender may have put anything between its quotes.
  const hops = list.replace(/host="[^"]*"(?=[;,]|$)/gi, '').split(',');
  return hops.map((hop) => canonicalAddress(/(?:^|;) *for="?([^";]*)/i.exec(hop)?.[1].trim() ?? hop.trim()));
}

/** CloudFront puts a port after any address, and no brackets around IPv6. */
function addressInHeader(name: string, value: string): string | undefined {
  const address = canonicalAddress(name === 'cloudfrontvieweraddress' ? value.replace(/:\d+$/, '') : value);
  return isAddress(address) ? address : undefined;
}

/** The proxies whose word on a request's client is believed. */
export class TrustedProxies {
  readonly #named: readonly Network[];
  readonly #hasDefaults: boolean;
  readonly #ownerOf = memoize(CACHED_ADDRESSES, (address: string) => this.#findOwner(address));

  /** `named` are addresses and networks, besides loopback, private addresses and the CDNs' ranges. */
  constructor(named: readonly string[] = []) {
    this.#named = named.filter((word) => word !== NO_DEFAULT_PROXIES).map(parseNetwork);
    this.#hasDefaults = !named.includes(NO_DEFAULT_PROXIES);
  }

  get hasNamed(): boolean {
    return this.#named.length > 0;
  }

  has(address: string): boolean {
    return this.#ownerOf(address) !== undefined;
  }

  /**
   * The nearest address that is no trusted proxy, or else the farthest that is known. `hops` end with the server's own
   * peer. `headers` has the values of those `CLIENT_HEADERS` that were logged.
   */
  clientOf(hops: readonly string[], headers?: ReadonlyMap<string, string>): string {
    for (let at = hops.length - 1; ; at--) {
      const owner = at === 0 && !headers ? undefined : this.#ownerOf(hops[at]);
      if (owner === undefined) return hops[at];
      const isListed = at > 0 && isAddress(hops[at - 1]);
      const named = headers && this.#namedBy(owner, headers, isListed);
      if (named || !isListed) return named ?? hops[at];
      if (owner === ADDS_OWN_ADDRESS && at > 1 && isAddress(hops[at - 2]) && !this.has(hops[at - 1])) at--;
    }
  }

  /** A CDN is believed in its own header. A proxy of the site's own is believed in any, but only if it wrote no list. */
  #namedBy(owner: string, headers: ReadonlyMap<string, string>, isListed: boolean): string | undefined {
    for (const { name, cdn, isPassedOn } of CLIENT_HEADERS) {
      const isBelieved = owner === '' ? !isListed : cdn === owner && !(isPassedOn && isListed);
      const address = isBelieved && headers.has(name) ? addressInHeader(name, headers.get(name) ?? '') : undefined;
      if (address) return address;
    }
    return undefined;
  }

  /** For a trusted address, its CDN's name or `''`. */
  #findOwner(address: string): string | undefined {
    const cdn = cdnOf(address);
    const isDefault = cdn === undefined ? isPrivateAddress(address) : address !== CLOUDFLARE_WORKERS;
    const isTrusted = LOCAL_PEER.test(address)
      ? this.#hasDefaults || this.hasNamed
      : (this.#hasDefaults && isDefault) || inAnyNetwork(address, this.#named);
    return isTrusted ? (cdn ?? '') : undefined;
  }
}
