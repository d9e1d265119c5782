import { UsageError } from '../../errors.js';
import type { ByteString } from '../../text/bytes.js';
import type { ParseContext } from '../format.js';
import type { Shape } from '../line-plan.js';
import { timeSetter } from '../setters.js';
import { bindFields, missingField, type Variable } from '../variables.js';
import { BACKSLASH, JSON_STRING, VERBATIM } from './escaping.js';
import type { ValueStyle } from './values.js';

/** Fields with the literal text around them: `literals` has one more entry than `fields`. */
export interface Template {
  readonly literals: readonly ByteString[];
  readonly fields: readonly { readonly name: string; readonly timePattern?: RegExp }[];
}

export interface TemplateOptions extends Partial<ValueStyle> {
  /** Reads what follows the template, and says whether it fits. Without it, nothing may follow. */
  readonly tail?: (tail: ByteString, context: ParseContext) => boolean;
  /** The log records connections, so it need not have a request field. */
  readonly withoutRequest?: boolean;
  /** Lines have no time, and take that of their wrapper. */
  readonly withWrapperTime?: boolean;
}

export interface Step {
  readonly variable: Variable;
  readonly shape: Shape;
  readonly timePattern: RegExp | undefined;
  readonly after: ByteString;
  /** Quotes or brackets enclose the field, so it may hold anything. */
  readonly enclosed: boolean;
  /** A quote after a backslash does not close it. */
  readonly quoteEscapes: boolean;
  /** The delimiter after a field that is not enclosed: a space, a tab, `|`, `,` and so on. */
  readonly separator: string;
  /** The field is a target, query, referer or agent that is not enclosed, and so may hold its own separator. */
  readonly isLoose: boolean;
  /** The field may have quotes that the format does not show, since CSV and logfmt quote only values that need it. */
  readonly mayQuote: boolean;
  /** The field ends at the last place that fits, and not at the first. */
  readonly greedy: boolean;
  /** The line may end in or after this field and still be a request. */
  readonly mayCut: boolean;
  /** The line must end right after `after`. */
  readonly closes: boolean;
  readonly next: Step | undefined;
}

const MOST_FIELDS = 200;

function separatorIn(literal: ByteString): string {
  return /^["\]) ]*([\t|,;\x01^~#`]|[!$&*<>@{}\]]{2,4}$)/.exec(literal)?.[1] ?? ' ';
}

/** Compiles a template to a linked list of steps, one for each field, and returns the first. */
export function compileTemplate(template: Template, options: TemplateOptions): Step {
  if (template.fields.length > MOST_FIELDS) throw new UsageError(`A log format may have up to ${MOST_FIELDS} fields.`);
  const variables = bindFields(
    template.fields.map(({ name }) => ({ variable: name, name: name.replace(/^extra_/, '') })),
  );
  const missing = missingField(variables, options.withWrapperTime);
  if (missing && !options.withoutRequest)
    throw new UsageError(
      `The log format has no ${missing} field. Give the whole string from the server's configuration.`,
    );
  const escaping = options.escaping ?? BACKSLASH;
  const lastOf = (slots: string[]): number => variables.findLastIndex(({ slot }) => slots.includes(slot));
  const neverCut = template.literals[0].startsWith('{') || options.withoutRequest;
  const cutFrom = neverCut ? Infinity : lastOf(['time', 'date', 'target', 'status']);
  const link = (i: number): Step => {
    const { timePattern = variables[i].timePattern } = template.fields[i];
    const after = template.literals[i + 1];
    const next = i + 1 < variables.length ? link(i + 1) : undefined;
    const variable =
      timePattern && variables[i].slot
        ? { ...variables[i], use: undefined, set: timeSetter(timePattern) }
        : variables[i];
    const fixed = ['number', 'time', 'question-mark'].includes(variable.shape);
    if (next && after === '' && !fixed && !next.variable.lead) {
      throw new UsageError(
        `Nothing separates ${variable.name} from ${next.variable.name} in the log format, so lines cannot be split.`,
      );
    }
    const beforeNumber = next?.shape === 'number';
    const enclosed = /^["\]}]/.test(after);
    return {
      variable,
      shape: variable.shape,
      timePattern,
      after,
      enclosed,
      separator: separatorIn(after || template.literals[i]),
      isLoose: !enclosed && after !== '' && ['target', 'query', 'referer', 'agent'].includes(variable.slot),
      mayQuote:
        !enclosed &&
        (template.literals[i].endsWith('=') || separatorIn(after || template.literals[i]) !== ' ') &&
        !template.literals[i].endsWith('"'),
      quoteEscapes: after.startsWith('"') && (escaping === BACKSLASH || escaping === JSON_STRING),
      greedy: escaping === VERBATIM && variable.slot === 'agent' && beforeNumber,
      mayCut: i >= cutFrom,
      closes: !next && !options.tail,
      next,
    };
  };
  return link(0);
}
