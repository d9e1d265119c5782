import { UsageError } from '../../errors.js';
import { toByteString } from '../../text/bytes.js';
import { memoize } from '../../text/memoize.js';
import { oneOf, unknownName } from '../../text/names.js';
import type { Fields } from '../fields.js';
import { type ChosenFormat, checkedBy, INFERRED, type Mismatch, type Parser } from '../format.js';
import { goAccessFormatIn } from '../goaccess/dialect.js';
import { goAccessParser } from '../goaccess/parser.js';
import { stringParser } from '../match/format-string.js';
import { jsonParser } from '../match/json.js';
import { isStartOfRequest } from '../not-requests.js';
import { haproxyParser } from '../servers/haproxy.js';
import { givenFieldsParser, w3cParser } from '../servers/w3c.js';
import { VARIABLE_NAMES } from '../variables.js';
import { FORMATS } from './built-in.js';

const LONGEST_FORMAT = 16_384;

/** Joins the formats of a log that has several kinds of line. */
export const OR = ' ${or} ';

const END_LINE = / \$\{end_line(?::([^}]+))?\}$/;

/** A format whose requests have their status in a later line. `tag` names a field that both lines have, or is `''`. */
export function withEndLine(format: string, tag: string): string {
  return `${format} \${end_line${tag && `:${tag}`}}`;
}

/** Parses a mapping such as `time=ts,client=request.ip`, which follows `json:` or `csv:` in --log-format. */
function mappingParser(mapping: string): Parser {
  const pairs = mapping.split(',').map((pair) => {
    const [, field, key] = /^\s*(\w+)\s*=(.+)$/.exec(pair) ?? [];
    if (!field)
      throw new UsageError(`"${pair}" is no field mapping. Write it like json:time=ts,client=request.ip,target=url.`);
    return [toByteString(key.trim()), field === 'extra' ? '' : oneOf('field', field, VARIABLE_NAMES)];
  });
  return jsonParser({ keys: Object.fromEntries(pairs), usualNames: true, withoutStatus: true, emptyIsAbsent: true });
}

function builtIn(name: string): ChosenFormat {
  const wanted = name
    .toLowerCase()
    .replaceAll('_', '-')
    .replace(/^apache-(?=vhost)/, '');
  const format = FORMATS.find((known) => known.name === wanted || known.aliases?.includes(wanted));
  if (!format)
    throw unknownName(
      'log format',
      name,
      FORMATS.map((known) => known.name),
    );
  return {
    name: format.name,
    parse: wanted === 'iis' || wanted === 'cloudfront' ? w3cParser(wanted, true) : format.parse,
  };
}

/**
 * The formats that a `--log-format` value allows: a name, a server's or GoAccess's format string, or a JSON field
 * mapping.
 */
export function chooseFormats(given: string | undefined): readonly ChosenFormat[] {
  const text = given?.trim() ?? 'auto';
  if (text === 'auto') return FORMATS;
  if (text.length > LONGEST_FORMAT)
    throw new UsageError(`A log format may be up to ${LONGEST_FORMAT} characters long.`);
  if (text.includes(OR)) return text.split(OR).flatMap(chooseFormats);
  const [endLine, endTag = ''] = END_LINE.exec(text) ?? [];
  if (endLine) return [{ ...inferredFormat(text.slice(0, -endLine.length)), name: 'custom', endTag }];
  // GoAccess has used the name AWSELB for both kinds of load balancer.
  if (/^awselb$/i.test(text)) return ['elb', 'alb'].map(builtIn);
  if (/^w3c$/i.test(text)) return FORMATS.filter(({ name }) => ['iis', 'cloudfront', 'w3c'].includes(name));
  if (/^(?:json|csv):/.test(text)) return [{ name: 'custom', parse: mappingParser(text.replace(/^\w+:/, '')) }];
  if (text.startsWith('haproxy:')) return [{ name: 'haproxy', parse: haproxyParser(text.slice(8).split(',')) }];
  if (/^#fields:/i.test(text)) return [{ name: 'custom', parse: givenFieldsParser(toByteString(text)) }];
  const goAccess = goAccessFormatIn(text);
  if (goAccess) return [{ name: 'custom', parse: goAccessParser(goAccess) }];
  return [/^[\w-]*$/.test(text) ? builtIn(text) : { name: 'custom', parse: stringParser(text) }];
}

/** Whether a format string has a status. */
export function namesStatus(format: string): boolean {
  return /[$:,]\{?status\b/.test(format);
}

const NO_REQUEST: Mismatch = { at: 0, expected: 'a whole request' };

/** A draft's string fits many a sentence. So a line without a status must show in other ways that it is a request. */
function inferredFormat(format: string): ChosenFormat {
  const [chosen] = chooseFormats(format);
  const isRequest = namesStatus(format)
    ? ({ status, cut, line }: Fields): boolean => !Number.isNaN(status) || !(cut || isStartOfRequest(line))
    : ({ method, target }: Fields): boolean =>
        /^[A-Za-z]*$/.test(method.value ?? '') && /^[^ ]*\/|^\*$/.test(target.value ?? '');
  const parse = checkedBy(chosen.parse, ({ fields }) => (isRequest(fields) ? undefined : NO_REQUEST));
  return { ...chosen, name: INFERRED, parse };
}

/** A contest compiles some dozens of drafts, and a log pins a few of them. */
const MOST_COMPILED = 200;

/** Compiles the format of a layout. */
export const pinnedFormat: (format: string) => ChosenFormat = memoize(
  MOST_COMPILED,
  (format: string) => FORMATS.find(({ name }) => name === format) ?? inferredFormat(format),
);
