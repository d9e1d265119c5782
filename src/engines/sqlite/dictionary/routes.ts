import { areEqual, type Expression, isAttribute } from '../../../query/expression.js';
import { memoize } from '../../../text/memoize.js';
import { DIGITS_MATTER, foldSegment, LONGEST_SEGMENT, SHORTEST_TOKEN } from '../../../url/route.js';
import { NULL_MARK, SEPARATOR, Texts } from './texts.js';

/*
 * Computes routes straight from the stored bytes of paths. The result equals that of `foldIdentifiers` in url/route.ts,
 * and a test holds it to that. An API has a new path for almost every request, and its overview asks for all their
 * routes. Calling `foldIdentifiers` through SQL for each makes `top route` three times slower there.
 *
 * Plain words, numbers, hashes and UUIDs are recognised by their character classes. Other segments go to `foldSegment`.
 */

const [SLASH, DASH, ONE] = Buffer.from('/-1');
const ID = Buffer.from(':id');

const DIGIT = 1;
const HEX_LETTER = 2;
const OTHER_LETTER = 4;
const HYPHEN = 8;
const OTHER = 16;
/** The class of each byte, as one of the bits above. */
const CLASSES = Uint8Array.from({ length: 256 }, (_, byte) => {
  const found = [/\d/, /[a-f]/, /[g-z]/, /-/].findIndex((pattern) => pattern.test(String.fromCharCode(byte)));
  return found < 0 ? OTHER : 1 << found;
});

/** Letters mixed with digits, as in `v2`, are too short for an identifier up to this length. */
const LONGEST_SHORT_NAME = 5;
const UUID_LENGTH = 36;
const UUID_HYPHENS = [8, 13, 18, 23];
const CACHED_SHAPES = 10_000;

/** A buffer that grows as it is written. */
class ByteWriter {
  #bytes = Buffer.allocUnsafe(2 ** 16);
  length = 0;

  /** Returns a copy of what was written, and empties the writer. */
  take(): Uint8Array {
    const bytes = new Uint8Array(this.#bytes.subarray(0, this.length));
    this.length = 0;
    return bytes;
  }

  byte(byte: number): void {
    this.#roomFor(1)[this.length++] = byte;
  }

  copy(from: Uint8Array, start: number, end: number): void {
    const bytes = this.#roomFor(end - start);
    let { length } = this;
    for (let at = start; at < end; at++) bytes[length++] = from[at];
    this.length = length;
  }

  text(text: string): void {
    this.length += this.#roomFor(3 * text.length).write(text, this.length);
  }

  #roomFor(more: number): Buffer {
    if (this.length + more > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], 2 * (this.length + more));
    return this.#bytes;
  }
}

const foldShape = memoize(CACHED_SHAPES, foldSegment);
const shapeBytes = Buffer.alloc(LONGEST_SEGMENT);

/**
 * `foldSegment` takes microseconds, but treats `review-17.css` and `review-42.css` alike. So its result is cached by
 * the segment's shape, which is the segment with every digit replaced by 1.
 */
function foldByShape(bytes: Buffer, start: number, end: number): string {
  const segment = bytes.toString('utf8', start, end);
  if (end - start > shapeBytes.length || DIGITS_MATTER.test(segment)) return foldSegment(segment);
  for (let at = start; at < end; at++) shapeBytes[at - start] = CLASSES[bytes[at]] === DIGIT ? ONE : bytes[at];
  const shape = shapeBytes.toString('utf8', 0, end - start);
  const folded = foldShape(shape);
  if (folded === shape) return segment;
  // Digits that survive the folding must be the segment's own.
  return /\d/.test(folded) ? foldSegment(segment) : folded;
}

function isWord(classes: number, length: number): boolean {
  if ((classes & (DIGIT | OTHER)) === 0) return length < SHORTEST_TOKEN;
  return (classes & (HYPHEN | OTHER)) === 0 && classes !== DIGIT && length <= LONGEST_SHORT_NAME;
}

function isNumberOrHash(classes: number, length: number): boolean {
  const isHex = (classes & ~(DIGIT | HEX_LETTER)) === 0;
  return length <= LONGEST_SEGMENT && (classes === DIGIT || (isHex && length >= SHORTEST_TOKEN));
}

function isUuid(classes: number, bytes: Buffer, start: number, end: number): boolean {
  if (end - start !== UUID_LENGTH || (classes & (OTHER_LETTER | OTHER)) !== 0) return false;
  let hyphens = 0;
  for (let i = 0; i < UUID_LENGTH; i++) if (bytes[start + i] === DASH && UUID_HYPHENS[hyphens++] !== i) return false;
  return hyphens === UUID_HYPHENS.length;
}

function writeRoute(bytes: Buffer, start: number, end: number, writer: ByteWriter): void {
  let copied = start;
  for (let at = start; at < end; at++) {
    const from = at;
    let classes = 0;
    for (; at < end && bytes[at] !== SLASH; at++) classes |= CLASSES[bytes[at]];
    if (isWord(classes, at - from)) continue;
    writer.copy(bytes, copied, from);
    copied = at;
    if (isNumberOrHash(classes, at - from) || isUuid(classes, bytes, from, at)) writer.copy(ID, 0, ID.length);
    else writer.text(foldByShape(bytes, from, at));
  }
  writer.copy(bytes, copied, end);
}

type NamedRoute = readonly [pattern: RegExp, name: string];

/** If `value` is the `route` dimension, returns the routes from the config file that it tries first. */
function namedRoutesOf(value: Expression): NamedRoute[] | undefined {
  if (isAttribute(value, 'route')) return [];
  const { operands } = value;
  if (value.kind !== 'case' || !isAttribute(operands[operands.length - 1], 'route')) return undefined;
  const named: NamedRoute[] = [];
  for (let i = 0; i + 1 < operands.length; i += 2) {
    const [test, name] = [operands[i], operands[i + 1]];
    if (test.kind !== 'matches' || !isAttribute(test.operands[0], 'path')) return undefined;
    if (name.kind !== 'literal' || typeof name.value !== 'string') return undefined;
    named.push([new RegExp(test.source), name.value]);
  }
  return named;
}

/** If `value` is the `route` dimension, returns a function from a batch of paths to their routes. */
export function routeMapper(value: Expression): ((paths: Texts) => Texts) | undefined {
  const named = namedRoutesOf(value);
  if (!named) return undefined;
  const writer = new ByteWriter();
  const write = (bytes: Buffer, start: number, end: number): void => {
    const path = named.length > 0 ? bytes.toString('utf8', start, end) : '';
    const found = named.find(([pattern]) => pattern.test(path));
    if (found) writer.text(found[1]);
    else writeRoute(bytes, start, end, writer);
  };
  return (paths) => {
    const ends = new Int32Array(paths.ids.length);
    for (let i = 0; i < ends.length; i++) {
      if (paths.isNull(i)) writer.byte(NULL_MARK);
      else write(paths.bytes, paths.start(i), paths.ends[i]);
      ends[i] = writer.length;
      writer.byte(SEPARATOR);
    }
    return new Texts(paths.ids, writer.take(), ends);
  };
}

function inputsOf(part: Expression): Expression[] {
  if (part.kind === 'literal') return [];
  return part.operands.length === 0 || namedRoutesOf(part) ? [part] : part.operands.flatMap(inputsOf);
}

/** Returns the `route` dimension within a condition, if the condition reads nothing else. */
export function routeTestedBy(condition: Expression): Expression | undefined {
  const [first, ...others] = inputsOf(condition);
  return first && namedRoutesOf(first) && others.every((other) => areEqual(other, first)) ? first : undefined;
}
