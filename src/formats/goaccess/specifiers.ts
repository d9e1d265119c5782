import { UsageError } from '../../errors.js';
import { canonicalAddress, isAddress } from '../../net/address.js';
import { asBytes, type ByteString } from '../../text/bytes.js';
import { ZONE_AFTER_CLOCK } from '../time/spellings.js';

/*
 * GoAccess does not compare a format's fixed text with the line. Each fixed character skips one character of the line,
 * whatever that is, and a specifier runs up to the next occurrence of the character after it. Strings that work in
 * GoAccess rely on both.
 */

/** The variable for each specifier. The forwarded list is written `~h`, and is not in this table. */
const VARIABLES: Readonly<Record<string, string>> = {
  b: 'body_bytes_sent',
  C: 'cache_status',
  d: 'date',
  D: 'duration_us',
  e: 'remote_user',
  h: 'remote_addr',
  H: 'server_protocol',
  k: 'ssl_cipher',
  K: 'ssl_protocol',
  L: 'duration_ms',
  m: 'request_method',
  M: 'response_content_type',
  n: 'duration_ns',
  q: 'query',
  r: 'request',
  R: 'http_referer',
  s: 'status',
  t: 'time_of_day',
  T: 'duration_s',
  u: 'http_user_agent',
  U: 'request_uri',
  v: 'host',
  x: 'date',
};

export interface Specifier {
  /** As it is written, such as `%h`. */
  readonly text: string;
  /** Undefined for a field that is skipped. */
  readonly variable: string | undefined;
  /** How many characters of fixed text come before it. */
  readonly skip: number;
  /** The character that ends it, or `''` for the end of the line. */
  readonly stop: string;
  /** For `~h`: the characters between addresses. */
  readonly between: string | undefined;
}

export function specifiersOf(format: string): Specifier[] {
  const parts = format.split(/(%[^%]|~h\{[^}]*\})/);
  return parts.flatMap((text, i) => {
    if (i % 2 === 0) return [];
    const between = text[0] === '~' ? text.slice(3, -1) : undefined;
    const variable = between === undefined ? VARIABLES[text[1]] : 'http_x_forwarded_for';
    if (/%[{>]/.test(text))
      throw new UsageError(`The log format has GoAccess's %d or %x, and Apache's ${text}. Write it in one notation.`);
    const stop = parts.find((literal, j) => j > i && j % 2 === 0 && literal !== '')?.[0] ?? '';
    return { text, variable, skip: parts[i - 1].replaceAll('%', '').length, stop, between };
  });
}

export function isClient(word: string): boolean {
  return isAddress(canonicalAddress(word));
}

function nextStop(line: ByteString, from: number, stop: string): number {
  let at = stop === '' ? -1 : line.indexOf(stop, from);
  while (at > from && line[at - 1] === '\\' && line[at - 2] !== '\\') at = line.indexOf(stop, at + 1);
  return at < 0 ? line.length : at;
}

/** The addresses of a forwarded list, and where it ends: at its own closing character, or after its last address. */
export function forwardedList(
  { between = '', stop }: Specifier,
  line: ByteString,
  start: number,
): [ByteString, number] {
  const limit = between.includes(stop) ? line.length : nextStop(line, start, stop);
  const addresses: string[] = [];
  let end = start;
  for (let at = start, from = start; at <= limit; at++) {
    if (at < limit && !between.includes(line[at])) continue;
    const word = line.slice(from, at).trim();
    from = at + 1;
    if (word === '') continue;
    if (isClient(word)) addresses.push(word);
    else if (end > start && word !== 'unknown' && line[end] !== ',') break;
    end = line[at] === '"' && stop !== '"' ? at + 1 : at;
  }
  return [asBytes(addresses.join(', ')), limit < line.length ? limit : end];
}

/** Where a specifier's value ends. `spaces` is the number of spaces in the date or time format. */
export function valueEnd({ text, stop }: Specifier, line: ByteString, start: number, spaces: number): number {
  if (text === '%~') return start + line.slice(start).search(/\S|$/);
  if (text === '%h' && stop === ':') {
    // The client ends at the colon before its port, and not at the first colon of an IPv6 address.
    const withPort = /^\[?[\da-f:.]{2,45}\]?(?=:\d)/i.exec(line.slice(start, start + 56));
    if (withPort) return start + withPort[0].length;
  }
  let end = nextStop(line, start, stop);
  for (let i = stop === ' ' ? spaces : 0; i > 0; i--) end = nextStop(line, end + (line[end + 1] === ' ' ? 2 : 1), stop);
  return end;
}

/** Extends a clock over the fraction and offset after it, which GoAccess strings skip. */
export function clockEnd(line: ByteString, end: number): number {
  ZONE_AFTER_CLOCK.lastIndex = end;
  return ZONE_AFTER_CLOCK.test(line) ? ZONE_AFTER_CLOCK.lastIndex : end;
}
