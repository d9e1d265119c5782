import { UsageError } from '../errors.js';
import { spanMs } from './moment.js';

/** Reads a duration as a user types it, in milliseconds: `500ms`, `1.5s`, `2m`, or a bare number of milliseconds. */
export function parseDuration(typed: string): number {
  const text = typed.toLowerCase().replace(/\s/g, '');
  const ms = /^\d+(?:\.\d+)?(?:ms)?$/.test(text) ? parseFloat(text) : spanMs(text);
  if (Number.isNaN(ms) || text.startsWith('-'))
    throw new UsageError(`"${typed}" is no duration. Write it like 500ms or 2s.`);
  return ms;
}
