import { UsageError } from '../../errors.js';
import { asBytes, type ByteString, toByteString } from '../../text/bytes.js';
import type { Fields } from '../fields.js';
import type { Mismatch, ParseContext, Parser } from '../format.js';
import { BACKSLASH, JSON_STRING } from '../match/escaping.js';
import { JsonScanner } from '../match/json-scan.js';
import { joinParts, setField, type ValueStyle } from '../match/values.js';
import { withSpaces } from '../setters.js';
import { strptimePattern } from '../time/strftime.js';
import { valueTypeOf } from '../value-types.js';
import { bindFields, missingField, slotOf, type Variable } from '../variables.js';
import type { GoAccessFormat } from './dialect.js';
import { goAccessPlan } from './plan.js';
import { clockEnd, forwardedList, isClient, type Specifier, specifiersOf, valueEnd } from './specifiers.js';

const scanner = new JsonScanner();

/** The values of a JSON object by their keys. An array counts as its first text. */
function jsonValues(text: ByteString): Map<string, ByteString> | undefined {
  const paths = scanner.scan(text)?.paths();
  const valueAt = (i: number): ByteString => {
    const value = text.slice(scanner.starts[i], scanner.ends[i]);
    return value.match(/^\[ *"((?:[^"\\]|\\.){0,10000})"/)?.[1] ?? value;
  };
  return paths && new Map(paths.flatMap((path, i) => (scanner.starts[i] < 0 ? [] : [[path, valueAt(i)] as const])));
}

/** Binds each specifier to its variable. If two specifiers fill one column, the first wins. */
function bind(specifiers: readonly Specifier[]): Map<Specifier, Variable> {
  const taken = new Set<string | undefined>();
  const used = specifiers.filter(({ variable }) => {
    const slot = variable && (slotOf(variable) ?? variable);
    const isFree = slot && !taken.has(slot) && !(slot === 'client' && taken.has('forwarded'));
    taken.add(slot);
    return isFree;
  });
  const variables = bindFields(used.map(({ variable = '' }) => ({ variable, name: variable })));
  if (missingField(variables)) throw new UsageError('The GoAccess format has no request. It needs %r or %U.');
  return new Map(used.map((specifier, i) => [specifier, variables[i]]));
}

interface Timing {
  /** One specifier holds all of the time. Otherwise the date and clock are joined by a space. */
  readonly isWhole: boolean;
  /** If this is undefined, the time must be in one of the usual spellings. */
  readonly timeFormat: string | undefined;
}

function timingOf({ dateFormat, timeFormat, datetimeFormat }: GoAccessFormat, has: (text: string) => boolean): Timing {
  if (has('%x')) return { isWhole: true, timeFormat: datetimeFormat ?? timeFormat ?? dateFormat };
  if (!has('%t') || /^%[sf*]$/.test(dateFormat ?? ''))
    return { isWhole: true, timeFormat: datetimeFormat ?? dateFormat };
  return { isWhole: false, timeFormat: dateFormat && `${dateFormat} ${timeFormat ?? '%T'}` };
}

function undoPlus({ userAgent }: Fields): void {
  const agent = userAgent.value;
  if (agent?.includes('+') && !agent.includes(' ')) userAgent.value = withSpaces(agent);
}

export function goAccessParser(given: GoAccessFormat): Parser {
  const format = toByteString(given.format.replace(/\\(.)/g, (_, next) => (next === 't' ? '\t' : next)));
  // The keys in GoAccess's sample configuration have no quotes.
  const keyed = jsonValues(asBytes(format.replace(/([{,]\s*)(\w+)(?=:)/g, '$1"$2"').replace(/\s*\n\s*/g, ' ')));
  const parts = [...(keyed ?? [['', format]])].map(([key, text]) => ({ key, specifiers: specifiersOf(text) }));
  const variables = bind(parts.flatMap(({ specifiers }) => specifiers));
  const has = (text: string): boolean => [...variables.keys()].some((specifier) => specifier.text === text);
  const { isWhole, timeFormat } = timingOf(given, has);
  const pattern = timeFormat === undefined ? undefined : strptimePattern(timeFormat);
  const spacesIn = (text = ''): number => text.split(' ').length - 1;
  const spaces = { date: spacesIn(isWhole ? timeFormat : given.dateFormat), clock: spacesIn(given.timeFormat) };
  const style: ValueStyle = { escaping: keyed ? JSON_STRING : BACKSLASH, emptyIsAbsent: true };
  const hasStatus = has('%s');
  const inOrder = parts[0].specifiers.map((specifier) => variables.get(specifier));
  const plan = keyed ? undefined : goAccessPlan(format, inOrder, timeFormat);

  const read = (specifiers: readonly Specifier[], text: ByteString, context: ParseContext): Mismatch | undefined => {
    let at = 0;
    for (const specifier of specifiers) {
      const variable = variables.get(specifier);
      const slot = variable?.slot;
      const start = at + specifier.skip;
      if (start > text.length && slot === 'status') return { at, expected: specifier.text };
      if (start > text.length) break;
      let value: ByteString;
      if (specifier.between === undefined) {
        at = valueEnd(specifier, text, start, slot === 'date' || slot === 'clock' ? spaces[slot] : 0);
        value = text.slice(start, slot === (isWhole ? 'date' : 'clock') ? clockEnd(text, at) : at).trim();
      } else [value, at] = forwardedList(specifier, text, start);
      if (!variable) continue;
      const isSet = setField(variable, style, context, value, 0, value.length, value.includes('\\'));
      // Fixed text is never compared, so an impossible value is the only sign that the format does not fit the line.
      const isOther =
        slot === 'client' && !isClient(value) && !['host', 'address', 'absent'].includes(valueTypeOf(value));
      if (!isSet || isOther) return { at: start, expected: `${specifier.text} (${variable.name})` };
    }
    return undefined;
  };

  const parse: Parser = (line, context) => {
    const { fields, clock } = context;
    const values = keyed && jsonValues(line);
    if (keyed && !values) return { at: scanner.stoppedAt, expected: 'a whole JSON object' };
    for (const { key, specifiers } of parts) {
      const text = values ? values.get(key) : line;
      const mismatch = text === undefined ? undefined : read(specifiers, text, context);
      if (mismatch) return values ? { ...mismatch, at: line.indexOf(text ?? '') } : mismatch;
    }
    // `%r` is also written for a target alone.
    if (/^(?:\/|https?:\/\/)\S*$/.test(fields.junk.value ?? ''))
      [fields.target.value, fields.junk.value] = [fields.junk.value, undefined];
    const hasRequest = fields.target.present || fields.junk.present || fields.status > 0;
    if (!hasRequest || (values && hasStatus && Number.isNaN(fields.status)))
      return { at: line.length, expected: 'a request and its status' };
    undoPlus(fields);
    const time = asBytes(`${fields.date.value ?? ''}${isWhole ? '' : ` ${fields.clock.value}`}`);
    fields.time = clock.read(time, 0, time.length, pattern);
    if (!Number.isNaN(fields.time)) return joinParts(context, 0);
    const expected = timeFormat
      ? `a time written as ${timeFormat}`
      : 'a usual time; give --date-format and --time-format';
    return { at: Math.max(0, line.indexOf(fields.date.value ?? '')), expected };
  };
  return Object.assign(parse, { planOf: () => plan });
}
