import { canonicalAddress, isAddress } from './address.js';

const IPV4 = /(?<!\d|\d\.)(?:\d{1,3}\.){3}\d{1,3}(?!\d|\.\d)/g;
/** The match may include a port, and a colon on either side that is only punctuation. */
const IPV6 = /(?<![\da-f])[\da-f]{0,4}(?::[\da-f]{0,4}){2,9}\d?(?![\da-f]|\.\d)/gi;

function ipv6In(found: string): string[] {
  const bare = found.replace(/^[\da-f]?:(?!:)|(?<!:):$/gi, '');
  const address = [bare, bare.replace(/:\d+$/, '')].find(isAddress);
  return address ? [canonicalAddress(address)] : [];
}

/** The IP addresses anywhere in a text, each in its usual spelling. */
export function addressesIn(text: string): string[] {
  return [...(text.match(IPV4) ?? []).filter(isAddress), ...(text.match(IPV6) ?? []).flatMap(ipv6In)];
}
