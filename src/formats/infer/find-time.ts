import type { ValueType } from '../value-types.js';
import type { Column } from './column.js';
import type { Roles } from './roles.js';

const HAS_OFFSET = /\d ?(?:[+-]\d\d:?\d\d|Z|UTC|GMT)/;

/** Returns `dmy` or `mdy` if the dates show which number is the day. */
function dayOrder({ values }: Column): string | undefined {
  const dates = values.map((value) => value.split(/\D/, 2).map(Number));
  const [first, second] = [0, 1].map((part) => dates.some((date) => date[part] > 12));
  if (first !== second) return first ? 'dmy' : 'mdy';
  // Across midnight, the number that goes up by one is the day.
  const midnight = values.findIndex(
    (value, i) => /[ :T]00:\d\d:\d\d/.test(value) && /[ :T]23:\d\d:\d\d/.test(values[i - 1] ?? ''),
  );
  const steps = midnight < 0 ? '' : [0, 1].map((part) => dates[midnight][part] - dates[midnight - 1][part]).join();
  return steps === '1,0' ? 'dmy' : steps === '0,1' ? 'mdy' : undefined;
}

function variableOf(column: Column): string {
  if (column.is('epoch')) return 'msec';
  if (column.share(/^\d\d\/\w{3}\/\d{4}:/) === 1) return 'time_local';
  if (/utc|gmt/i.test(column.name ?? '') && column.share(/^\d{4}-.*:[\d.]+$/) === 1) return 'time_utc';
  return column.share(/^[\d-]{10}T/) === 1 ? 'time_iso8601' : 'time';
}

/** The suffix of a time or date variable whose order of day and month is still unknown. */
export const UNORDERED = '_unordered';

/** Finds the time. `knownOrder` is the order of day and month that earlier lines showed, if they did. */
export function findTime(roles: Roles, knownOrder: string | undefined): void {
  const candidates = (...valueTypes: ValueType[]): Column[] =>
    [
      ...roles.named('time', ...valueTypes),
      ...roles.named('duration', ...valueTypes),
      ...roles.withType(...valueTypes),
    ].filter(({ values, rows }) => values.length >= 0.9 * rows.length);
  const ordered = (column: Column, variable: string): string => {
    const order = dayOrder(column) ?? knownOrder;
    return order ? `${variable}_${order}` : variable + UNORDERED;
  };
  // An epoch number is taken as the time only if its name says so, or if there is no other time.
  const times = [...roles.named('time', 'time', 'epoch'), ...candidates('time'), ...candidates('epoch')];
  const exact = times.find((column) => (column.is('epoch') ? column.hint : column.share(HAS_OFFSET) > 0.9));
  const compact = candidates('whole number').find((column) => column.share(/^20\d\d[01]\d[0-3]\d$/) === 1);
  const [date = compact] = candidates('date', 'unordered date');
  const afterDate = roles.beside(date, 1);
  const [clock = afterDate?.share(/^[0-2]\d[0-5]\d[0-6]\d$/) === 1 && date === compact ? afterDate : undefined] =
    candidates('clock');
  const [unordered] = candidates('unordered time');
  const whole = exact ?? (times[0]?.is('epoch') && ((date && clock) || unordered) ? undefined : times[0]);
  if (whole) {
    roles.assign(whole, 'time', variableOf(whole));
  } else if (unordered) {
    roles.assign(unordered, 'time', ordered(unordered, 'time'));
  } else if (date && clock) {
    roles.assign(date, 'time', date.is('unordered date') ? ordered(date, 'date') : 'date');
    roles.assign(clock, 'time', 'time_of_day');
  }
}
