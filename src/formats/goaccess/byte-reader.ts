import { asBytes, type ByteString } from '../../text/bytes.js';
import type { ParseContext } from '../format.js';
import { type ByteField, ByteMatcher } from '../match/byte-matcher.js';
import type { ValueStyle } from '../match/values.js';
import { discard } from '../setters.js';
import { bindFields, type Variable } from '../variables.js';
import { isClient } from './specifiers.js';

/** The specifiers of a whole time with its offset, which the byte matcher can read as one field. */
const USUAL_TIME = /%d:%t %\^(?=\])|%dT%t\+?%\^/;
const USUAL_FORMAT = /^(?:(?:%d\/%b\/%Y|%Y-%m-%d|%F) (?:%T|%H:%M:%S))?$/;

const [TIME] = bindFields([{ variable: 'time_local', name: 'time' }]);
const SKIPPED: Variable = { ...TIME, name: '', slot: '', shape: 'text', set: discard };

/**
 * Returns a fast reader for the lines that have a GoAccess string's fixed text exactly as written. The reader returns
 * false for any other line. `variables` has one entry for each specifier. Returns undefined if the byte matcher cannot
 * handle the string.
 */
export function byteReader(
  format: ByteString,
  variables: readonly (Variable | undefined)[],
  timeFormat: string | undefined,
  style: ValueStyle,
): ((context: ParseContext) => boolean) | undefined {
  const time = USUAL_TIME.exec(format);
  if (!time || !USUAL_FORMAT.test(timeFormat ?? '') || /~|%%|%[xq]/.test(format)) return undefined;
  const [opening, ...literals] = format.replace(USUAL_TIME, '%d').split(/%./).map(asBytes);
  const joined = variables.toSpliced(format.slice(0, time.index).split('%').length - 1, 3, TIME);
  const fields = joined.map((variable = SKIPPED, i): ByteField => {
    // A skipped field runs to the next fixed text. Other values are single words, unless they are in quotes.
    const separator = variable === SKIPPED ? '\n' : ' ';
    return { variable, shape: variable.shape, after: literals[i], separator, timePattern: undefined, greedy: false };
  });
  const matcher = ByteMatcher.of(opening, fields, style);
  if (!matcher) return undefined;
  const isClosed = literals.at(-1) !== '';
  return (context) => {
    const { line, client } = context.fields;
    const end = line.includes('\\') ? -1 : matcher.match(context);
    const isWhole = end === line.length || (end >= 0 && isClosed);
    return isWhole && context.fields.time >= 0 && (!client.present || isClient(client.value ?? ''));
  };
}
