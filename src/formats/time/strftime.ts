import { UsageError } from '../../errors.js';
import { MONTH_NAME, ZONE_AFTER_CLOCK } from './spellings.js';

/** As the C locale defines them. */
const SHORTHANDS: Readonly<Record<string, string>> = {
  F: '%Y-%m-%d',
  T: '%H:%M:%S',
  X: '%H:%M:%S',
  R: '%H:%M',
  r: '%I:%M:%S %p',
  D: '%m/%d/%y',
  x: '%m/%d/%y',
  c: '%a %b %e %H:%M:%S %Y',
};

/** Group names are the parts that `LogClock` reads. Every piece is bounded, so the pattern cannot run away. */
const CONVERSIONS: Readonly<Record<string, string>> = {
  Y: String.raw`(?<year>\d{4})`,
  y: String.raw`(?<shortYear>\d\d)`,
  m: String.raw`(?<month>\d\d)`,
  b: `(?<month>${MONTH_NAME})`,
  h: `(?<month>${MONTH_NAME})`,
  B: `(?<month>${MONTH_NAME})`,
  d: String.raw`(?<day>\d\d)`,
  e: String.raw` ?(?<day>\d\d?)`,
  H: String.raw`(?<hour>\d\d)`,
  I: String.raw`(?<hour>\d\d)`,
  k: String.raw` ?(?<hour>\d\d?)`,
  l: String.raw` ?(?<hour>\d\d?)`,
  p: '(?<half>[ap]m)',
  P: '(?<half>[ap]m)',
  M: String.raw`(?<minute>\d\d)`,
  S: String.raw`(?<second>\d\d)`,
  f: String.raw`(?<fraction>\d{1,9})`,
  s: String.raw`(?<epoch>\d{9,16}(?:\.\d{1,9})?)`,
  z: String.raw`(?<offset>[+-]\d\d:?\d\d|Z)`,
  // A zone that has no abbreviation is written as its offset.
  Z: String.raw`(?<zoneName>[a-z]{1,6}|[+-]\d\d(?:\d\d)?)`,
  a: String.raw`(?<weekday>[a-z\x80-\xff]{2,8}\.?)`,
  A: String.raw`(?<weekday>[a-z\x80-\xff-]{4,24})`,
  '%': '%',
};

/** A sticky pattern for the times that a strftime string writes. `%f` is the fraction of a second. */
export function strftimePattern(format: string, advice = 'Log the time as %t instead.'): RegExp {
  const seen = new Set<string>();
  const source = format
    .replace('%s.%f', '%s')
    .replace(/%(.)/g, (whole, letter: string) => SHORTHANDS[letter] ?? whole)
    .replace(/%(.)|(Z$)|[^\w]/g, (whole, letter?: string, zulu?: string) => {
      if (letter === undefined && !zulu) return `\\${whole}`;
      const piece = CONVERSIONS[letter ?? 'z'];
      const part = /<(\w+)>/.exec(piece ?? '')?.[1] ?? '';
      if (!piece || (part && seen.has(part))) {
        throw new UsageError(`Cannot read ${whole} in the time format "${format}". ${advice}`);
      }
      seen.add(part);
      return piece;
    });
  const whole = ['month', 'day', 'hour', 'minute'].every((part) => seen.has(part));
  if (!seen.has('epoch') && !(whole && (seen.has('year') || seen.has('shortYear')))) {
    throw new UsageError(`The time format "${format}" lacks the date or the time of day. ${advice}`);
  }
  return new RegExp(source, 'iy');
}

/**
 * Like `strftimePattern`, but as lenient as GoAccess: numbers need no leading zero, a lone `%f` or `%*` counts from
 * 1970, and a fraction and an offset may follow.
 */
export function strptimePattern(format: string): RegExp {
  const advice = 'Check --date-format and --time-format. The date needs a year.';
  const { source } = strftimePattern(/^%[f*]$/.test(format) ? '%s' : format, advice);
  const loose = source.replace(/(<(?:day|month|hour)>\\d\\d)\)/g, '$1?)').replaceAll('\\ ', ' {1,2}');
  // A group's name may be used only once.
  const rest = ZONE_AFTER_CLOCK.source.replace(/\?<\w+>/g, (group) => (source.includes(group) ? '?:' : group));
  return new RegExp(loose + rest, 'iy');
}
