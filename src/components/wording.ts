import { MEASURES, type MeasureName, type Unit } from '../query/measures.js';
import type { Value } from '../query/question.js';
import { showingBlanks } from '../text/blanks.js';
import { groupDigits, humanBytes, humanDuration, humanShare } from '../text/numbers.js';
import { HOUR } from '../time/calendar.js';

const UNPRINTABLE = /(?![\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Text from a log, with the characters that would hide or reorder it as `%XX`, as in the terminal. */
export function visible(text: Value | undefined): string {
  return showingBlanks(String(text ?? '').replace(UNPRINTABLE, encodeURIComponent));
}

const LONGEST_IN_A_ROW = 400;

/** The start of such text, for one line of a list. Laying out a megabyte would be slow. */
export function shortened(text: Value | undefined): string {
  const whole = String(text ?? '');
  return visible(whole.length > LONGEST_IN_A_ROW ? `${whole.slice(0, LONGEST_IN_A_ROW)}…` : whole);
}

export const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

/* The server writes times in its zone, so these functions take parts of that text and never convert it. */

export function dayText(iso: string): string {
  return `${Number(iso.slice(8, 10))} ${MONTHS[Number(iso.slice(5, 7)) - 1]}`;
}

export function clockText(iso: string, withSeconds = iso.slice(17, 19) !== '00'): string {
  return iso.slice(11, withSeconds ? 19 : 16);
}

/** `3 Nov 14:05:09` */
export function timeText(iso: string): string {
  return `${dayText(iso)} ${clockText(iso, true)}`;
}

/** `3 Nov 2026, 14:05` */
export function momentText(iso: string): string {
  return `${dayText(iso)} ${iso.slice(0, 4)}, ${clockText(iso)}`;
}

/** `3 Nov 2026, 14:05 – 15:00`, with no part said twice. */
export function spanText(since: string, until: string, isExact = false): string {
  const [start, end] = [since, until].map((iso) => `${dayText(iso)} ${iso.slice(0, 4)}`);
  const isShort = Date.parse(until) - Date.parse(since) <= HOUR;
  const withSeconds = (isShort || isExact) && [since, until].some((iso) => iso.slice(17, 19) !== '00');
  const [from, to] = [since, until].map((iso) => clockText(iso, withSeconds));
  if (start === end) return `${start}, ${from} – ${to}`;
  const first = since.slice(0, 4) === until.slice(0, 4) ? dayText(since) : start;
  return `${first} ${from} – ${end} ${to}`;
}

/** `12k`, `1.5M`: for an axis. */
export function compact(value: number): string {
  const [size, unit] = value >= 1e6 ? [1e6, 'M'] : value >= 1e3 ? [1e3, 'k'] : [1, ''];
  return `${Number((value / size).toFixed(2))}${unit}`;
}

/** How to show a measure, or a request's size or duration. Any other number is shown as a count. */
export function unitOf(name: string): Unit {
  if (Object.hasOwn(MEASURES, name)) return MEASURES[name as MeasureName].unit;
  return name === 'duration_ms' ? 'ms' : name === 'bytes_share' ? 'ratio' : 'count';
}

const BY_UNIT = { count: groupDigits, bytes: humanBytes, ratio: humanShare, ms: humanDuration };

function minutesText(seconds: number): string {
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

export function measureText(measure: string, value: Value | undefined): string {
  if (value === null || value === undefined) return '–';
  if (measure === 'visit_duration') return minutesText(Math.round(Number(value) / 1000));
  const unit = unitOf(measure);
  return unit === 'time' ? timeText(String(value)) : BY_UNIT[unit](Number(value));
}

const LABELS: Readonly<Record<string, string>> = {
  visitors: 'Addresses',
  error_rate: 'Errors',
  server_error_rate: '5xx',
  pageviews: 'Page views',
  bounce_rate: 'Bounced',
  bytes_share: 'Of all bytes',
  people_year_before: 'People a year before',
  requests_year_before: 'Requests a year before',
  os: 'OS',
  asn: 'ASN',
};

/** A name from the code's tables, as a heading. */
export function labelOf(name: string): string {
  if (Object.hasOwn(LABELS, name)) return LABELS[name];
  return /^p\d|:/.test(name) ? name : name.replace(/[-_]/g, ' ').replace(/^./, (first) => first.toUpperCase());
}

/** The style of a status, such as `s4` for 404 and 4xx. */
export function statusClass(status: Value | undefined): string {
  return /^[2-5]..$/.test(String(status)) ? `s${String(status)[0]}` : 's0';
}
