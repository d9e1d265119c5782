import type { ByteString } from '../../text/bytes.js';
import { clockMs, dateMs, fractionMs, HOUR, MINUTE, offsetMs } from '../../time/calendar.js';
import { Zone } from '../../time/zone.js';
import { monthNumber } from './months.js';
import { SPELLINGS, spelledEnd, ZONE_HOURS } from './spellings.js';

/** `25/Dec/2026:05:08:16 +0100` */
const CLF_LENGTH = 26;
const CLOCK_LENGTH = 8;

function looksLikeClf(text: ByteString, at: number): boolean {
  const sign = text.charCodeAt(at + 21);
  return (
    text.charCodeAt(at + 2) === 0x2f &&
    text.charCodeAt(at + 11) === 0x3a &&
    (sign === 0x2b || sign === 0x2d) &&
    text.charCodeAt(at + 24) !== 0x3a &&
    at + CLF_LENGTH <= text.length
  );
}

/** Where the time that starts at `at` ends, or -1 if none starts there. `after` is the text that follows it. */
export function timeEnd(text: ByteString, at: number, after: ByteString, pattern?: RegExp): number {
  if (!pattern && looksLikeClf(text, at)) return at + CLF_LENGTH;
  const end = spelledEnd(pattern ? [pattern] : SPELLINGS, text, at);
  // Between commas, the number after the seconds is the next field and not their fraction.
  const comma =
    after.charCodeAt(0) === 0x2c && after.length === 1 && !pattern ? text.slice(at, end).search(/(?<=:\d\d),/) : -1;
  return comma < 0 ? end : at + comma;
}

/** Seconds, milliseconds, microseconds or nanoseconds, told apart by size. Digits are cut, never rounded. */
function epochMs(text: string): number {
  const [whole, fraction = ''] = (/e/i.test(text) ? Number(text).toFixed(6) : text).split('.');
  const ms =
    whole.length <= 10
      ? Number(whole) * 1000 + fractionMs(fraction)
      : Number(whole.slice(0, -3 * Math.floor((whole.length - 11) / 3) || undefined));
  return ms < dateMs(9999, 12, 31) ? ms : Number.NaN;
}

function twoDigits(text: ByteString, at: number): number {
  const tens = text.charCodeAt(at) - 0x30;
  const units = text.charCodeAt(at + 1) - 0x30;
  return tens >= 0 && tens <= 9 && units >= 0 && units <= 9 ? tens * 10 + units : Number.NaN;
}

/** Where the clock's `HH:MM:SS` starts in the two common whole-second spellings, or -1. */
function clockIndex(text: ByteString, start: number, end: number): number {
  const at = start + (text.charCodeAt(start + 2) === 0x2f ? 12 : 11);
  const fits = at + 8 < end && text.charCodeAt(at + 2) === 0x3a && text.charCodeAt(at + 5) === 0x3a;
  return fits ? at : -1;
}

interface ClockOwner {
  readonly state: { lastLocalTime?: number; zone?: string };
  readonly fields: { readonly notes: string[] };
}

/** Reads logged times. Neighbouring lines share their date and offset, so those are worked out once. */
export class LogClock {
  /** The text before and after the `HH:MM:SS` of the last time. Another time with that text is on the same day. */
  #day = { date: '', zone: '', midnight: Number.NaN };
  readonly #zoneName: string | undefined;
  /** The zone is made on first use, because that loads the time zone data, and most logs have offsets. */
  #inUse: { readonly name: string; readonly zone: Zone; readonly note: string } | undefined;
  readonly #owner: ClockOwner;

  constructor(zoneName: string | undefined, owner: ClockOwner) {
    this.#zoneName = zoneName;
    this.#owner = owner;
  }

  /** Epoch milliseconds, or NaN for a time that is unreadable or does not exist. */
  read(text: ByteString, start: number, end: number, pattern?: RegExp): number {
    // Apache's %t has brackets, which end up inside the strings of JSON logs and the cells of tables.
    if (text.charCodeAt(start) === 0x5b && !pattern && text[start + 1] !== '[')
      return this.read(text, start + 1, text[end - 1] === ']' ? end - 1 : end);
    const at = pattern ? -1 : clockIndex(text, start, end);
    const clock = at < 0 ? 0 : clockMs(twoDigits(text, at), twoDigits(text, at + 3), twoDigits(text, at + 6));
    const [date, zone] = at < 0 ? [] : [text.slice(start, at), text.slice(at + CLOCK_LENGTH, end)];
    if (date === this.#day.date && zone === this.#day.zone) return this.#day.midnight + clock;
    for (const spelling of pattern ? [pattern] : SPELLINGS) {
      spelling.lastIndex = 0;
      const parts = spelling.exec(text.slice(start, end))?.groups;
      if (!parts || spelling.lastIndex !== end - start) continue;
      const time = this.#fromParts(parts);
      // Only a time with an offset is remembered. A local time's offset may change during the day.
      if (date && zone && parts.offset && !parts.half && time >= clock)
        this.#day = { date, zone, midnight: time - clock };
      return time >= 0 ? time : Number.NaN;
    }
    return Number.NaN;
  }

  #fromParts(parts: Record<string, string | undefined>): number {
    if (parts.epoch) return epochMs(parts.epoch);
    const month = Number(parts.month) || monthNumber(parts.month ?? '');
    const year = parts.year ? Number(parts.year) : 2000 + Number(parts.shortYear);
    const afternoon = parts.half?.toLowerCase() === 'pm' ? 12 : 0;
    const hour = parts.half ? (Number(parts.hour) % 12) + afternoon : Number(parts.hour);
    const wall =
      dateMs(year, month, Number(parts.day)) +
      clockMs(hour, Number(parts.minute), Number(parts.second ?? 0)) +
      fractionMs(parts.fraction);
    if (Number.isNaN(wall)) return wall;
    const offset = parts.offset ?? (/^[+-]/.test(parts.zoneName ?? '') ? parts.zoneName : undefined);
    if (offset) return wall - offsetMs(offset);
    const hours = parts.zoneName ? ZONE_HOURS[parts.zoneName.toUpperCase()] : undefined;
    return hours === undefined ? this.#inZone(wall) : wall - hours * HOUR;
  }

  #inZone(wall: number): number {
    const { state, fields } = this.#owner;
    const name = this.#zoneName ?? state.zone ?? 'local';
    if (this.#inUse?.name !== name) {
      const zone = new Zone(name);
      const note = `Times without an offset were read as ${zone.name}. For another zone, give --log-timezone.`;
      this.#inUse = { name, zone, note };
    }
    const { zone, note } = this.#inUse;
    const [first, second] = zone.instantsOf(wall);
    state.zone = zone.name;
    fields.notes.push(note);
    if (second !== undefined)
      fields.notes.push('Times in the hour that repeats when clocks go back were placed by line order.');
    const wentBack = second !== undefined && first < (state.lastLocalTime ?? 0) - 5 * MINUTE;
    state.lastLocalTime = wentBack ? second : first;
    return state.lastLocalTime;
  }
}
