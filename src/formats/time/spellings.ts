import { precompiled } from '../../text/precompiled.js';

/* How logs spell a time. Every pattern is sticky and bounded, and names its parts as `LogClock` reads them. */

/** Abbreviations that mean one offset everywhere, in hours. */
// biome-ignore format: a table
export const ZONE_HOURS: Readonly<Record<string, number>> = {
  UTC: 0, GMT: 0, WET: 0, WEST: 1, CET: 1, MEZ: 1, CEST: 2, MESZ: 2, EET: 2, EEST: 3, MSK: 3, SAST: 2,
  EST: -5, EDT: -4, MST: -7, MDT: -6, PDT: -7, AKST: -9, AKDT: -8, HST: -10, BRT: -3,
  WIB: 7, HKT: 8, SGT: 8, AWST: 8, JST: 9, KST: 9, ACST: 9.5, ACDT: 10.5, AEST: 10, AEDT: 11, NZST: 12, NZDT: 13,
};
/** These name several zones, so such a time is read as one without an offset. */
const SHARED_ZONES = ['CST', 'CDT', 'PST', 'IST', 'BST', 'AST'];

const ZONE_NAME = [...Object.keys(ZONE_HOURS), ...SHARED_ZONES].join('|');
const OFFSET = String.raw`[+-]\d\d:?\d\d|(?<=\d)[+-]\d\d(?![\d.:])|Z(?![a-z])`;
/** `+0100`, `CET`, Go's `+0100 CET`, or JavaScript's `GMT+0100 (Central European Time)`. */
const ZONE =
  String.raw`(?: ?(?:GMT|UTC)?(?<offset>${OFFSET})(?: (?:${ZONE_NAME})(?![\w.-])| \([a-z ]{1,40} Time\))?` +
  String.raw`| ?(?<zoneName>${ZONE_NAME})(?![\w.-]))?`;
const SECONDS = String.raw`:(?<second>\d\d)(?:(?:[.,]|:(?=\d{3}\b))(?<fraction>\d{1,9}))?`;
/** Spreadsheets leave out the seconds. Browsers put a narrow no-break space before `PM`. */
const CLOCK = String.raw`(?<hour>\d\d?):(?<minute>\d\d)(?:${SECONDS}|(?![\d:]))(?:(?: |\xe2\x80\xaf|\xc2\xa0)?(?<half>[ap]m)\b)?`;
const THEN_CLOCK = `(?:[T:_ -]|, |,? (?:-|@|at) |  )${CLOCK}${ZONE}`;

export const MONTH_NAME = String.raw`[a-z\x80-\xff]{3,24}\.?`;
const MONTH = `(?<month>${MONTH_NAME})`;
const WEEKDAY = '(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?';
const ENGLISH_MONTH = '(?<month>(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6})';
const DAY = String.raw`(?<day>\d\d?)`;
const ORDINAL_DAY = `${DAY}(?:st|nd|rd|th)?`;
const YEAR = String.raw`(?<year>\d{4})`;
const ANY_YEAR = String.raw`(?:${YEAR}|(?<shortYear>\d\d))`;

function sticky(source: string): RegExp {
  return new RegExp(source, 'iy');
}

/** The spellings that can be read only one way. */
export const SPELLINGS: readonly RegExp[] = [
  String.raw`${YEAR}[-/.](?<month>\d\d?|[a-z]{3})[-/.]${DAY}${THEN_CLOCK}`,
  `${WEEKDAY}${ORDINAL_DAY}(?:[-/ ]|\\. )${MONTH},?[-/ ]${ANY_YEAR}${THEN_CLOCK}`,
  String.raw`${YEAR}-(?<month>\d\d)-${DAY}[-_T ](?<hour>\d\d)[.-](?<minute>\d\d)[.-](?<second>\d\d)(?:\.(?<fraction>\d{1,9}))?${ZONE}`,
  // C's asctime, and what `date` prints.
  `${WEEKDAY}${ENGLISH_MONTH} {1,2}${DAY} ${CLOCK}${ZONE} ${YEAR}(?![\\d.])`,
  `${WEEKDAY}${ENGLISH_MONTH}\\.?[-/ ]${ORDINAL_DAY},?[-/ ]${YEAR}${THEN_CLOCK}`,
  // Nobody who writes dots puts the month first.
  String.raw`${DAY}\.(?<month>\d\d?)\.${ANY_YEAR}${THEN_CLOCK}`,
  String.raw`(?<year>20\d\d)(?<month>[01]\d)(?<day>\d\d)[T_ -]?(?<hour>\d\d):?(?<minute>\d\d):?(?<second>\d\d)(?:\.(?<fraction>\d{1,9}))?(?!\d)${ZONE}`,
  String.raw`(?<epoch>\d{9,19}(?:\.\d{1,9})?|\d\.\d{1,19}e\+?\d\d?)`,
].map(sticky);

/** What may follow the seconds. It matches the empty text too. */
export const ZONE_AFTER_CLOCK = sticky(String.raw`(?:\.(?<fraction>\d{1,9}))?${ZONE}`);

/** `03/04/2026 09:15:02`, for a format that says which number is the day. */
export const DAY_FIRST = sticky(String.raw`${DAY}[-/](?<month>\d\d?)[-/]${ANY_YEAR}${THEN_CLOCK}`);
export const MONTH_FIRST = sticky(String.raw`(?<month>\d\d?)[-/]${DAY}[-/]${ANY_YEAR}${THEN_CLOCK}`);

/** Where the first of `spellings` that starts at `at` ends, or -1. */
export function spelledEnd(spellings: readonly RegExp[], text: string, at: number): number {
  for (const spelling of spellings) {
    precompiled(spelling).lastIndex = at;
    if (spelling.test(text)) return spelling.lastIndex;
  }
  return -1;
}
