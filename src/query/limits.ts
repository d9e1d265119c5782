import { UsageError } from '../errors.js';
import { parseDuration } from '../time/duration.js';
import { MEASURES, type MeasureName, type Unit } from './measures.js';

const SIZES: Readonly<Record<string, number>> = { '': 0, k: 1, m: 2, g: 3, t: 4 };

/** For each unit: an example, and a parser that gives NaN for text that it does not accept. */
const READERS: Readonly<Record<Exclude<Unit, 'time'>, readonly [example: string, read: (text: string) => number]>> = {
  count: ['100', (text) => (/^\d+$/.test(text) ? Number(text) : Number.NaN)],
  ms: ['800ms or 2s', parseDuration],
  ratio: [
    '5% or 0.05',
    (text) => {
      const [, digits, percent] = /^(\d*\.?\d+)(%?)$/.exec(text) ?? [];
      const fraction = Number(percent ? `${digits}e-2` : digits);
      // A bare 1 is refused, because it could mean 1% or 100%.
      return fraction < 1 || (fraction === 1 && percent) ? fraction : Number.NaN;
    },
  ],
  bytes: [
    '500MB or 2GiB',
    (text) => {
      const [, digits, size = '', binary] = /^(\d*\.?\d+) ?(?:([kmgt])(i)?)?b?$/.exec(text.toLowerCase()) ?? [];
      return Number(digits) * (binary ? 1024 : 1000) ** SIZES[size];
    },
  ],
};

/** Parses a limit as a user types it, and returns it in the measure's own unit. */
export function parseLimit(measure: MeasureName, typed: string): number {
  const { unit } = MEASURES[measure];
  if (unit === 'time') throw new UsageError(`${measure} is a time, and cannot have a limit. Use --max-age.`);
  if (measure === 'share')
    throw new UsageError('share is always 100% here. Use error_rate or server_error_rate, or count requests.');
  const [example, read] = READERS[unit];
  const limit = read(typed.trim());
  if (Number.isNaN(limit)) throw new UsageError(`"${typed}" is no limit for ${measure}. Write it like ${example}.`);
  return limit;
}
