import { ByteLiteral } from '../../text/byte-literal.js';
import { type ByteString, NO_BYTES } from '../../text/bytes.js';

const CLOCK_LENGTH = 8;

/** The seconds since midnight that `HH:MM:SS` at `at` spells, or -1 for anything else and for a leap second. */
function secondOfDay(bytes: DataView, at: number): number {
  // After the XOR with `00:0` and `0:00`, each byte is a digit's value, or zero where a colon was.
  const front = bytes.getInt32(at) ^ 0x3030_3a30;
  const back = bytes.getInt32(at + 4) ^ 0x303a_3030;
  const overNine = (front | (front + 0x0606_0606) | back | (back + 0x0606_0606)) & 0xf0f0_f0f0;
  if ((overNine | (front & 0xff00) | (back & 0xff_0000)) !== 0) return -1;
  const hour = (front >> 24) * 10 + ((front >> 16) & 15);
  const minute = (front & 15) * 10 + (back >> 24);
  const second = ((back >> 8) & 15) * 10 + (back & 15);
  return hour < 24 && minute < 60 && second < 60 ? (hour * 60 + minute) * 60 + second : -1;
}

/**
 * Remembers the text before and after the `HH:MM:SS` of the last time that was read. A time with the same text there is
 * on the same day, so only its clock needs parsing. `LogClock` compares strings, and the byte matcher compares bytes.
 */
export class SameDay {
  /** The start of that day, in epoch milliseconds. */
  midnight = Number.NaN;
  /** The length of a time on that day, or 0 until `prepareBytes` has run. */
  length = 0;
  #date = NO_BYTES;
  #rest = NO_BYTES;
  #dateBytes = new ByteLiteral(NO_BYTES);
  #restBytes = new ByteLiteral(NO_BYTES);

  /** Remembers the time from `start` to `end`, whose clock is at `clock`. */
  remember(text: ByteString, start: number, clock: number, end: number, midnight: number): void {
    this.#date = text.slice(start, clock);
    this.#rest = text.slice(clock + CLOCK_LENGTH, end);
    this.midnight = midnight;
    this.length = 0;
  }

  /** Whether the time from `start` to `end`, whose clock is at `clock`, is on this day. */
  holds(text: ByteString, start: number, clock: number, end: number): boolean {
    return text.slice(start, clock) === this.#date && text.slice(clock + CLOCK_LENGTH, end) === this.#rest;
  }

  /** Prepares `second`. Times with a fraction are skipped, because the text after their clock differs on every line. */
  prepareBytes(): void {
    if (this.length > 0 || !/^[ +Z-]/.test(this.#rest)) return;
    this.#dateBytes = new ByteLiteral(this.#date);
    this.#restBytes = new ByteLiteral(this.#rest);
    this.length = this.#date.length + CLOCK_LENGTH + this.#rest.length;
  }

  /** The second of the day for the time at `at`, or -1 if it is not on this day. */
  second(bytes: DataView, at: number, lineEnd: number): number {
    if (this.length === 0 || at + this.length > lineEnd) return -1;
    const clock = at + this.#dateBytes.length;
    const fits = this.#dateBytes.isAt(bytes, at) && this.#restBytes.isAt(bytes, clock + CLOCK_LENGTH);
    return fits ? secondOfDay(bytes, clock) : -1;
  }
}
