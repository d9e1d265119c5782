import { release } from '../../../store/columns/release.js';
import { viewOf } from '../../../text/bytes.js';
import type { Texts } from './texts.js';
import type { ValueReader } from './value-reader.js';

/*
 * Many ids can give the same value: many paths have one route, and a dictionary may hold one text twice. So each
 * distinct value gets a small number, its code, and requests are counted by code. A hash proposes a match, and
 * comparing the bytes confirms it.
 */

export type Codes = {
  /** The code of each wanted id. */
  readonly byId: Int32Array;
  /** For each code, one id that has this code. */
  readonly ids: Int32Array;
};

/** The code of an id that has no row. Its entry in `ids` is -1. */
const NO_ROW = 0;
export const NULL_CODE = 1;

/** Every new text is cached for later comparisons, up to this size. Beyond it, only texts that repeat are cached. */
const EAGER_CACHE_BYTES = 16 * 2 ** 20;
const TEXT_CACHE_BYTES = 48 * 2 ** 20;
/** The seed is random, so that nobody can craft a log whose values all collide. */
const SEED = (Math.random() * 2 ** 32) | 0;

function mix(hash: number, word: number): number {
  const mixed = Math.imul(hash ^ word, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) ^ (mixed >>> 13);
}

function hashAll({ view, bytes, ends }: Texts): Int32Array {
  const hashes = new Int32Array(ends.length);
  for (let i = 0, at = 0; i < ends.length; i++, at++) {
    const end = ends[i];
    let hash = SEED + end - at;
    for (; at + 4 <= end; at += 4) hash = mix(hash, view.getInt32(at, true));
    let rest = 0;
    for (; at < end; at++) rest = (rest << 8) | bytes[at];
    hashes[i] = mix(hash, rest);
  }
  return hashes;
}

function slotOf(hash: number, slots: Int32Array): number {
  return 2 * ((hash >>> 1) % (slots.length >> 1));
}

function areSame(some: DataView, start: number, other: DataView, otherStart: number, length: number): boolean {
  let at = 0;
  for (; at + 4 <= length; at += 4) if (some.getInt32(start + at) !== other.getInt32(otherStart + at)) return false;
  for (; at < length; at++) if (some.getUint8(start + at) !== other.getUint8(otherStart + at)) return false;
  return true;
}

/**
 * Assigns the codes. Its arrays have their greatest possible length, but the system supplies pages only as they are
 * written.
 */
class CodeTable {
  readonly byId: Int32Array;
  readonly ids: Int32Array;
  count = NULL_CODE + 1;
  readonly #reader: ValueReader;
  /** A hash table with linear probing. Each slot takes two entries: a hash and its code. */
  readonly #slots: Int32Array;
  /** For each code, the offset in `#kept` of its text's length and bytes. It is 0 if the text is not cached. */
  readonly #offsets: Int32Array;
  readonly #kept: DataView;
  readonly #eagerBytes: number;
  #keptBytes = 1;

  constructor(reader: ValueReader, idLimit: number, most: number, keptBytes: number) {
    this.#reader = reader;
    this.byId = new Int32Array(idLimit);
    this.ids = new Int32Array(most + this.count);
    this.ids[NO_ROW] = this.ids[NULL_CODE] = -1;
    this.#slots = new Int32Array(2 * Math.ceil(most * 1.3 + 1));
    this.#offsets = new Int32Array(this.ids.length);
    this.#kept = new DataView(new ArrayBuffer(keptBytes));
    this.#eagerBytes = Math.min(EAGER_CACHE_BYTES, keptBytes / 2);
  }

  add(texts: Texts): void {
    const { ids } = texts;
    const hashes = hashAll(texts);
    for (let i = 0; i < ids.length; i++) {
      const code = texts.isNull(i) ? NULL_CODE : this.#codeOf(texts, i, hashes[i]);
      if (code === NULL_CODE) this.ids[code] = ids[i];
      this.byId[ids[i]] = code;
    }
  }

  /** Returns the result, and frees the working memory. */
  finish(): Codes {
    for (const array of [this.#slots, this.#offsets, this.#kept]) release(array);
    return { byId: this.byId, ids: this.ids.subarray(0, this.count) };
  }

  #codeOf(texts: Texts, i: number, hash: number): number {
    const slots = this.#slots;
    const start = texts.start(i);
    const length = texts.ends[i] - start;
    let slot = slotOf(hash, slots);
    for (; slots[slot + 1] !== NO_ROW; slot = slot + 2 === slots.length ? 0 : slot + 2)
      if (slots[slot] === hash && this.#hasText(slots[slot + 1], texts.view, start, length)) return slots[slot + 1];
    const code = this.count++;
    slots[slot] = hash;
    slots[slot + 1] = code;
    this.ids[code] = texts.ids[i];
    this.#keep(code, texts.view, start, length, this.#eagerBytes);
    return code;
  }

  #hasText(code: number, view: DataView, start: number, length: number): boolean {
    const offset = this.#offsets[code];
    if (offset !== 0)
      return this.#kept.getInt32(offset) === length && areSame(view, start, this.#kept, offset + 4, length);
    const own = viewOf(this.#reader.textOf(this.ids[code]));
    this.#keep(code, own, 0, own.byteLength, this.#kept.byteLength);
    return own.byteLength === length && areSame(view, start, own, 0, length);
  }

  #keep(code: number, view: DataView, start: number, length: number, mostBytes: number): void {
    const kept = this.#kept;
    const to = this.#keptBytes + 4;
    if (to + length > mostBytes) return;
    this.#offsets[code] = this.#keptBytes;
    this.#keptBytes = to + length;
    kept.setInt32(to - 4, length);
    let at = 0;
    for (; at + 4 <= length; at += 4) kept.setInt32(to + at, view.getInt32(start + at, true), true);
    for (; at < length; at++) kept.setUint8(to + at, view.getUint8(start + at));
  }
}

/** Assigns codes to at most `most` ids. `keptBytes` limits the cache of texts, and affects only the speed. */
export function codesOf(
  batches: Iterable<Texts>,
  reader: ValueReader,
  idLimit: number,
  most: number,
  keptBytes = Math.min(TEXT_CACHE_BYTES, 256 * most),
): Codes {
  const table = new CodeTable(reader, idLimit, most, keptBytes);
  for (const texts of batches) table.add(texts);
  return table.finish();
}
