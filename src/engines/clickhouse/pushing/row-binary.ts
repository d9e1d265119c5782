/* ClickHouse's RowBinary format: a row is its values one after another, with little-endian numbers and no names. */

import type { Value } from '../../../query/question.js';

/** Below this many characters a loop is quicker than a call into Node. */
const SHORT_TEXT = 48;

export class RowBinary {
  length = 0;
  #bytes: Buffer;
  #view: DataView;

  constructor(capacity: number) {
    this.#bytes = Buffer.allocUnsafeSlow(capacity);
    this.#view = new DataView(this.#bytes.buffer);
  }

  slice(start = 0, end = this.length): Buffer {
    return this.#bytes.subarray(start, end);
  }

  /** Appends bytes that are already encoded. They are short, so a loop is quicker than a call into Node. */
  copy(from: RowBinary, start = 0, end = from.length): void {
    this.#reserve(end - start);
    const source = from.#view;
    const target = this.#view;
    let at = this.length;
    let i = start;
    for (; i + 4 <= end; i += 4, at += 4) target.setInt32(at, source.getInt32(i, true), true);
    for (; i < end; i++, at++) target.setUint8(at, source.getUint8(i));
    this.length = at;
  }

  uint8(value: number): void {
    this.#reserve(1);
    this.#bytes[this.length++] = value;
  }

  /** Writes a Date, given in days since 1970. */
  date(days: number): void {
    this.uint8(days & 0xff);
    this.uint8(days >> 8);
  }

  /** Writes an Int64 or UInt64, given as its upper and lower 32 bits. */
  halves(high: number, low: number): void {
    this.#reserve(8);
    this.#view.setInt32(this.length, low, true);
    this.#view.setInt32(this.length + 4, high, true);
    this.length += 8;
  }

  int64(value: number): void {
    this.halves(Math.floor(value / 2 ** 32), value);
  }

  /** Writes the length of a string or array, with seven bits in each byte. */
  count(value: number): void {
    let rest = value;
    for (; rest >= 0x80; rest >>>= 7) this.uint8((rest & 0x7f) | 0x80);
    this.uint8(rest);
  }

  string(text: string): void {
    if (text.length < SHORT_TEXT && this.#tryAscii(text)) return;
    this.count(Buffer.byteLength(text));
    this.characters(text);
  }

  /** Writes text as UTF-8, without a length in front. */
  characters(text: string): void {
    this.#reserve(3 * text.length);
    this.length += this.#bytes.write(text, this.length);
  }

  strings(texts: readonly string[]): void {
    this.count(texts.length);
    for (const text of texts) this.string(text);
  }

  /** Writes a Nullable(String) or Nullable(Int64). NaN is written as NULL. */
  nullable(value: Value, isText: boolean): void {
    const isNull = value === null || Number.isNaN(value);
    this.uint8(isNull ? 1 : 0);
    if (isNull) return;
    if (isText) this.string(String(value));
    else this.int64(Number(value));
  }

  #tryAscii(text: string): boolean {
    this.#reserve(text.length + 1);
    const bytes = this.#bytes;
    let at = this.length;
    bytes[at++] = text.length;
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      if (code >= 0x80) return false;
      bytes[at++] = code;
    }
    this.length = at;
    return true;
  }

  #reserve(size: number): void {
    if (this.length + size <= this.#bytes.length) return;
    const larger = Buffer.allocUnsafeSlow(2 * (this.length + size));
    this.#bytes.copy(larger, 0, 0, this.length);
    this.#bytes = larger;
    this.#view = new DataView(larger.buffer);
  }
}
