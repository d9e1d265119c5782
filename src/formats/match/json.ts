import { asBytes, type ByteString } from '../../text/bytes.js';
import { nameHintOf } from '../evidence/names.js';
import type { Role } from '../evidence/roles.js';
import type { Mismatch, ParseContext, Parser } from '../format.js';
import type { LinePlan } from '../line-plan.js';
import { bindFields, hasTime, missingField, slotOf, type Variable } from '../variables.js';
import { JSON_STRING } from './escaping.js';
import { planOfObject } from './json-plan.js';
import { JsonScanner, type KeyNode } from './json-scan.js';
import { joinParts, setField, takeWrapperTime, type ValueStyle } from './values.js';

export interface JsonOptions {
  /** The variable that each key holds. Keys have dots for nesting. */
  readonly keys: Readonly<Record<string, string>>;
  /** Keys that every line of this format has. Of those joined by `|`, one is enough. */
  readonly requires?: readonly string[];
  /** Whether keys that are not listed are known by their usual names. */
  readonly usualNames?: boolean;
  /** Whether a line with usual names but no status still counts as a request. */
  readonly withoutStatus?: boolean;
  readonly emptyIsAbsent?: boolean;
  /** A date and a time of day that are logged apart are in UTC. */
  readonly isUtc?: boolean;
}

const scanner = new JsonScanner();

/** Many logs omit these headers when they were not sent, so a sample may lack them. Their names alone are trusted. */
const HEADER_VARIABLES: Readonly<Partial<Record<Role, string>>> = {
  referer: 'referer',
  agent: 'user_agent',
  forwarded: 'forwarded_for',
};

/** The variable that a key is taken for when no mapping lists it. */
export function usualVariable(key: string): string {
  const name = key.replace(/(?<=[a-z])(?=[A-Z])|-/g, '_').toLowerCase();
  if (slotOf(name)) return name;
  const hint = /refer|agent$|forwarded|^ua$/.test(name) ? nameHintOf(key) : undefined;
  return (hint && HEADER_VARIABLES[hint.role]) ?? '';
}

function bindKeys(paths: readonly string[], options: JsonOptions): Variable[] | Mismatch {
  const { keys, requires = [], usualNames, withoutStatus } = options;
  const absent = requires.find((choices) => !choices.split('|').some((key) => paths.includes(key)));
  if (absent) return { at: 0, expected: `the key "${absent.split('|')[0]}"` };
  const splitsTime = paths.includes('date') && paths.includes('time');
  const mappedSlots = new Set(Object.values(keys).map(slotOf));
  const variableOf = (name: string): string => {
    if (Object.hasOwn(keys, name)) return keys[name];
    if (!usualNames || mappedSlots.has(slotOf(usualVariable(name)))) return '';
    return splitsTime && name === 'time' ? 'time_of_day' : usualVariable(name);
  };
  const variables = bindFields(paths.map((name) => ({ name, variable: variableOf(name) })));
  const missing = missingField(variables, true);
  if (missing) return { at: 1, expected: `a key for the ${missing}` };
  // An application's own messages may have a time and a path too.
  const isMessage = mappedSlots.has('status') && paths.some((key) => /^(?:msg|message|level)$/.test(key));
  const needsStatus = usualNames && (!withoutStatus || isMessage);
  return needsStatus && !variables.some(({ slot }) => slot === 'status')
    ? { at: 1, expected: 'a key for the status' }
    : variables;
}

/** A header that was sent more than once is logged as an array; HTTP joins such values with commas. */
function joinRepeated(array: ByteString): ByteString {
  return array.slice(2, -2).replace(/\\.|", ?"/g, (found) => (found.startsWith('"') ? asBytes(', ') : found));
}

/** In JSON logs, `request` is often the bare target, with the method under a key of its own. */
function adoptBareTarget({ fields }: ParseContext): void {
  if (!fields.junk.present || !fields.method.present || !fields.junk.value?.startsWith('/')) return;
  fields.target.value = fields.junk.value;
  fields.junk.value = undefined;
}

/** A parser for one JSON object a line. */
export function jsonParser(options: JsonOptions): Parser {
  const style: ValueStyle = { escaping: JSON_STRING, emptyIsAbsent: options.emptyIsAbsent };
  const bindings = new WeakMap<KeyNode, Variable[] | Mismatch>();
  const finish = (context: ParseContext, hasOwnTime: boolean): Mismatch | undefined => {
    adoptBareTarget(context);
    if (hasOwnTime) return joinParts(context, 1, options.isUtc ? 'Z' : '');
    takeWrapperTime(context);
    return context.wrapperTime ? joinParts(context, 1) : { at: 1, expected: 'a key for the time' };
  };
  /** Scans a line, and returns the variable of each value. */
  const variablesOf = (line: ByteString): Variable[] | Mismatch => {
    const node = scanner.scan(line);
    if (!node) return { at: scanner.stoppedAt, expected: 'a whole JSON object' };
    const variables = bindings.get(node) ?? bindKeys(node.paths(), options);
    bindings.set(node, variables);
    return variables;
  };
  const planOf = (line: ByteString): LinePlan | undefined => {
    const variables = variablesOf(line);
    return Array.isArray(variables) ? planOfObject(line, scanner, variables, style) : undefined;
  };
  const parse: Parser = (line, context) => {
    const escaped = line.includes('\\');
    const variables = variablesOf(line);
    if (!Array.isArray(variables)) return variables;
    for (let i = 0; i < variables.length; i++) {
      const start = scanner.starts[i];
      const end = scanner.ends[i];
      if (start < 0) continue;
      const joined =
        line.charCodeAt(start) === 0x5b && line[start + 1] === '"' && line[start - 1] !== '"'
          ? joinRepeated(line.slice(start, end))
          : undefined;
      const stored =
        joined === undefined
          ? setField(variables[i], style, context, line, start, end, escaped)
          : setField(variables[i], style, context, joined, 0, joined.length, escaped);
      // A size that is not a number is left out, and the request is kept.
      if (!stored && variables[i].slot !== 'bytes')
        return { at: start, expected: `${variables[i].name} (a ${variables[i].shape})` };
    }
    return finish(context, hasTime(variables));
  };
  return Object.assign(parse, { planOf });
}
