import { groupBy } from '../text/group-by.js';
import { addressKey, type Network, parseNetwork, unmapped } from './address.js';
import { CDN_RANGES } from './cdn-ranges.js';

/** Loopback, private, carrier-grade NAT, link-local, multicast and reserved: none is one host on the internet. */
export const PRIVATE_RANGES =
  `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16
  224.0.0.0/3 ::/127 fc00::/7 fe80::/10 ff00::/8`.split(/\s+/);

/**
 * The networks of Googlebot and Bingbot, from googlebot.json and bingbot.json. The small ones inside their owners'
 * clouds are left out, since those may be rented to others later.
 */
export const SEARCH_ENGINE_RANGES = `66.249.64.0/20 192.178.4.0/22 2001:4860:4801::/48
  40.77.167.0/24 52.167.144.0/24 157.55.39.0/24 207.46.13.0/24`.split(/\s+/);

export function inAnyNetwork(address: string, networks: readonly Network[]): boolean {
  const key = addressKey(address);
  return key !== undefined && networks.some(({ first, last }) => key >= first && key <= last);
}

let privateNetworks: Network[] | undefined;
type CdnNetwork = Network & { readonly name: string };
let cdnRanges: ReadonlyMap<string, readonly { name: string; range: string }[]> | undefined;
const cdnNetworks = new Map<string, CdnNetwork[]>();

export function isPrivateAddress(address: string): boolean {
  privateNetworks ??= PRIVATE_RANGES.map(parseNetwork);
  return inAnyNetwork(address, privateNetworks);
}

/** The first number of an address. It is the same throughout each CDN range, so only a few ranges need to be parsed. */
function firstGroup(address: string): string {
  return /^[^.:]*/.exec(address)?.[0] ?? '';
}

function cdnNetworksStartingWith(start: string): CdnNetwork[] {
  cdnRanges ??= groupBy(
    Object.entries(CDN_RANGES).flatMap(([name, list]) => list.split(/\s+/).map((range) => ({ name, range }))),
    ({ range }) => firstGroup(range),
  );
  const networks =
    cdnNetworks.get(start) ?? (cdnRanges.get(start) ?? []).map(({ name, range }) => ({ ...parseNetwork(range), name }));
  cdnNetworks.set(start, networks);
  return networks;
}

/** The name of the CDN that a stored address belongs to, if any. */
export function cdnOf(address: string): string | undefined {
  const start = firstGroup(unmapped(address));
  const networks = /^[\da-f]{1,4}$/.test(start) ? cdnNetworksStartingWith(start) : [];
  const key = networks.length > 0 ? addressKey(address) : undefined;
  return key && networks.find(({ first, last }) => key >= first && key <= last)?.name;
}

/** The prefixes of a CDN's addresses, such as `104.16.` or `2606:`. They also match a few addresses of other owners. */
export function cdnPrefixes(name: string): string[] {
  const prefixes = CDN_RANGES[name].split(/\s+/).flatMap((range) => {
    if (range.includes(':')) return `${firstGroup(range)}:`;
    const [first, second, , , bits] = range.split(/[./]/).map(Number);
    return Array.from({ length: 2 ** Math.max(0, 16 - bits) }, (_, i) => `${first}.${second + i}.`);
  });
  return [...new Set(prefixes)];
}
