import { asBytes, type ByteString, NO_BYTES } from '../../text/bytes.js';
import type { Mismatch, Parser } from '../format.js';
import { slotOf } from '../variables.js';
import { readConfigString } from './config-string.js';
import { BACKSLASH, JSON_STRING, VERBATIM } from './escaping.js';
import { templateParser } from './template.js';
import type { Template, TemplateOptions } from './template-steps.js';

/** Variables that may start a format string. They match nothing, and say how its lines are to be read. */
export const PADDED = '${padded}';
export const WRAPPER_TIME = '${wrapper_time}';

/** Undoes the alignment of columns. Outside quotes, each run of spaces becomes one space, and spaces beside `|` go. */
export function unpadded(line: ByteString): ByteString {
  return line.replace(/"[^"]*"| +(?:\| *)?|\| +/g, (found) =>
    found[0] === '"' ? found : asBytes(found.trim() || ' '),
  );
}

/** Replaces `count` fields from `index` on, and the text between them, with one field. */
function mergeFields({ literals, fields }: Template, index: number, count: number, name: string): Template {
  return { literals: literals.toSpliced(index + 1, count - 1), fields: fields.toSpliced(index, count, { name }) };
}

/** Joins a decoded path and the query right after it into one field, because the path may itself hold a `?`. */
function withPathsJoined(given: Template, escapeMode: string | undefined): Template {
  // In a server's own string, `$uri` is certain to be decoded. A JSON key of that name often is not.
  const fields = given.fields.map((field) => (field.name === 'uri' ? { name: 'document_uri' } : field));
  const template = { literals: given.literals, fields };
  const at = fields.findIndex(({ name }) => name === 'document_uri');
  const follows = (steps: number, ...names: string[]): boolean =>
    at >= 0 && given.literals[at + steps] === NO_BYTES && names.includes(fields[at + steps]?.name);
  if (follows(1, 'query')) return mergeFields(template, at, 2, 'uri_and_query');
  if (!follows(1, 'is_args') || !follows(2, 'args', 'query_string')) return template;
  // nginx writes `-` for an empty `$args`, unless it is told to escape in another way.
  return mergeFields(
    template,
    at,
    3,
    escapeMode === 'json' || escapeMode === 'none' ? 'uri_and_query' : 'uri_is_args_args',
  );
}

const MOST_TIME_CANDIDATES = 8;

/**
 * A format without a known time variable may have the time in the user's own variables, as in `[$my_time]` or
 * `$year-$month-$day $hour:$minute:$second`. Returns a template for each possibility, the likeliest first.
 */
function withOwnTime(template: Template): Template[] {
  const { literals, fields } = template;
  if (fields.some(({ name }) => ['time', 'date', 'clock'].includes(slotOf(name) ?? ''))) return [];
  const isOwn = (i: number): boolean =>
    i < fields.length &&
    !slotOf(fields[i].name) &&
    !/^(?:upstream|http|sent|ssl|cookie|request|extra)_|^ident$/.test(fields[i].name);
  const runs = fields.flatMap(({ name }, index) => {
    const counts = isOwn(index) ? [1] : [];
    for (let i = index + 1; counts.length > 0 && isOwn(i) && /^[-/:.,+ T]?$/.test(literals[i]); i++)
      counts.unshift(i - index + 1);
    const isLikely =
      /time|date|stamp|year|day|(?:^|_)(?:ts|now|iso\d*)(?:_|$)/.test(name) || literals[index].endsWith('[');
    return counts.map((count) => ({ index, count, isLikely }));
  });
  return runs
    .sort((a, b) => Number(b.isLikely) - Number(a.isLikely))
    .slice(0, MOST_TIME_CANDIDATES)
    .map(({ index, count }) => mergeFields(template, index, count, 'time'));
}

function firstThatFits(parsers: readonly Parser[]): Parser {
  return (line, context) => {
    let first: Mismatch | undefined;
    for (const parse of parsers) {
      context.fields.clear(line);
      const mismatch = parse(line, context);
      if (!mismatch) return undefined;
      first ??= mismatch;
    }
    return first;
  };
}

/** A parser for a server's format string, or for one that inference wrote. */
export function stringParser(given: string): Parser {
  const [isPadded, withWrapperTime] = [PADDED, WRAPPER_TIME].map((variable) => given.includes(variable));
  const configured = readConfigString(given.replace(PADDED, '').replace(WRAPPER_TIME, ''));
  const mode = configured.escape;
  const template = withPathsJoined(configured.template, mode);
  const options: TemplateOptions = {
    escaping: mode === 'none' ? VERBATIM : mode === 'json' ? JSON_STRING : BACKSLASH,
    emptyIsAbsent: mode === 'json' || template.literals[0].startsWith('{'),
    withWrapperTime,
  };
  const choices = withWrapperTime ? [] : withOwnTime(template);
  const parse =
    choices.length > 1
      ? firstThatFits(choices.map((choice) => templateParser(choice, options)))
      : templateParser(choices[0] ?? template, options);
  // A format that starts with a field must not match a collector's JSON, whose start that field would swallow.
  const notJson = template.literals[0] === NO_BYTES ? { at: 0, expected: template.fields[0].name } : undefined;
  const read: Parser = (line, context) =>
    notJson && line.startsWith('{"') ? notJson : parse(isPadded ? unpadded(line) : line, context);
  return Object.assign(read, { planOf: isPadded ? undefined : parse.planOf });
}
