import {
  areEqual,
  byteAt,
  COLON,
  COMMA,
  digitsEnd,
  isHexAt,
  LONGEST_EXACT,
  POINT,
  placesOf,
  SLASH,
  SPACE,
  VECTOR,
  ZERO,
} from './bytes';

/* Tests of single values. Each may refuse more than its counterpart in the plain parser does, and never less. */

const LONGEST_IPV4 = 15;
const LETTER_A: u8 = 0x61;

function placesWithin(least: u8, most: u8, bytes: v128): i32 {
  return i8x16.bitmask(i8x16.le_u(i8x16.sub(bytes, i8x16.splat(least)), i8x16.splat(most - least)));
}

function placesAbove(digit: u8, bytes: v128): i32 {
  return i8x16.bitmask(i8x16.gt_u(bytes, i8x16.splat(ZERO + digit)));
}

/** It works on one bit for each byte, because a processor cannot foresee how many digits each number has. */
function isIpv4(start: usize, end: usize): bool {
  if (end - start > (LONGEST_IPV4 as usize)) return false;
  const bytes = v128.load(start);
  const all = (1 << ((end - start) as i32)) - 1;
  const points = placesOf(POINT, bytes) & all;
  const zeros = placesOf(ZERO, bytes);
  const digits = placesWithin(ZERO, ZERO + 9, bytes) & all;
  const firsts = (points << 1) | 1;
  const ofTwoOrMore = firsts & (digits >> 1);
  const ofThreeOrMore = ofTwoOrMore & (digits >> 2);
  const above55 = (placesAbove(5, bytes) >> 1) | ((placesAbove(4, bytes) >> 1) & (placesAbove(5, bytes) >> 2));
  const tooLarge = ofThreeOrMore & ((digits >> 3) | placesAbove(2, bytes) | (placesAbove(1, bytes) & above55));
  return (
    (digits | points) === all && popcnt(points) === 3 && ((firsts & ~digits) | (ofTwoOrMore & zeros) | tooLarge) === 0
  );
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

/** Whether a value is an address, and certainly no other spelling of the IPv4 address from `peer` to `peerEnd`. */
export function isOtherAddress(start: usize, end: usize, peer: usize, peerEnd: usize): bool {
  if (!isIpv4(peer, peerEnd)) return false;
  if (isIpv4(start, end)) return end - start !== peerEnd - peer || !areEqual(start, peer, end - start);
  // An IPv4 address in the form of IPv6 starts with zeros.
  return byteAt(start) !== ZERO && byteAt(start) !== COLON && isIpv6(start, end);
}

/** A value of so many digits may be a card's number or a key. */
const SUSPECT_DIGITS = 32;

/** Whether a value is a number, an address, a hexadecimal id or a list of them, and so needs no search for secrets. */
export function isInert(start: usize, end: usize): bool {
  for (let at = start; at < end; at += VECTOR) {
    const bytes = v128.load(at);
    // The digits stand between the slash and the colon, and the other marks just before them.
    const marks = (placesWithin(COMMA, COLON, bytes) & ~placesOf(SLASH, bytes)) | placesOf(SPACE, bytes);
    if (at + ctz(~(marks | placesWithin(LETTER_A, LETTER_A + 5, bytes))) < min(end, at + VECTOR)) return false;
  }
  return end - start < (SUSPECT_DIGITS as usize) || digitsEnd(start, end) - start < (SUSPECT_DIGITS as usize);
}

/** The values among further fields that seldom repeat. The plain parser treats all of one kind alike. */
export enum NumberKind {
  None,
  Whole,
  /** As nginx writes them, with three decimals. */
  Seconds,
  /** Hexadecimal, like nginx's request id. */
  Id,
}

const LONGEST_SECONDS = 8;
const ID_LENGTH = 32;

export function numberKindOf(start: usize, end: usize): NumberKind {
  let at = digitsEnd(start, end);
  const digits = (at - start) as i32;
  if (at === end) return digits > 0 && digits <= LONGEST_EXACT ? NumberKind.Whole : NumberKind.None;
  if (byteAt(at) === POINT && end === at + 4 && digitsEnd(at + 1, end) === end)
    return digits > 0 && digits <= LONGEST_SECONDS ? NumberKind.Seconds : NumberKind.None;
  while (at < end && isHexAt(at)) at++;
  return at === end && end - start === (ID_LENGTH as usize) ? NumberKind.Id : NumberKind.None;
}

/** Whether a path is the same whether or not the server has decoded it. */
export function isUnambiguousPath(start: usize, end: usize): bool {
  for (let at = start; at < end; at++)
    if (byteAt(at) >= 0x80 || byteAt(at) === 0x25 || byteAt(at) === 0x3f) return false;
  return true;
}
