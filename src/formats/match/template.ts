import type { ByteString } from '../../text/bytes.js';
import type { Mismatch, ParseContext, Parser } from '../format.js';
import type { LinePlan } from '../line-plan.js';
import { BACKSLASH } from './escaping.js';
import {
  cutEnd,
  DOUBLED_QUOTE,
  delimitedEnd,
  fixedEnd,
  hasLiteralAt,
  NOT_FIXED,
  quotedEnd,
  repeatedEnd,
} from './field-ends.js';
import { compileTemplate, type Step, type Template, type TemplateOptions } from './template-steps.js';
import { joinParts, setField, takeWrapperTime, type ValueStyle } from './values.js';

/*
 * A format string is matched in one pass from the left, and never by a regular expression. A field ends at the first
 * place where the text after it, and any number or time after that, both fit. Only an unquoted target or agent tries a
 * few further ends. There is no backtracking, so the time is linear in the line's length for any format and line.
 */

function expectedText(literal: ByteString): string {
  return literal === ' ' ? 'a space' : `'${literal}'`;
}

function mismatchAt(step: Step, line: ByteString, start: number, end: number): Mismatch {
  const name = step.variable.name;
  if (end >= 0) return { at: end, expected: `${expectedText(step.after)} after ${name}` };
  if (step.shape === 'number' || step.shape === 'time') return { at: start, expected: `${name} (a ${step.shape})` };
  // If the separator occurs at all, the more useful message is about the field after it.
  const ending = step.next ? line.indexOf(step.after, start) : -1;
  if (ending < 0 || !step.next) return { at: start, expected: `${name} followed by ${expectedText(step.after)}` };
  const nextStart = ending + step.after.length;
  return mismatchAt(step.next, line, nextStart, fixedEnd(step.next, line, nextStart));
}

export const RUN_TOGETHER = 'two lines run together';

export function templateParser(template: Template, options: TemplateOptions = {}): Parser {
  const first = compileTemplate(template, options);
  const opening = template.literals[0];
  const steps: Step[] = [];
  for (let step: Step | undefined = first; step; step = step.next) steps.push(step);
  // Only quotes can show that a header was sent empty.
  const emptyIsAbsent =
    options.emptyIsAbsent ||
    steps.some(
      ({ variable, enclosed, separator }) =>
        ['referer', 'agent'].includes(variable.slot) && (!enclosed || separator === ','),
    );
  const style: ValueStyle = { escaping: options.escaping ?? BACKSLASH, emptyIsAbsent };
  const isSimple = steps.every(({ timePattern, greedy }) => !timePattern && !greedy);
  const plan: LinePlan | undefined = isSimple ? { opening, fields: steps, emptyIsAbsent, examined: [] } : undefined;
  const set = (
    step: Step,
    context: ParseContext,
    line: ByteString,
    start: number,
    end: number,
    escaped: boolean,
  ): boolean => {
    const isCsv =
      (step.separator === ',' || step.separator === ';') && line[end] === '"' && line.indexOf('"', start) < end;
    if (!isCsv) return setField(step.variable, style, context, line, start, end, escaped);
    const value = line.slice(start, end).replaceAll(DOUBLED_QUOTE, '"');
    return setField(step.variable, style, context, value, 0, value.length, escaped);
  };
  const parse: Parser = (line, context) => {
    const escaped = line.includes(style.escaping.lead);
    if (!hasLiteralAt(line, 0, opening)) return { at: 0, expected: expectedText(opening) };
    let at = opening.length;
    let timeAt = 0;
    for (let step: Step | undefined = first; step && !context.fields.cut; step = step.next) {
      const quoted = quotedEnd(step, line, at);
      let end = quoted >= 0 ? quoted : fixedEnd(step, line, at);
      if (end === NOT_FIXED) {
        const repeated = repeatedEnd(step, line, at, context.fields.target.value);
        end = repeated >= 0 ? repeated : delimitedEnd(step, line, at);
      }
      if (end < 0 || !hasLiteralAt(line, end, step.after)) {
        const isDelimited = step.shape !== 'number' && step.shape !== 'time';
        const stop = cutEnd(step, line, at);
        const endsHere =
          end < 0 ? at === line.length || (isDelimited && !line.slice(at, stop).includes('"')) : end === stop;
        if (!step.mayCut || !endsHere || (at === line.length && step.variable.slot === 'status'))
          return mismatchAt(step, line, at, end);
        context.fields.cut = true;
        end = stop;
      }
      if (step.enclosed && line.indexOf('"', at) < end && /\d\] "[A-Z]+ /.test(line.slice(at, end))) {
        return { at, expected: 'the end of the line', problem: RUN_TOGETHER };
      }
      if (step.shape === 'time') timeAt = at;
      if (
        at < line.length &&
        !set(step, context, line, quoted >= 0 ? at + 1 : at, quoted >= 0 ? end - 1 : end, escaped)
      )
        return mismatchAt(step, line, at, -1);
      at = end + step.after.length;
    }
    if (at < line.length && !options.tail?.(line.slice(at), context)) return { at, expected: 'the end of the line' };
    if (options.withWrapperTime) takeWrapperTime(context);
    return joinParts(context, timeAt);
  };
  return Object.assign(parse, { planOf: () => plan });
}
