import { existsSync, readFileSync } from 'node:fs';
import { fileProblem, UsageError } from '../../errors.js';
import { isAddress } from '../../net/address.js';
import { savedText } from '../../text/saved-text.js';
import { tell } from '../terminal/messages.js';

/** Filters in which a value may well start with `@`, as in `--user-agent @example.com`. */
const FREE_TEXT = /^(?:not-)?(?:search|user-agent|referer|label)$/;

/** Crawlers publish their networks as JSON, under keys that differ from one to the next. */
function networksIn(json: string, path: string): string[] {
  const found: string[] = [];
  try {
    JSON.parse(json, (_, value: unknown) =>
      typeof value === 'string' && isAddress(value.replace(/\/\d+$/, '')) ? found.push(value) : value,
    );
  } catch {
    throw new UsageError(`${path} starts like JSON, but is not valid JSON. Download it again.`);
  }
  return found;
}

function valuesIn(path: string, filter: string): string[] {
  let text: string;
  try {
    text = savedText(readFileSync(path));
  } catch (error) {
    throw new UsageError(`Cannot read the values of --${filter} from ${path}: ${fileProblem(error)}`);
  }
  const lines = text.split(/[\r\n]+/).map((line) => line.trim());
  if (!filter.endsWith('client')) return lines.filter((line) => line !== '' && !line.startsWith('#'));
  if (/^\s*[{[]/.test(text)) return networksIn(text, path);
  return lines.flatMap((line) => line.replace(/#.*/, '').match(/[^\s,;"']+/g) ?? []);
}

/** Replaces each `@FILE` among a filter's values by the values in that file. Only the command line does so. */
export function withFileValues(filter: string, values: readonly string[]): string[] {
  const all = values.flatMap((value) => {
    if (!value.startsWith('@')) return value;
    if (!FREE_TEXT.test(filter) || existsSync(value.slice(1))) return valuesIn(value.slice(1), filter);
    tell(`There is no file ${value.slice(1)}, so --${filter} takes "${value}" as text.`);
    return value;
  });
  // With no values the filter would let every request through.
  if (all.length === 0 && values.length > 0 && !filter.startsWith('not-'))
    throw new UsageError(`${values[0].slice(1)} holds no values for --${filter}. Write one on each line.`);
  return all;
}
