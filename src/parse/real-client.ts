import type { Fields } from '../formats/fields.js';
import { canonicalAddress } from '../net/address.js';
import { CLIENT_HEADERS, hopsIn, type TrustedProxies } from '../net/forwarding.js';
import { asBytes, type ByteString } from '../text/bytes.js';
import { memoize } from '../text/memoize.js';

const FORWARDED = 'forwarded';
const HEADER_NAME = new RegExp(`(?:${[FORWARDED, ...CLIENT_HEADERS.map(({ name }) => name)].join('|')})$`);
/** More field names than any layout has. */
const CACHED_NAMES = 1000;

/** The client header that a field of `extra` holds, judging by the field's name, or `''`. */
const headerOf = memoize(
  CACHED_NAMES,
  (field: string) => HEADER_NAME.exec(field.toLowerCase().replace(/[^a-z]/g, ''))?.[0] ?? '',
);

export function isClientHeader(field: string): boolean {
  return headerOf(field) !== '';
}

/** The logged headers that name the client. X-Forwarded-For is not among them, because it has its own field. */
export function clientHeaders(extra: readonly (readonly [string, string])[]): Map<string, string> | undefined {
  let headers: Map<string, string> | undefined;
  for (const [field, value] of extra) {
    const header = headerOf(field);
    if (header !== '') headers = (headers ?? new Map()).set(header, value);
  }
  return headers;
}

/** The client of a request that the server got from `peer`. */
export function clientBehind(
  trusted: TrustedProxies,
  peer: string,
  forwardedFor: string | undefined,
  headers: ReadonlyMap<string, string> | undefined,
): string {
  const list = forwardedFor ?? headers?.get(FORWARDED);
  return trusted.clientOf(list === undefined ? [peer] : [...hopsIn(list), peer], headers);
}

/**
 * Some servers log the forwarding list in place of their peer. The list's leftmost address is then the client, unless
 * the user has named the proxies. If that address could be forged, `sent_by` in `extra` gets the nearest untrusted hop.
 */
function takeFromList(fields: Fields, list: ByteString, trusted: TrustedProxies): void {
  const hops = hopsIn(list);
  const [peer, believed] = [hops[hops.length - 1], trusted.clientOf(hops, clientHeaders(fields.extra))];
  const isClaimed = !trusted.hasNamed && believed !== hops[0] && hops.includes(believed);
  if (!fields.forwardedFor.present) fields.forwardedFor.value = list;
  fields.client.value = asBytes(isClaimed ? hops[0] : believed);
  if (isClaimed) fields.extra.push([asBytes('sent_by'), asBytes(believed)]);
  else if (believed !== peer) fields.extra.push([asBytes('peer'), asBytes(peer)]);
}

/** Replaces a trusted proxy by the real client, and keeps the proxy as `peer` in `extra`. This runs for every line. */
export function takeRealClient(fields: Fields, trusted: TrustedProxies): void {
  const { client, forwardedFor, extra } = fields;
  const headers = extra.length === 0 ? undefined : clientHeaders(extra);
  const logged = client.value;
  if (logged === undefined) return;
  if (logged.includes(',')) {
    takeFromList(fields, logged, trusted);
  } else if (forwardedFor.present || headers) {
    const peer = canonicalAddress(logged);
    const real = clientBehind(trusted, peer, forwardedFor.value, headers);
    if (real === peer) return;
    client.value = asBytes(real);
    extra.push([asBytes('peer'), asBytes(peer)]);
  }
}
