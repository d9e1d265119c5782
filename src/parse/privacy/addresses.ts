import { maskAddress } from '../../net/address.js';
import type { Edit, Unescaped } from './unescaped.js';

/* Finds IP addresses anywhere in a text, and zeroes their host part. */

/** An address may also follow `\n`, `\r` or `\t`, because `Unescaped` leaves those escapes as they are. */
const WORD_START = String.raw`(?:(?<![a-z\d])|(?<=\\[nrt]))`;
const IPV6 = new RegExp(String.raw`${WORD_START}[\da-f]{0,4}(?::[\da-f]{0,4}){2,7}(?::\d{1,5})?(?![a-z\d]|\.\d)`, 'gi');
const IPV4 = /(?<!\d|\d\.)(?:\d{1,3}\.){3}(\d{1,3})(?!\d|\.\d)/g;
/** An address as providers put it into a host name: `ec2-203-0-113-77.compute.example.com`. */
const IN_HOST_NAME = /(?<!\d)(?:\d{1,3}-){3}(\d{1,3})(?=(?:-[a-z][a-z\d-]{0,60})?\.[a-z][a-z\d-]{0,62}\.[a-z])/gi;

/** Products whose four-part version numbers can look like IPv4 addresses. */
const BROWSER =
  /(?:(?:Chrom(?:e|ium)|CriOS|Edg\w{0,3}|OPR|Opera|\w*Browser|Vivaldi|Whale|Brave|Firefox|Safari|AppleWebKit|Version|Electron|MicroMessenger|Silk)\/|rv:)$/i;

/** `Chrome/120.0.0.1` and `Tool/1.2.3.4` are taken for versions, but `probe/203.0.113.77` for an address. */
function isVersion(text: string, at: number, parts: readonly number[]): boolean {
  const before = text.slice(Math.max(0, at - 24), at);
  return BROWSER.test(before) || (/[a-z]\/$/i.test(before) && parts[0] < 10 && parts.every((part) => part < 20));
}

function* ipv4Edits(text: string, spareVersions: boolean): Generator<Edit> {
  for (const pattern of [IPV4, IN_HOST_NAME]) {
    for (const { 0: found, 1: last, index } of text.matchAll(pattern)) {
      const parts = found.split(/\D/).map(Number);
      if (parts.some((part) => part > 255) || (spareVersions && isVersion(text, index, parts))) continue;
      yield [index + found.length - last.length, index + found.length, '0'];
    }
  }
}

function* ipv6Edits(view: Unescaped): Generator<Edit> {
  for (const { 0: found, index } of view.text.matchAll(IPV6)) {
    // `::` and `a::b` are far more often punctuation than addresses.
    if (!/[\da-f]{2}:/i.test(found)) continue;
    const start = /^:[^:]/.test(found) ? 1 : 0;
    const address = [found.slice(start), found.slice(start).replace(/:\d{0,5}$/, '')].find(maskAddress);
    if (address === undefined) continue;
    const colon = view.spelling(index + found.indexOf(':', start));
    yield [index + start, index + start + address.length, String(maskAddress(address)).replaceAll(':', colon)];
  }
}

export function addressEdits(view: Unescaped, spareVersions: boolean): Edit[] {
  // Most values hold nothing like an address, and this one test is faster than the searches.
  if (!/:[\da-f]{0,4}:|\d[.-]\d{1,3}[.-]\d{1,3}[.-]\d/i.test(view.text)) return [];
  return [...ipv6Edits(view), ...ipv4Edits(view.text, spareVersions)];
}
