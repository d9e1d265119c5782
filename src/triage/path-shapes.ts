import { asBytes, type ByteString } from '../text/bytes.js';
import { memoize } from '../text/memoize.js';

/*
 * An API has millions of paths that differ only in an identifier. A path's shape is the path with a stand-in of the same
 * length for each identifier. No built-in rule can tell the two apart, so what they say of a shape holds for all its
 * paths. A test holds every table of patterns to that. Secrets and custom rules are always sought in the real path.
 */

/** A segment that is a UUID or a hash, or a number that begins a word. Shorter numbers occur in the names of probes. */
const IDENTIFIER = /\/(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{16,})(?![^/])|[/_-]\d{5,}/gi;
const ANY_UUID = '/aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa';
/** The rules cut long paths short, and decode or tidy odd ones. Either could make a part of an identifier matter. */
const LONGEST_SHAPE = 256;
const PLAIN_PATH = /^\/[\w-][\w./-]*$/;
const [ZEROS, LETTERS] = ['0', 'a'].map((character) => character.repeat(LONGEST_SHAPE));
/** Each route with a UUID has a few thousand shapes, of which a few hundred are common. */
const CACHED_SHAPES = 20_000;

function isDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39;
}

/** `found` begins with its separator. Rules ask how a segment begins, so all stays up to the first digit. */
function standIn(found: string): string {
  let start = 1;
  while (start < found.length && !isDigit(found.charCodeAt(start))) start++;
  let end = start;
  while (end < found.length && isDigit(found.charCodeAt(end))) end++;
  if (start === found.length) return found;
  if (start === 1 && end === found.length) return found[0] + ZEROS.slice(1, end);
  return `${found.slice(0, start)}0${(found[9] === '-' ? ANY_UUID : LETTERS).slice(start + 1, found.length)}`;
}

/** Undefined for a path without an identifier. The first segment stays as it is, because it names the site's section. */
function shapeOf(path: string): string | undefined {
  const second = path.indexOf('/', 1);
  if (second < 0 || path.length > LONGEST_SHAPE) return undefined;
  let shape = '';
  let from = 0;
  IDENTIFIER.lastIndex = second;
  for (let found = IDENTIFIER.exec(path); found; found = from < path.length ? IDENTIFIER.exec(path) : null) {
    shape += path.slice(from, found.index) + standIn(found[0]);
    from = IDENTIFIER.lastIndex;
  }
  return from === 0 ? undefined : shape + path.slice(from);
}

/** Returns a function that gives the result for a path's shape, computed once. It gives undefined if there is no shape. */
export function perShape<Result>(compute: (shape: ByteString) => Result): (path: string) => Result | undefined {
  const resultOf = memoize(CACHED_SHAPES, (shape: string) =>
    PLAIN_PATH.test(shape) ? compute(asBytes(shape)) : undefined,
  );
  return (path) => {
    const shape = shapeOf(path);
    return shape === undefined ? undefined : resultOf(shape);
  };
}
