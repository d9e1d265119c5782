import { asBytes, type ByteString } from '../text/bytes.js';

/*
 * An API has millions of paths that differ only in an identifier. A path's shape is the path with a stand-in of the same
 * length for each identifier. No built-in rule can tell the two apart, so what they say of a shape holds for all its
 * paths. A test holds every table of patterns to that. Secrets and custom rules are always sought in the real path.
 *
 * Shapes are made and compared as bytes. With a pattern and strings, that took nearly as long as the rules.
 */

/** The rules cut long paths short, and decode or tidy odd ones. Either could make a part of an identifier matter. */
const LONGEST_SHAPE = 256;
/** Shorter numbers occur in the names of probes, and shorter runs of hexadecimal letters are words. */
const SHORTEST = { number: 5, hash: 16 };
/** Each route with a UUID has a few thousand shapes, of which a few hundred are common. */
const CACHED_SHAPES = 20_000;

/** The kinds of character in a plain path, as bits. Any other character is 0. */
const [DIGIT, HEX_LETTER, DASH, UNDERSCORE, SLASH, OTHER] = [1, 2, 4, 8, 16, 32];
const KINDS = new Uint8Array(128);
for (const [kind, characters] of [
  [DIGIT, '0123456789'],
  [HEX_LETTER, 'abcdefABCDEF'],
  [DASH, '-'],
  [UNDERSCORE, '_'],
  [SLASH, '/'],
  [OTHER, '.ghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ'],
] as const)
  for (const code of Buffer.from(characters)) KINDS[code] = kind;
const UUID = { length: 36, dashes: [8, 13, 18, 23] };
const [ZERO, LETTER] = Buffer.from('0a');

/** The shape of the latest path, padded with zeros to whole words. */
const words = new Int32Array(LONGEST_SHAPE / 4 + 1);
const bytes = Buffer.from(words.buffer);

/** The segment has only digits, hexadecimal letters and dashes. */
function isUuid(start: number, end: number): boolean {
  if (end - start !== UUID.length) return false;
  let dashes = 0;
  for (let at = start; at < end; at++)
    if (KINDS[bytes[at]] === DASH && at - start !== UUID.dashes[dashes++]) return false;
  return dashes === UUID.dashes.length;
}

/** Rules ask how a segment begins, so all stays up to the first digit. */
function blankHash(start: number, end: number): void {
  let at = start;
  while (KINDS[bytes[at]] !== DIGIT) at++;
  bytes[at++] = ZERO;
  for (; at < end; at++) if (KINDS[bytes[at]] !== DASH) bytes[at] = LETTER;
}

/** Blanks the long numbers that begin a word. Returns whether there were any. */
function blankNumbers(start: number, end: number): boolean {
  let found = false;
  for (let at = start; at < end; at++) {
    const first = at;
    while (KINDS[bytes[at]] === DIGIT) at++;
    if (at - first < SHORTEST.number || (KINDS[bytes[first - 1]] & (SLASH | DASH | UNDERSCORE)) === 0) continue;
    for (let i = first; i < at; i++) bytes[i] = ZERO;
    found = true;
  }
  return found;
}

/** `kinds` are those of the segment's characters. Returns whether it had an identifier. */
function blankSegment(start: number, end: number, kinds: number): boolean {
  if ((kinds & DIGIT) === 0) return false;
  const isHash =
    kinds === (DIGIT | HEX_LETTER)
      ? end - start >= SHORTEST.hash
      : (kinds & ~HEX_LETTER) === (DIGIT | DASH) && isUuid(start, end);
  if (isHash) blankHash(start, end);
  return isHash || blankNumbers(start, end);
}

/** Returns false if the path has no shape. The first segment stays as it is, because it names the site's section. */
function writeShape(path: string): boolean {
  const { length } = path;
  if (length > LONGEST_SHAPE || path[0] !== '/' || path[1] === '/' || path[1] === '.') return false;
  words[length >> 2] = 0;
  let hasIdentifier = false;
  for (let at = 0; at < length; ) {
    bytes[at] = path.charCodeAt(at);
    const start = ++at;
    let kinds = 0;
    for (; at < length; at++) {
      const code = path.charCodeAt(at);
      const kind = code < KINDS.length ? KINDS[code] : 0;
      if (kind === 0) return false;
      if (kind === SLASH) break;
      bytes[at] = code;
      kinds |= kind;
    }
    bytes[at] = 0;
    if (start > 1 && blankSegment(start, at, kinds)) hasIdentifier = true;
  }
  return hasIdentifier;
}

function hashOfShape(count: number): number {
  let hash = 0;
  for (let i = 0; i < count; i++) hash = Math.imul(hash ^ (hash >>> 15) ^ words[i], 0x9e37_79b1);
  return hash >> 2;
}

function isShape(known: readonly number[], count: number): boolean {
  for (let i = 0; i < count; i++) if (known[i] !== words[i]) return false;
  return known.length === count;
}

let latest = '';
let hasShape = false;

/** Returns a function that gives the result for a path's shape, computed once. It gives undefined if there is no shape. */
export function perShape<Result>(compute: (shape: ByteString) => Result): (path: string) => Result | undefined {
  const byHash = new Map<number, { readonly words: readonly number[]; readonly result: Result }>();
  return (path) => {
    // The judge and the notes ask about each new path in turn.
    if (path !== latest) hasShape = writeShape(path);
    latest = path;
    if (!hasShape) return undefined;
    const count = (path.length >> 2) + 1;
    const hash = hashOfShape(count);
    const known = byHash.get(hash);
    if (known && isShape(known.words, count)) return known.result;
    if (byHash.size === CACHED_SHAPES) byHash.clear();
    const shape = {
      words: [...words.subarray(0, count)],
      result: compute(asBytes(bytes.toString('latin1', 0, path.length))),
    };
    byHash.set(hash, shape);
    return shape.result;
  };
}
