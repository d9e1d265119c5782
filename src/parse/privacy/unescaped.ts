import { asBytes, type ByteString } from '../../text/bytes.js';

/*
 * A secret may be escaped any number of times, as in a URL inside a parameter inside a log's own quoting. So secrets
 * are searched for with all escapes undone, and then cut out of the bytes as they were logged.
 */

/** Replaces the unescaped characters from `start` to before `end`. */
export type Edit = readonly [start: number, end: number, replacement: string];

const PERCENT = 0x25;
const BACKSLASH = 0x5c;
/**
 * A percent-escape counts as deeper than any number of backslashes, because only it keeps an `&` from ending a value.
 */
const PERCENT_DEPTH = 16;

/** The kinds of escapes, shortest first, each with its length and the depth that it adds. */
const ESCAPES: readonly (readonly [lead: number, length: number, rest: RegExp, depth: number])[] = [
  [BACKSLASH, 2, /^["'\\/]$/, 1],
  [PERCENT, 3, /^([\da-f]{2})$/i, PERCENT_DEPTH],
  [BACKSLASH, 4, /^x([\da-f]{2})$/i, 1],
  [BACKSLASH, 6, /^u00([\da-f]{2})$/i, 1],
  [PERCENT, 6, /^u00([\da-f]{2})$/i, PERCENT_DEPTH],
];

/** Bytes with all escapes undone. Each character keeps its logged offset, and how deeply it was escaped. */
export class Unescaped {
  readonly text: string;
  readonly logged: ByteString;
  /** All three are empty for bytes without escapes. */
  readonly #codes: number[] = [];
  readonly #starts: number[] = [];
  readonly #depths: number[] = [];

  constructor(logged: ByteString) {
    this.logged = logged;
    this.text = logged;
    if (!/[%\\]/.test(logged)) return;
    for (let at = 0; at < logged.length; at++) {
      this.#codes.push(logged.charCodeAt(at));
      this.#starts.push(at);
      this.#depths.push(0);
      // Undoing one escape may complete another, so one pass takes off every layer.
      while (this.#undoLastEscape());
    }
    this.text = Buffer.from(this.#codes).toString('latin1');
  }

  /**
   * Whether the character at `at` can close what the character at `opening` began: it must be no more deeply escaped.
   */
  canEnd(opening: number, at: number): boolean {
    return (this.#depths[at] ?? 0) <= (this.#depths[opening] ?? 0);
  }

  /** The character at `at` as it was logged. */
  spelling(at: number): string {
    return this.logged.slice(this.#offset(at), this.#offset(at + 1));
  }

  /** The index in `text` of the character that the logged byte at `offset` belongs to. */
  placeOf(offset: number): number {
    if (this.#starts.length === 0) return offset;
    return offset < this.logged.length ? this.#starts.findLastIndex((start) => start <= offset) : this.text.length;
  }

  /** The logged bytes with the edits applied. Overlapping edits are joined, and get the replacement of the first. */
  edited(edits: readonly Edit[]): ByteString {
    if (edits.length === 0) return this.logged;
    const sorted = edits.length === 1 ? edits : edits.toSorted((a, b) => a[0] - b[0] || b[1] - a[1]);
    let [kept, from] = ['', 0];
    for (const [start, end, replacement] of sorted) {
      if (start >= from) kept += this.logged.slice(this.#offset(from), this.#offset(start)) + replacement;
      from = Math.max(from, end);
    }
    return asBytes(kept + this.logged.slice(this.#offset(from)));
  }

  #offset(at: number): number {
    return this.#starts.length === 0 ? at : (this.#starts[at] ?? this.logged.length);
  }

  #undoLastEscape(): boolean {
    const [codes, depths] = [this.#codes, this.#depths];
    for (const [lead, length, rest, depth] of ESCAPES) {
      const at = codes.length - length;
      if (at < 0 || codes[at] !== lead) continue;
      // In `"a\\"` the backslash that is left belongs to the string, and does not escape the quote.
      if (length === 2 && depths[at + 1] < depths[at]) continue;
      const found = rest.exec(String.fromCharCode(...codes.slice(at + 1)));
      if (!found) continue;
      codes[at] = found[1] ? Number.parseInt(found[1], 16) : codes[at + 1];
      depths[at] += depth;
      codes.length = depths.length = this.#starts.length = at + 1;
      return true;
    }
    return false;
  }
}
