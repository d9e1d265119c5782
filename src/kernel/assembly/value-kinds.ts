import { byteAt, COLON, COMMA, DASH, digitAt, digitsEnd, isHexAt, POINT, SPACE, wholeNumber } from './bytes';

/* Tests of single values. Each may refuse more than its counterpart in the plain parser does, and never less. */

function isIpv4(start: usize, end: usize): bool {
  let at = start;
  for (let part = 0; part < 4; part++) {
    const stop = digitsEnd(at, min(end, at + 3));
    if (stop === at || wholeNumber(at, stop) > 255 || (digitAt(at) === 0 && stop > at + 1)) return false;
    if (part === 3 ? stop !== end : stop === end || byteAt(stop) !== POINT) return false;
    at = stop + 1;
  }
  return true;
}

function isIpv6(start: usize, end: usize): bool {
  let hasGap = end - start >= 2 && byteAt(start) === COLON && byteAt(start + 1) === COLON;
  let groups = 0;
  for (let at = hasGap ? start + 2 : start; at < end; groups++) {
    if (isIpv4(at, end)) return hasGap && groups < 6;
    const first = at;
    while (at < end && at < first + 4 && isHexAt(at)) at++;
    if (at === first) return false;
    if (at === end) continue;
    if (byteAt(at++) !== COLON || at === end) return false;
    if (byteAt(at) !== COLON) continue;
    if (hasGap) return false;
    hasGap = true;
    at++;
  }
  return hasGap ? groups < 8 : groups === 8;
}

export function isAddress(start: usize, end: usize): bool {
  return isIpv4(start, end) || isIpv6(start, end);
}

/** A value of so many digits may be a card's number or a key. */
const SUSPECT_DIGITS = 32;

/** Whether a value is a number, an address, a hexadecimal id or a list of them, and so needs no search for secrets. */
export function isInert(start: usize, end: usize): bool {
  for (let at = start; at < end; at++) {
    const byte = byteAt(at);
    if (!isHexAt(at) && byte !== POINT && byte !== DASH && byte !== COLON && byte !== COMMA && byte !== SPACE)
      return false;
  }
  return digitsEnd(start, end) - start < (SUSPECT_DIGITS as usize);
}

/** Whether a path is the same whether or not the server has decoded it. */
export function isUnambiguousPath(start: usize, end: usize): bool {
  for (let at = start; at < end; at++)
    if (byteAt(at) >= 0x80 || byteAt(at) === 0x25 || byteAt(at) === 0x3f) return false;
  return true;
}
