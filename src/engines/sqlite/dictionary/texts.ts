import { asBuffer, viewOf } from '../../../text/bytes.js';

/** SQL joins the texts of a batch with `SEPARATOR`, and writes `NULL_MARK` for NULL. Neither byte occurs in UTF-8. */
export const SEPARATOR = 0xff;
export const NULL_MARK = 0xfe;

/** Returns the offset at which each text ends. The loop skips ASCII four bytes at a time. */
export function endsIn(bytes: Uint8Array, texts: number): Int32Array {
  const view = viewOf(bytes);
  const ends = new Int32Array(texts);
  let count = 0;
  let at = 0;
  while (at < bytes.length) {
    while (at + 4 <= bytes.length && (view.getInt32(at, true) & 0x80808080) === 0) at += 4;
    for (const stop = Math.min(at + 4, bytes.length); at < stop; at++) if (bytes[at] === SEPARATOR) ends[count++] = at;
  }
  ends[count] = bytes.length;
  return ends;
}

/** The values of some dictionary rows, as UTF-8 in one buffer. Creating a string for each would dominate the time. */
export class Texts {
  readonly ids: Int32Array;
  readonly bytes: Buffer;
  readonly view: DataView;
  readonly ends: Int32Array;

  constructor(ids: Int32Array, bytes: Uint8Array, ends: Int32Array) {
    this.ids = ids;
    this.bytes = asBuffer(bytes);
    this.view = viewOf(bytes);
    this.ends = ends;
  }

  start(i: number): number {
    return i === 0 ? 0 : this.ends[i - 1] + 1;
  }

  isNull(i: number): boolean {
    return this.start(i) < this.ends[i] && this.bytes[this.start(i)] === NULL_MARK;
  }

  /** Compares text `i` with `other` in SQLite's order, like `Buffer.compare`. NULL sorts last. */
  compare(i: number, other: Uint8Array): number {
    const { bytes } = this;
    const start = this.start(i);
    const length = this.ends[i] - start;
    for (let at = 0; at < length && at < other.length; at++)
      if (bytes[start + at] !== other[at]) return bytes[start + at] - other[at];
    return length - other.length;
  }
}
