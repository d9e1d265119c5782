import { isUtf8 } from 'node:buffer';
import { memoize } from '../../text/memoize.js';

const ENGLISH = 'january february march april may june july august september october november december'.split(' ');

/** Croatian is left out: it gives Polish and Czech names to other months. */
const LANGUAGES = 'de de-AT fr es it pt nl sv da nb fi pl cs sk hu ro tr el ru uk bg'.split(' ');

/** Short names that C libraries and Java write, but that are neither Unicode's nor the start of a long name. */
const OTHER_NAMES: readonly (readonly [string, number])[] = [
  ['mrz', 3],
  ['maer', 3],
  ['cen', 6],
  ['cec', 7],
];

function foldName(name: string): string {
  return name.normalize('NFD').replace(/\P{L}/gu, '').toLowerCase();
}

function localNames(): (readonly [string, number])[] {
  // Several languages inflect a month that follows a day.
  const styles = [{ month: 'long' }, { month: 'short' }, { month: 'long', day: 'numeric' }] as const;
  const formats = LANGUAGES.flatMap((language) =>
    styles.map((style) => new Intl.DateTimeFormat(language, { ...style, timeZone: 'UTC' })),
  );
  const nameIn = (format: Intl.DateTimeFormat, month: number): string =>
    foldName(format.formatToParts(Date.UTC(2000, month, 1)).find(({ type }) => type === 'month')?.value ?? '');
  return [...OTHER_NAMES, ...formats.flatMap((format) => ENGLISH.map((_, i) => [nameIn(format, i), i + 1] as const))];
}

/** The names in other languages are built when a log first needs them, because that is slow. */
let local: ReturnType<typeof localNames> | undefined;

function lookUp(logged: string): number {
  const bytes = Buffer.from(logged, 'latin1');
  const name = foldName(isUtf8(bytes) ? bytes.toString() : logged);
  if (name.length < 3) return Number.NaN;
  const english = ENGLISH.findIndex((month) => month.startsWith(name));
  if (english >= 0) return english + 1;
  local ??= localNames();
  const months = new Set(local.filter(([known]) => known.startsWith(name)).map(([, month]) => month));
  return months.size === 1 ? [...months][0] : Number.NaN;
}

/** A log has twelve names for months. The rest of the room is for text that only looks like one. */
const MOST_CACHED_NAMES = 1000;
const cachedLookUp = memoize(MOST_CACHED_NAMES, lookUp);

const ABBREVIATIONS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

/**
 * The month, from 1, whose name in a European language starts with these UTF-8 or Latin-1 bytes. NaN if none or several
 * do.
 */
export function monthNumber(logged: string): number {
  return ABBREVIATIONS.indexOf(logged) + 1 || cachedLookUp(logged);
}
