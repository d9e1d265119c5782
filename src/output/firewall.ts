import { isAddress } from '../net/address.js';
import { PRIVATE_RANGES } from '../net/address-owner.js';
import { CDN_RANGES } from '../net/cdn-ranges.js';
import type { BlockList } from '../reports/blocking/block-list.js';
import { counted } from '../text/numbers.js';

/* A block list in the spelling of the program that is to enforce it. The addresses must have been checked. */

export const BLOCK_LIST_FORMATS = ['addresses', 'nft', 'nginx', 'nginx-deny'] as const;
export type BlockListFormat = (typeof BLOCK_LIST_FORMATS)[number];

/**
 * Packets for a container never pass the input hook, but all pass prerouting. Docker rewrites their port there, at
 * priority -100, so one chain comes before that and one after.
 */
const NFT_CHAINS = Object.entries({ before_dnat: -110, after_dnat: -90 }).map(
  ([
    chain,
    priority,
  ]) => `add chain inet logsieve ${chain} { type filter hook prerouting priority ${priority}; policy accept; }
flush chain inet logsieve ${chain}
add rule inet logsieve ${chain} ip saddr @blocked4 meta l4proto { tcp, udp } th dport @ports drop
add rule inet logsieve ${chain} ip6 saddr @blocked6 meta l4proto { tcp, udp } th dport @ports drop
`,
);

/** Only the web ports are closed, so that a mistake locks nobody out of SSH. Ports that the user added stay. */
const NFT_TABLE = `add table inet logsieve
add set inet logsieve blocked4 { type ipv4_addr; }
add set inet logsieve blocked6 { type ipv6_addr; }
add set inet logsieve ports { type inet_service; }
add element inet logsieve ports { 80, 443 }
${NFT_CHAINS.join('')}`;

function nft(addresses: readonly string[], adds: boolean): string {
  if (adds && addresses.length === 0) return '';
  const sets = ['blocked4', 'blocked6'].map((set) => {
    const elements = addresses.filter((address) => address.includes(':') === (set === 'blocked6'));
    const flush = adds ? '' : `flush set inet logsieve ${set}\n`;
    return elements.length === 0
      ? flush
      : `${flush}add element inet logsieve ${set} {\n  ${elements.join(',\n  ')}\n}\n`;
  });
  return NFT_TABLE + sets.join('');
}

const OWN_PROXIES = "# The site's own";
const NGINX_TEST = 'if ($logsieve_blocked) { return 403; }';

/**
 * `geo` reads X-Forwarded-For by itself, and no `allow` or `deny` overrides it. Every known proxy is believed here,
 * since all that a forged header can do is get its own request refused.
 */
function nginx({ addresses, proxies }: BlockList): string {
  const defaults = [PRIVATE_RANGES, ...Object.values(CDN_RANGES).map((list) => list.split(/\s+/))];
  const believe = (networks: readonly string[]): string => networks.map((network) => `proxy ${network};`).join(' ');
  const lines = [
    'default 0;',
    ...addresses.map((address) => `${address} 1;`),
    'proxy_recursive;',
    ...(proxies.length > 0 ? [`${believe(proxies)} ${OWN_PROXIES}`] : []),
    ...defaults.map(believe),
  ];
  return `# Include this file in the http block, and start each server block with:
#   ${NGINX_TEST}
geo $logsieve_blocked {
${lines.map((line) => `  ${line}\n`).join('')}}
`;
}

/** With `adds`, loading the text into nftables keeps the addresses that were loaded before. */
export function blockListText(format: BlockListFormat, list: BlockList, adds: boolean): string {
  if (format === 'nft') return nft(list.addresses, adds);
  if (format === 'nginx') return nginx(list);
  return list.addresses.map((address) => (format === 'nginx-deny' ? `deny ${address};\n` : `${address}\n`)).join('');
}

/** The addresses and networks that a list in any of the formats blocks. */
export function blockedIn(text: string): string[] {
  return text
    .replace(/#.*/g, '')
    .split(/[\n;,{}]/)
    .map((entry) => entry.trim().replace(/^deny\s+|\s+1$/, ''))
    .filter((entry) => isAddress(entry.replace(/\/\d{1,3}$/, '')));
}

/** Reads the site's own proxies from an earlier list for nginx. The addresses that are kept from it still need them. */
export function proxiesIn(text: string): string[] {
  const line = text.split('\n').find((each) => each.endsWith(OWN_PROXIES)) ?? '';
  return line.match(/(?<=proxy )[\da-f.:/]+(?=;)/gi) ?? [];
}

/** Warns if a list in this format could not block some of its clients, and says what would. */
export function enforcementNotes(format: BlockListFormat, { proxied }: BlockList): string[] {
  const note = (missed: readonly unknown[], how: string): string[] =>
    missed.length > 0 ? [`Warning: ${counted(missed.length, 'listed client')} came through a proxy, ${how}`] : [];
  const remedy = 'Use --format nginx, which reads X-Forwarded-For, or block them at the proxy.';
  if (format === 'nginx')
    return note(
      proxied.filter(({ peer, in_forwarded_for }) => peer !== null && !(in_forwarded_for && isAddress(peer))),
      'on a Unix socket or with no X-Forwarded-For in the log. Have it send that header over TCP, or set up real_ip in nginx.',
    );
  if (format === 'nginx-deny')
    return note(
      proxied.filter(({ peer }) => peer !== null),
      `which "deny" takes for the client, so this list cannot block them. ${remedy}`,
    );
  return note(proxied, `so a firewall behind that proxy cannot block them. ${remedy}`);
}

/** What a user must do the first time that they load a list in this format. */
export function setUpNotes(format: BlockListFormat): string[] {
  return format === 'nginx' ? [`This list blocks nobody until each server block starts with: ${NGINX_TEST}`] : [];
}
