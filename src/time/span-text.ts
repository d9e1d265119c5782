import { counted } from '../text/numbers.js';
import { DAY, HOUR, MINUTE, SECOND } from './calendar.js';

const UNITS = [
  ['day', DAY, 10 * DAY],
  ['hour', HOUR, 2 * HOUR],
  ['minute', MINUTE, 2 * MINUTE],
  ['second', SECOND, 0],
] as const;

/** `25 hours`, `31 days`. The unit is small enough that a difference of one hour shows. */
export function humanSpan(ms: number): string {
  const [name, length] = UNITS.find(([, , least]) => ms >= least) ?? UNITS[3];
  return counted(Number((ms / length).toFixed(name === 'day' ? 2 : 1)), name);
}
