import { asBytes, type ByteString, toBuffer } from './bytes.js';

/** Fixed text to find among bytes, compared four bytes at a time. */
export class ByteLiteral {
  readonly length: number;
  readonly first: number;
  /** The last four bytes of the text as one word, and a mask for a text that is shorter than that. */
  readonly #ending: number;
  readonly #mask: number;
  /** The earlier bytes as words. The last of these may overlap `#ending`. */
  readonly #words: Int32Array;

  constructor(text: ByteString) {
    const bytes = toBuffer(text);
    this.length = bytes.length;
    this.first = bytes[0] ?? 0;
    this.#ending = toBuffer(asBytes(text.slice(-4).padStart(4, '\0'))).readInt32LE();
    this.#mask = toBuffer(asBytes('\xff'.repeat(Math.min(4, text.length)).padStart(4, '\0'))).readInt32LE();
    this.#words = Int32Array.from({ length: Math.ceil(bytes.length / 4) - 1 }, (_, i) => bytes.readInt32LE(4 * i));
  }

  /** Whether the text is at `at`. It is always false for a text that would end within the first three bytes. */
  isAt(bytes: DataView, at: number): boolean {
    const ending = at + this.length - 4;
    if (ending < 0) return this.length === 0;
    return (bytes.getInt32(ending, true) & this.#mask) === this.#ending && (ending <= at || this.#startsAt(bytes, at));
  }

  #startsAt(bytes: DataView, at: number): boolean {
    const words = this.#words;
    for (let i = 0; i < words.length; i++) if (bytes.getInt32(at + 4 * i, true) !== words[i]) return false;
    return true;
  }
}
