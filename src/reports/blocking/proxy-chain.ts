import { unmapped } from '../../net/address.js';
import { cdnOf } from '../../net/address-owner.js';
import { CLIENT_HEADERS, hopsIn, TrustedProxies } from '../../net/forwarding.js';
import { clientHeaders } from '../../parse/real-client.js';
import { attribute, expression, quotient } from '../../query/expression.js';
import type { Row } from '../../query/question.js';
import type { ClientReading } from '../../store/chunks/client-readings.js';
import { DAY } from '../../time/calendar.js';

export const PEER = expression('extra', { key: 'peer' });
export const SENT_BY = expression('extra', { key: 'sent_by' });
export const DEFAULT_PROXIES = new TrustedProxies();

/** A site's proxies and its masking can differ between labels, and change over time. */
export const LABEL_AND_DAY = { label: attribute('label'), day: quotient(attribute('time_ms'), DAY) };

/** What `proxyChainOf` reads. */
export const CHAIN_ATTRIBUTES = ['label', 'time_ms', 'client', 'forwarded_for', 'extra'] as const;

/** Who sent a request, and which proxies passed it on and named that sender. */
export interface ProxyChain {
  /** `''` if there is none. */
  readonly label: string;
  /** Days since 1970, in UTC. */
  readonly day: number;
  /** The stored client. If it differs from `sender`, then the sender claimed it, truthfully or not. */
  readonly client: string;
  readonly sender: string;
  /** The proxy that the server took for its client. */
  readonly peer: string | undefined;
  /** The addresses between the sender and the server. Any of them could have made the sender up. */
  readonly hops: readonly string[];
  /**
   * The header that has the sender. A `passed-on` one is the visitor's own, unless the CDN was set up to replace it.
   */
  readonly header: 'x-forwarded-for' | 'other' | 'passed-on' | undefined;
}

/** Whether the only headers with this sender are of the kind that a CDN takes from the visitor. */
function isPassedOn(sender: string, hops: readonly string[], headers?: ReadonlyMap<string, string>): boolean {
  const cdns = hops.flatMap((hop) => cdnOf(hop) ?? []);
  const naming = CLIENT_HEADERS.filter(
    ({ name, cdn = '' }) => headers?.get(name)?.includes(sender) && (cdns.length === 0 || cdns.includes(cdn)),
  );
  return naming.length > 0 && naming.every((header) => header.isPassedOn);
}

export function proxyChainOf(request: Row): ProxyChain {
  const extra: Record<string, unknown> = JSON.parse(String(request.extra ?? '{}'));
  const address = (value: unknown): string | undefined => (value ? unmapped(String(value)) : undefined);
  const [client = '', peer] = [address(request.client), address(extra.peer)];
  const sender = address(extra.sent_by) ?? client;
  const headers = clientHeaders(Object.entries(extra).map(([name, value]) => [name, String(value)]));
  const list = request.forwarded_for === null ? headers?.get('forwarded') : String(request.forwarded_for);
  const listed = list === undefined ? [] : hopsIn(list);
  const isListed = listed.includes(sender);
  const known = {
    label: String(request.label ?? ''),
    day: Math.floor(Number(request.time_ms) / DAY),
    client,
    sender,
    peer,
  };
  if (!isListed && !peer) return { ...known, hops: [], header: undefined };
  // A sender that is not in the list was named by a CDN's own header. Its hops are then the proxies at the end of the
  // list.
  const before = isListed ? listed.lastIndexOf(sender) : listed.findLastIndex((hop) => !DEFAULT_PROXIES.has(hop));
  const hops = [...listed.slice(before + 1), ...(peer ? [peer] : [])];
  if (!isListed) return { ...known, hops, header: isPassedOn(sender, hops, headers) ? 'passed-on' : 'other' };
  return { ...known, hops, header: list?.includes('=') ? 'other' : 'x-forwarded-for' };
}

/** The records of how imports read clients, for a request's label and day. ClickHouse keeps no such records. */
export function readingsOf({ label, day }: ProxyChain, readings: readonly ClientReading[]): ClientReading[] {
  return readings.filter((each) => each.label === label && each.first < (day + 1) * DAY && each.last >= day * DAY);
}
