import type { ByteString } from '../../text/bytes.js';
import type { ParseContext } from '../format.js';
import { hasTime, type Variable } from '../variables.js';
import { type ByteField, ByteMatcher } from './byte-matcher.js';
import type { JsonScanner } from './json-scan.js';
import type { ValueStyle } from './values.js';

/*
 * Most JSON logs are written from a template, so all lines have the same text between their values. That text is
 * learned from one line, and the byte matcher then reads the following lines.
 */

/** A template is dropped once it has missed this many more lines than it has read. */
const MOST_NET_MISSES = 32;
/** After a template is dropped, this many lines pass before another is learned. */
const REST_LINES = 1000;

function templateOf(
  line: ByteString,
  { starts, ends }: JsonScanner,
  variables: readonly Variable[],
  style: ValueStyle,
): ByteMatcher | undefined {
  // A `null` stays part of the text between values.
  const values = variables.flatMap((variable, i) =>
    starts[i] < 0 ? [] : { variable, start: starts[i], end: ends[i] },
  );
  const fields: ByteField[] = [];
  for (const [i, { variable, start, end }] of values.entries()) {
    const isString = line[start - 1] === '"';
    if (!isString && !/^\d[\d.]*$/.test(line.slice(start, end))) return undefined;
    const after = line.slice(end, values[i + 1]?.start);
    const shape = !isString ? 'number' : variable.slot === '' ? 'text' : variable.shape;
    fields.push({ variable, shape, after, timePattern: undefined, greedy: false, separator: ' ' });
  }
  return values.length > 0 ? ByteMatcher.of(line.slice(0, values[0].start), fields, style) : undefined;
}

export class LearnedTemplate {
  /** Whether its lines have a time of their own. */
  hasTime = true;
  #matcher: ByteMatcher | undefined;
  #credit = 0;
  #rest = 0;

  /** Tries the template on the line, which must hold no escape. On failure, the fields are left empty. */
  read(context: ParseContext): boolean {
    if (!this.#matcher) return false;
    const { fields } = context;
    if (this.#matcher.match(context) === fields.line.length) {
      this.#credit = Math.min(MOST_NET_MISSES, this.#credit + 1);
      return true;
    }
    fields.clear(fields.line);
    if (--this.#credit === 0) this.#matcher = undefined;
    return false;
  }

  /** Learns a template from the line that the scanner has just read, if there is none and the pause is over. */
  learn(line: ByteString, scanner: JsonScanner, variables: readonly Variable[], style: ValueStyle): void {
    if (this.#matcher || this.#rest-- > 0) return;
    this.#matcher = templateOf(line, scanner, variables, style);
    this.hasTime = hasTime(variables);
    this.#credit = MOST_NET_MISSES;
    this.#rest = REST_LINES;
  }
}
