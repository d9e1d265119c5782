import { UsageError } from '../errors.js';
import { clockMs, DAY, dateMs, fractionMs, HOUR, isoUtc, MINUTE, offsetMs, SECOND } from './calendar.js';
import type { Zone } from './zone.js';

const UNITS: Readonly<Record<string, number>> = { s: SECOND, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY, y: 365 * DAY };
const ISO = /^(\d{4})-(\d\d)(?:-(\d\d)(?:[t ](\d\d)(?::(\d\d)(?::(\d\d)(?:\.(\d+))?)?)? ?(z|[+-][\d:]+)?)?)?$/;

/** The length of `90m`, `24h`, `7d`, `2w` or `1y` in milliseconds, or NaN. */
export function spanMs(text: string): number {
  const [, count, unit] = /^-?(\d{1,5}(?:\.\d+)?)([smhdwy])$/.exec(text) ?? [];
  return Math.round(Number(count) * UNITS[unit]);
}

/** The length of time that `--keep` names. */
export function keptMs(keep: string): number {
  // Minutes and seconds are refused. Someone who typed `6m` for six months would lose nearly everything.
  if (/[ms]$/i.test(keep) || !(spanMs(keep) > 0))
    throw new UsageError(`Give the length in hours, days, weeks or years, such as 36h, 90d, 12w or 1y, not "${keep}".`);
  return spanMs(keep);
}

function isoMoment(text: string, zone: Zone): number {
  const [, year, month, day = 1, hour = 0, minute = 0, second = 0, fraction, offset] = ISO.exec(text) ?? [];
  const wall = dateMs(+year, +month, +day) + clockMs(+hour, +minute, +second) + fractionMs(fraction);
  if (Number.isNaN(wall)) return wall;
  return offset ? wall - offsetMs(offset) : zone.instantsOf(wall)[0];
}

/** Rewrites `today`, `yesterday 14:00` and a bare `9:05`, which means today, as an ISO date and time. */
function withDate(text: string, zone: Zone, now: number): string {
  const [found, day = 'today', hour = '0', rest = ''] =
    /^(today|yesterday)?(?:(?:^|\s+(?:at\s+)?)(\d\d?)(:.+))?$/.exec(text) ?? [];
  if (!found) return text;
  return `${isoUtc(zone.wallAt(now) - (day === 'today' ? 0 : DAY)).slice(0, 10)}t${hour.padStart(2, '0')}${rest}`;
}

/** A time as a user types it: ISO, a date, `now`, `today`, `yesterday 14:00`, or a span before now such as `24h`. */
export function parseMoment(typed: string, zone: Zone, now: number): number {
  const text = typed.trim().toLowerCase();
  if (text === 'now') return now;
  const span = spanMs(text);
  const moment = Number.isNaN(span) ? isoMoment(withDate(text, zone, now), zone) : Math.max(0, now - span);
  if (Number.isNaN(moment)) {
    throw new UsageError(
      `"${typed}" is no time. Write it like 2026-11-01, 2026-11-01T08:15:00Z, "yesterday 14:00", 24h or 7d.`,
    );
  }
  return moment;
}
