import { asBytes, type ByteString, NO_BYTES, readBytes, toBuffer } from '../../text/bytes.js';
import { JSON_STRING } from './escaping.js';

/*
 * JSON.parse cannot read these logs: nginx leaves invalid UTF-8 raw, Apache writes `\xHH`, and nanosecond times
 * exceed 2^53. This scanner only finds where each value is, and leaves the bytes alone.
 */

/**
 * A node in the tree of all key sequences seen so far. The lines of one log repeat their keys in order, so each node
 * remembers which key followed it last time. A usual line is then read without copying or looking up any key, and the
 * node where it ends identifies its whole sequence of keys.
 */
export class KeyNode {
  readonly previous: KeyNode | undefined;
  /** The key as written, with its quotes and colon. */
  readonly written: ByteString;
  /** The key with those of enclosing objects, joined by dots. */
  readonly path: ByteString;
  readonly within: ByteString;
  readonly following = new Map<string, KeyNode>();
  likely: KeyNode | undefined;
  /** Whether the key's value is an object, whose own keys follow. */
  readonly opens: boolean;

  constructor(previous?: KeyNode, written = NO_BYTES, within = NO_BYTES, opens = false) {
    this.previous = previous;
    this.written = written;
    this.within = within;
    this.opens = opens;
    this.path = within.concat(JSON_STRING.undo(written.slice(1, written.lastIndexOf('"'))));
  }

  /** The paths of the values, in the order of `JsonScanner.starts`. */
  paths(): ByteString[] {
    const paths: ByteString[] = [];
    for (let step: KeyNode = this; step.previous; step = step.previous) if (!step.opens) paths.push(step.path);
    return paths.reverse();
  }
}

const MOST_KEYS = 2000;
const MOST_DEPTH = 16;
/** The tree of keys starts afresh at about this size, because a log may use ever new keys. */
const MOST_TREE_BYTES = 4_000_000;

function skipSpace(line: ByteString, from: number): number {
  let at = from;
  while (line.charCodeAt(at) === 0x20 || line.charCodeAt(at) === 0x09) at++;
  return at;
}

/** The index of the quote that closes the string opening at `open`, or -1. */
function closingQuote(line: ByteString, open: number): number {
  for (let at = line.indexOf('"', open + 1); at >= 0; at = line.indexOf('"', at + 1)) {
    let before = at;
    while (line.charCodeAt(before - 1) === 0x5c) before--;
    if ((at - before) % 2 === 0) return at;
  }
  return -1;
}

/** The index after the array opening at `open`, or -1. */
function arrayEnd(line: ByteString, open: number): number {
  for (let at = open, depth = 0; at >= 0 && at < line.length; at++) {
    const character = line[at];
    if (character === '"') at = closingQuote(line, at);
    if (at < 0) break;
    if (character === '[') depth++;
    if (character === ']' && --depth === 0) return at + 1;
  }
  return -1;
}

/** nginx writes its upstream lists, such as `0.001, 0.252`, where a template has room for one number. */
function endsBareValue(line: ByteString, at: number): boolean {
  const code = line.charCodeAt(at);
  return code === 0x7d || (code === 0x2c && !(line[at + 1] === ' ' && /[\d-]/.test(line[at + 2] ?? '')));
}

export class JsonScanner {
  /** Each value's range: inside the quotes of a string, or of an array's only string. `null` has start -1. */
  readonly starts = new Int32Array(MOST_KEYS);
  readonly ends = new Int32Array(MOST_KEYS);
  /** Where the last scan failed. */
  stoppedAt = 0;
  #root = new KeyNode();
  #treeBytes = 0;

  /** Returns the node of a line's last key, or undefined if the line is not one JSON object. */
  scan(line: ByteString): KeyNode | undefined {
    if (this.#treeBytes > MOST_TREE_BYTES) [this.#root, this.#treeBytes] = [new KeyNode(), 0];
    const enclosing: ByteString[] = [];
    let node = this.#root;
    let within = NO_BYTES;
    let values = 0;
    let at = 1;
    this.stoppedAt = 0;
    if (line.charCodeAt(0) !== 0x7b) return undefined;
    for (let keys = 0; keys < MOST_KEYS && enclosing.length < MOST_DEPTH; keys++) {
      at = this.stoppedAt = skipSpace(line, at);
      if (line.charCodeAt(at) !== 0x7d) {
        const next = this.#key(line, at, node, within);
        if (!next) return undefined;
        node = next;
        at = skipSpace(line, at + next.written.length);
        if (next.opens) {
          enclosing.push(within);
          within = asBytes(`${next.path}.`);
          at++;
          continue;
        }
        at = this.#value(line, at, values++);
        if (at < 0) return undefined;
      }
      for (at = skipSpace(line, at); line.charCodeAt(at) === 0x7d; at = skipSpace(line, at + 1)) {
        const outer = enclosing.pop();
        if (outer === undefined) return at + 1 === line.length ? node : undefined;
        within = outer;
      }
      this.stoppedAt = at;
      if (line.charCodeAt(at++) !== 0x2c) return undefined;
    }
    return undefined;
  }

  #key(line: ByteString, at: number, node: KeyNode, within: ByteString): KeyNode | undefined {
    const { likely } = node;
    const opensAt = (end: number): boolean => line.charCodeAt(skipSpace(line, end)) === 0x7b;
    if (
      likely?.within === within &&
      line.startsWith(likely.written, at) &&
      likely.opens === opensAt(at + likely.written.length)
    ) {
      return likely;
    }
    const close = line.charCodeAt(at) === 0x22 ? closingQuote(line, at) : -1;
    const colon = skipSpace(line, close + 1);
    if (close < 0 || line.charCodeAt(colon) !== 0x3a) return undefined;
    const opens = opensAt(colon + 1);
    // The key is copied, because a slice would keep its whole block of lines in memory.
    const written = readBytes(toBuffer(line.slice(at, colon + 1)));
    const identity = `${within}${written}${opens}`;
    let next = node.following.get(identity);
    if (!next) {
      next = new KeyNode(node, written, within, opens);
      node.following.set(identity, next);
      this.#treeBytes += 400 + 3 * identity.length;
    }
    node.likely = next;
    return next;
  }

  /** Records the value at `at` and returns the index after it, or -1. */
  #value(line: ByteString, at: number, index: number): number {
    const first = line.charCodeAt(at);
    let start = at;
    let end = at;
    let after: number;
    if (first === 0x22) {
      start = at + 1;
      end = closingQuote(line, at);
      after = end < 0 ? -1 : end + 1;
    } else if (first === 0x5b) {
      after = end = arrayEnd(line, at);
      if (after === at + 2) start = -1;
      else if (line[at + 1] === '"' && closingQuote(line, at + 1) === after - 2) [start, end] = [at + 2, after - 2];
    } else {
      while (end < line.length && !endsBareValue(line, end)) end++;
      after = end;
      while (line.charCodeAt(end - 1) === 0x20 && end > at) end--;
      if (end === at || (first === 0x6e && line.startsWith('null', at))) start = -1;
    }
    this.starts[index] = start;
    this.ends[index] = end;
    return after;
  }
}
