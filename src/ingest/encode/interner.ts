import { hashRange } from '../line-hashes.js';

/** A slot is a hash and the place of its entry; place 0 marks an empty slot. */
const SLOT = 2;
/** An entry has the value's number, then twice its length plus 1 if it has recurred, and then its bytes. */
const HEADER = 8;
const FIRST_ENTRY = 8;

/**
 * Numbers distinct byte strings from 1. It reads ranges of a buffer and lives in typed arrays, so a repeated value
 * allocates nothing. It grows without limit, so its owner must call `clear` or `keepRepeated`.
 */
export class Interner {
  size = 0;
  /** What `prefetch` read, kept only so that the reads are not optimised away. */
  touched = 0;
  #slots = new Int32Array(SLOT * 1024);
  #entries = new DataView(new ArrayBuffer(16 * 1024));
  #used = FIRST_ENTRY;
  /** Chosen at random, so that a log cannot be prepared to collide. */
  readonly #seed = (Math.random() * 2 ** 30) | 0;

  get bytesUsed(): number {
    return this.#used;
  }

  clear(): void {
    this.size = 0;
    this.#used = FIRST_ENTRY;
    this.#slots.fill(0);
  }

  /**
   * Keeps only the values that have recurred, up to the limits, and renumbers them. Returns their old numbers in order.
   */
  keepRepeated(mostValues: number, mostBytes: number): number[] {
    const [entries, end] = [this.#entries, this.#used];
    const kept: number[] = [];
    this.clear();
    for (let entry = FIRST_ENTRY; entry < end && this.size < mostValues && this.#used < mostBytes; ) {
      const [number, length] = [entries.getInt32(entry, true), entries.getInt32(entry + 4, true)];
      const start = entry + HEADER;
      entry = start + (length >> 1);
      if (length % 2 === 0) continue;
      // An entry only moves towards the start, so it is read before it is overwritten.
      this.intern(entries, start, entry, this.hash(entries, start, entry));
      kept.push(number);
    }
    return kept;
  }

  hash(source: DataView, start: number, end: number): number {
    return hashRange(source, start, end, this.#seed);
  }

  /**
   * Loads the slots and entries of these hashes into the processor's cache. In a large table, each value causes two
   * cache misses. In these short loops the misses overlap, whereas `intern` would wait for each in turn.
   */
  prefetch(hashes: Int32Array, count: number): void {
    const slots = this.#slots;
    const entries = this.#entries;
    const mask = slots.length - 1;
    let touched = 0;
    for (let i = 0; i < count; i++) touched ^= slots[(hashes[i] << 1) & mask];
    for (let i = 0; i < count; i++) touched ^= entries.getUint8(slots[((hashes[i] << 1) & mask) + 1]);
    this.touched = touched;
  }

  /** The value's number, negated if the value is new. */
  intern(source: DataView, start: number, end: number, hash: number): number {
    const slots = this.#slots;
    const entries = this.#entries;
    const mask = slots.length - 1;
    let slot = (hash << 1) & mask;
    for (let entry = slots[slot + 1]; entry !== 0; entry = slots[slot + 1]) {
      const mayMatch = slots[slot] === hash && entries.getInt32(entry + 4, true) >> 1 === end - start;
      if (mayMatch && equalBytes(entries, entry + HEADER, source, start, end)) {
        entries.setInt32(entry + 4, 2 * (end - start) + 1, true);
        return entries.getInt32(entry, true);
      }
      slot = (slot + SLOT) & mask;
    }
    slots[slot] = hash;
    slots[slot + 1] = this.#used;
    this.#append(++this.size, source, start, end);
    if (this.size * 2 * SLOT > slots.length) this.#growSlots();
    return -this.size;
  }

  #append(number: number, source: DataView, start: number, end: number): void {
    let own = this.#used + HEADER;
    if (own + end - start > this.#entries.byteLength) {
      const larger = new Uint8Array(2 * (own + end - start));
      larger.set(new Uint8Array(this.#entries.buffer));
      this.#entries = new DataView(larger.buffer);
    }
    const entries = this.#entries;
    entries.setInt32(own - HEADER, number, true);
    entries.setInt32(own - 4, 2 * (end - start), true);
    let at = start;
    for (; at + 4 <= end; at += 4, own += 4) entries.setInt32(own, source.getInt32(at, true), true);
    for (; at < end; at++, own++) entries.setUint8(own, source.getUint8(at));
    this.#used = own;
  }

  #growSlots(): void {
    const old = this.#slots;
    const slots = new Int32Array(2 * old.length);
    const mask = slots.length - 1;
    for (let from = 0; from < old.length; from += SLOT) {
      if (old[from + 1] === 0) continue;
      let slot = (old[from] << 1) & mask;
      while (slots[slot + 1] !== 0) slot = (slot + SLOT) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    this.#slots = slots;
  }
}

function equalBytes(kept: DataView, keptStart: number, source: DataView, start: number, end: number): boolean {
  const shift = keptStart - start;
  if (end - start < 8) {
    for (let at = start; at < end; at++) if (source.getUint8(at) !== kept.getUint8(at + shift)) return false;
    return true;
  }
  // Eight bytes are compared at a time. The last step overlaps the one before, so that no single bytes are left over.
  for (let next = start; next < end; next += 8) {
    const at = Math.min(next, end - 8);
    if (source.getInt32(at, true) !== kept.getInt32(at + shift, true)) return false;
    if (source.getInt32(at + 4, true) !== kept.getInt32(at + 4 + shift, true)) return false;
  }
  return true;
}
