/* Bytes are read sixteen at a time, so every buffer has room for that after its end. */

export const VECTOR = 16;

export const TAB: u8 = 0x09;
export const NEWLINE: u8 = 0x0a;
export const SPACE: u8 = 0x20;
export const QUOTE: u8 = 0x22;
export const COMMA: u8 = 0x2c;
export const DASH: u8 = 0x2d;
export const POINT: u8 = 0x2e;
export const SLASH: u8 = 0x2f;
export const ZERO: u8 = 0x30;
export const COLON: u8 = 0x3a;
export const QUESTION_MARK: u8 = 0x3f;

export function byteAt(at: usize): u8 {
  return load<u8>(at);
}

/** A digit's value. Any other byte gives more than 9. */
export function digitAt(at: usize): u32 {
  return (load<u8>(at) as u32) - ZERO;
}

export function isHexAt(at: usize): bool {
  return digitAt(at) <= 9 || (load<u8>(at) as u32) - 0x61 < 6;
}

export function digitsEnd(start: usize, limit: usize): usize {
  let at = start;
  while (at < limit && digitAt(at) <= 9) at++;
  return at;
}

/** A float holds any number of so many digits exactly. */
export const LONGEST_EXACT = 15;

/** The number that some digits spell. */
export function wholeNumber(start: usize, end: usize): u64 {
  let value: u64 = 0;
  for (let at = start; at < end; at++) value = value * 10 + digitAt(at);
  return value;
}

/** One bit for each of sixteen bytes that equals `byte`. */
export function placesOf(byte: u8, bytes: v128): i32 {
  return i8x16.bitmask(i8x16.eq(bytes, i8x16.splat(byte)));
}

/** Where `byte` first occurs, or else `limit`. */
export function find(byte: u8, start: usize, limit: usize): usize {
  for (let at = start; at < limit; at += VECTOR) {
    const places = placesOf(byte, v128.load(at));
    if (places !== 0) return min(at + ctz(places), limit);
  }
  return limit;
}

export function areEqual(first: usize, second: usize, length: usize): bool {
  for (let at: usize = 0; at < length; at += VECTOR) {
    const differences = i8x16.bitmask(i8x16.ne(v128.load(first + at), v128.load(second + at)));
    if (differences !== 0) return at + ctz(differences) >= length;
  }
  return true;
}

const FIRST_CAPACITY = 4096;

/** Bytes that grow at their end. Growing moves them. */
export class Buffer {
  start: usize = heap.alloc(FIRST_CAPACITY + VECTOR);
  length: usize = 0;
  private capacity: usize = FIRST_CAPACITY;

  /** Adds room for `length` bytes, and returns where it starts. */
  @inline
  extend(length: usize): usize {
    this.length += length;
    if (this.length > this.capacity) this.grow();
    return this.start + this.length - length;
  }

  /** Drops the content, and returns the start of room for `length` bytes. */
  reset(length: usize): usize {
    this.length = 0;
    return this.extend(length);
  }

  add(start: usize, end: usize): void {
    const length = end - start;
    const to = this.extend(length);
    for (let at: usize = 0; at < length; at += VECTOR) v128.store(to + at, v128.load(start + at));
  }

  addByte(byte: u8): void {
    store<u8>(this.extend(1), byte);
  }

  private grow(): void {
    this.capacity = max(this.capacity * 2, this.length);
    this.start = heap.realloc(this.start, this.capacity + VECTOR);
  }
}
