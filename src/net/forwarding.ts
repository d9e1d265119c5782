import { memoize } from '../text/memoize.js';
import { addressList, canonicalAddress, isAddress, type Network, parseNetwork } from './address.js';
import { cdnOf, inAnyNetwork, isPrivateAddress } from './address-owner.js';

/*
 * Finds the client of a request that came through proxies. Each proxy appends the address of its own peer to a list. So
 * the list is read from the right, and only while its writers are trusted: the sender can forge the rest.
 */

/** Among the trusted proxies, this word turns off those that are trusted by default. */
export const NO_DEFAULT_PROXIES = 'none';

interface ClientHeader {
  /** In lower case, without hyphens. */
  readonly name: string;
  /** The CDN that sets the header. If there is none, the site's own proxy sets it. */
  readonly cdn?: string;
  /** Whether the CDN passes on a value that the visitor sent. A forwarding list is then the better evidence. */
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

/** This CDN appends the site's own public address after the client's. */
export const ADDS_OWN_ADDRESS = 'Google Cloud Load Balancing';
/** Cloudflare gives this address for requests from any customer's Worker, so it is not trusted. */
const CLOUDFLARE_WORKERS = '2a06:98c0:3600::103';
/** How servers log a peer on the same machine that has no address. */
const LOCAL_PEER = /^(?:unix:?|localhost)$/;
/** More than the number of a CDN's edge servers that one site sees. */
const CACHED_ADDRESSES = 20_000;

/** Whether a value is spelt as RFC 7239's `Forwarded`. */
export function isForwardedHeader(value: string): boolean {
  return /^(?:(?:by|host|proto)=[^;,]*; ?){0,3}for=/i.test(value);
}

/**
 * The addresses in X-Forwarded-For or `Forwarded`, leftmost first. A hidden hop appears as its word, such as `unknown`.
 */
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

/** The proxies that are trusted to name a request's client. */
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
   * The nearest hop that is not a trusted proxy, or the farthest known hop if all are trusted. `hops` ends with the
   * server's own peer. `headers` has the values of the `CLIENT_HEADERS` that were logged.
   */
  clientOf(hops: readonly string[], headers?: ReadonlyMap<string, string>): string {
    for (let at = hops.length - 1; ; at--) {
      const owner = at === 0 && !headers ? undefined : this.#ownerOf(hops[at]);
      if (owner === undefined) return hops[at];
      const isListed = at > 0 && isAddress(hops[at - 1]);
      const inHeader = headers && this.#clientInHeader(owner, headers, isListed);
      if (inHeader || !isListed) return inHeader ?? hops[at];
      if (owner === ADDS_OWN_ADDRESS && at > 1 && isAddress(hops[at - 2]) && !this.has(hops[at - 1])) at--;
    }
  }

  /** A CDN is trusted in its own header only. The site's own proxy is trusted in any header, unless it wrote a list. */
  #clientInHeader(owner: string, headers: ReadonlyMap<string, string>, isListed: boolean): string | undefined {
    for (const { name, cdn, isPassedOn } of CLIENT_HEADERS) {
      const isBelieved = owner === '' ? !isListed : cdn === owner && !(isPassedOn && isListed);
      const address = isBelieved && headers.has(name) ? addressInHeader(name, headers.get(name) ?? '') : undefined;
      if (address) return address;
    }
    return undefined;
  }

  /** The CDN's name for a trusted address, `''` if it is the site's own proxy, and undefined if it is not trusted. */
  #findOwner(address: string): string | undefined {
    const cdn = cdnOf(address);
    const isDefault = cdn === undefined ? isPrivateAddress(address) : address !== CLOUDFLARE_WORKERS;
    const isTrusted = LOCAL_PEER.test(address)
      ? this.#hasDefaults || this.hasNamed
      : (this.#hasDefaults && isDefault) || inAnyNetwork(address, this.#named);
    return isTrusted ? (cdn ?? '') : undefined;
  }
}
