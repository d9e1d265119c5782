import { byteAt, COLON, DASH, digitAt, digitsEnd, POINT, SLASH, SPACE, wholeNumber } from './bytes';

/* Reads the three usual spellings of a time that names its offset. An impossible part makes the result NaN. */

/** The epoch milliseconds of the time that was read last. */
export let time: f64 = 0;

const MONTHS = 'JanFebMarAprMayJunJulAugSepOctNovDec';
const MOST_FRACTION_DIGITS = 9;
const PLUS: u8 = 0x2b;
const T: u8 = 0x54;
const Z: u8 = 0x5a;

/** The value of two digits, if it is below `limit`. */
function twoDigits(at: usize, limit: u32): f64 {
  const value = digitAt(at) * 10 + digitAt(at + 1);
  return digitAt(at) <= 9 && digitAt(at + 1) <= 9 && value < limit ? (value as f64) : NaN;
}

let lastMonth = 0;

function monthNamed(at: usize): f64 {
  for (let tries = 0; tries < 12; tries++, lastMonth = (lastMonth + 1) % 12) {
    let same = 0;
    while (same < 3 && MONTHS.charCodeAt(3 * lastMonth + same) === (byteAt(at + same) as i32)) same++;
    if (same === 3) return lastMonth + 1;
  }
  return NaN;
}

/** The days from 1970 to the first of a month. Years are counted from March, so that a leap day comes last. */
function daysBefore(year: i32, month: i32): i32 {
  const years = month > 2 ? year : year - 1;
  const months = month > 2 ? month - 3 : month + 9;
  return 365 * years + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 - 719468;
}

function dateMs(yearAt: usize, month: f64, dayAt: usize): f64 {
  const year = 100 * twoDigits(yearAt, 100) + twoDigits(yearAt + 2, 100);
  const day = twoDigits(dayAt, 32);
  if (!(year > 1970 && month >= 1 && day >= 1)) return NaN;
  const days = daysBefore(year as i32, month as i32) + (day as i32) - 1;
  return day <= 28 || days < daysBefore(year as i32, (month as i32) + 1) ? 86400000 * (days as f64) : NaN;
}

/** `HH:MM:SS` */
function clockMs(at: usize): f64 {
  if (byteAt(at + 2) !== COLON || byteAt(at + 5) !== COLON) return NaN;
  return 3600000 * twoDigits(at, 24) + 60000 * twoDigits(at + 3, 60) + 1000 * twoDigits(at + 6, 60);
}

function offsetMs(signAt: usize, minutesAt: usize): f64 {
  const sign = byteAt(signAt) === PLUS ? 1 : byteAt(signAt) === DASH ? -1 : NaN;
  return sign * (3600000 * twoDigits(signAt + 1, 24) + 60000 * twoDigits(minutesAt, 60));
}

/** Adds the fraction of a second that may be at `point`, and returns where it ends. Digits are cut, never rounded. */
function readFraction(point: usize, limit: usize): usize {
  if (byteAt(point) !== POINT) return point;
  const end = digitsEnd(point + 1, limit);
  const digits = (end - point - 1) as i32;
  const ms = wholeNumber(point + 1, min(end, point + 4)) * (digits === 1 ? 100 : digits === 2 ? 10 : 1);
  time += digits >= 1 && digits <= MOST_FRACTION_DIGITS ? (ms as f64) : NaN;
  return end;
}

/** `25/Dec/2026:05:08:16 +0100` */
function readCommonLogTime(at: usize): usize {
  const fits = byteAt(at + 6) === SLASH && byteAt(at + 11) === COLON && byteAt(at + 20) === SPACE;
  time = fits ? dateMs(at + 7, monthNamed(at + 3), at) + clockMs(at + 12) - offsetMs(at + 21, at + 24) : NaN;
  return at + 26;
}

/** `2026-12-25T05:08:16.250+01:00` */
function readIsoTime(at: usize, limit: usize): usize {
  const fits = byteAt(at + 7) === DASH && (byteAt(at + 10) === T || byteAt(at + 10) === SPACE);
  time = fits ? dateMs(at, twoDigits(at + 5, 13), at + 8) + clockMs(at + 11) : NaN;
  const zone = readFraction(at + 19, limit);
  if (byteAt(zone) === Z) return zone + 1;
  const minutes = byteAt(zone + 3) === COLON ? zone + 4 : zone + 3;
  time -= offsetMs(zone, minutes);
  return minutes + 2;
}

/** Seconds with or without a fraction, or milliseconds, microseconds or nanoseconds, from 2001 to 2033. */
function readEpochTime(at: usize, limit: usize): usize {
  const end = digitsEnd(at, limit);
  const digits = end - at;
  const fits = digitAt(at) === 1 && (digits === 10 || digits === 13 || digits === 16 || digits === 19);
  time = fits ? (wholeNumber(at, min(end, at + 13)) as f64) * (digits === 10 ? 1000 : 1) : NaN;
  return digits === 10 ? readFraction(end, limit) : end;
}

/** Sets `time`, and returns where it ends. */
export function readTime(at: usize, limit: usize): usize {
  if (byteAt(at + 2) === SLASH && at + 26 <= limit) return readCommonLogTime(at);
  return byteAt(at + 4) === DASH && at + 20 <= limit ? readIsoTime(at, limit) : readEpochTime(at, limit);
}
