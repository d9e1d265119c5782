import { MONTHS, momentText, shortened, spanText } from '../../components/wording.js';
import { UsageError } from '../../errors.js';
import { DAY } from '../../time/calendar.js';
import { parseMoment, spanMs } from '../../time/moment.js';
import type { Zone } from '../../time/zone.js';
import type { Screen } from './screen.js';

/* The selected period, from the URL to words and from the form to the URL. The server reads times with the same code. */

export const SPANS: Readonly<Record<string, string>> = {
  '15m': '15 minutes',
  '1h': 'hour',
  '6h': '6 hours',
  '24h': '24 hours',
  '7d': '7 days',
  '30d': '30 days',
};

export const ENDS = ['since', 'until'] as const;
export type End = (typeof ENDS)[number];

const SCREEN_DATE = /^(\d\d?) +([a-z]{3})[a-z]*(?:,? +(\d{4}))?(?:,? +(\d\d?)(:\d\d.*))?$/i;
const CLOCK = /^(\d\d?)(:\d\d.*)$/;
/** A date without a year is the latest that is no further than this beyond the log's end. */
const BEYOND_THE_LOG_MS = 31 * DAY;

function momentOf(text: string, zone: Zone): number {
  try {
    return parseMoment(text, zone, Date.now());
  } catch (error) {
    if (error instanceof UsageError) return Number.NaN;
    throw error;
  }
}

/** Such a time moves on with the clock, so the URL keeps it as it was typed. */
function isMoving(text: string): boolean {
  return spanMs(text.toLowerCase()) >= 0 || text.toLowerCase() === 'now';
}

/** The period that the URL selects, in words, if there is one. */
export function periodText({ address, zone }: Screen): string | undefined {
  const [since, until] = ENDS.map((end) => address.getAll(end).at(-1));
  if (since && !until && spanMs(since) > 0) return `Last ${SPANS[since] ?? since}`;
  const given = [since, until].flatMap((text) => text || []);
  const times = given.map((text) => momentOf(text, zone));
  if (times.some(Number.isNaN)) return `Not a period: ${shortened(given.join(' – '))}`;
  const [first, second] = times.map((time) => zone.iso(time));
  return second ? spanText(first, second, true) : first && `${since ? 'Since' : 'Until'} ${momentText(first)}`;
}

/** What the form shows for one end. */
export function fieldText(end: End, { address, zone }: Screen): string {
  const given = address.get(end) ?? '';
  const time = given && !isMoving(given) ? momentOf(given, zone) : Number.NaN;
  return Number.isNaN(time) ? given : momentText(zone.iso(time));
}

/** Reads a time as the command line or the screen writes it. A time of day alone is on the day of `near`. */
function typedMoment(text: string, near: number, { about, zone }: Screen): number {
  const [, hours, rest] = CLOCK.exec(text) ?? [];
  if (hours) return momentOf(`${zone.iso(near).slice(0, 10)}T${hours.padStart(2, '0')}${rest}`, zone);
  const [, day, name, year, hour = '0', minutes = ':00'] = SCREEN_DATE.exec(text) ?? [];
  if (!day) return momentOf(text, zone);
  const month = MONTHS.findIndex((each) => each.toLowerCase() === name.toLowerCase()) + 1;
  const [mm, dd, hh] = [month, day, hour].map((part) => String(part).padStart(2, '0'));
  const inYear = (yyyy: number | string): number => momentOf(`${yyyy}-${mm}-${dd}T${hh}${minutes}`, zone);
  if (year) return inYear(year);
  const latest = (about.last_seen ? Date.parse(about.last_seen) : Date.now()) + BEYOND_THE_LOG_MS;
  const lastYear = Number(zone.iso(latest).slice(0, 4));
  return inYear(lastYear) <= latest ? inYear(lastYear) : inYear(lastYear - 1);
}

export interface Mistake {
  readonly at: End;
  readonly message: string;
}

/** The form's two fields as the URL takes them, or else what is wrong with one. */
export function readPeriod(typed: Record<End, string>, screen: Screen): Record<End, string> | Mistake {
  const { about, address, zone } = screen;
  // The chip's own text may be pasted into the first field.
  const [since, until = typed.until] = typed.until ? [typed.since] : typed.since.split(/ [–-] /);
  const texts = { since, until };
  // A field that was left alone keeps its exact time, even in the hour that the clocks repeat.
  for (const end of ENDS) if (texts[end] === fieldText(end, screen)) texts[end] = address.get(end) ?? '';
  const logEnd = about.last_seen ? Date.parse(about.last_seen) : Date.now();
  const start = typedMoment(texts.since, typedMoment(texts.until, logEnd, screen) || logEnd, screen);
  const times = { since: start, until: typedMoment(texts.until, start || logEnd, screen) };
  const unread = ENDS.find((end) => texts[end] && Number.isNaN(times[end]));
  if (unread) return { at: unread, message: `This is no time. Write it like ${momentText(zone.iso(logEnd))}, or 90m.` };
  if (times.until <= times.since)
    return { at: 'until', message: `This must be later than ${momentText(zone.iso(times.since))}.` };
  const kept = (end: End): string =>
    !texts[end] || isMoving(texts[end]) || times[end] % 1000 !== 0 ? texts[end] : zone.iso(times[end]);
  return { since: kept('since'), until: kept('until') };
}
