import { UsageError } from './errors.js';
import { oneOf, unknownName } from './text/names.js';

/* Callers may have no type checker. Each argument gets its obvious meaning, or a UsageError that names it. */

/** Returns the value in the form that the operation expects. */
export type Check = (value: unknown, name: string) => unknown;

/** A check for every option. The compiler sees to it that none is missing. */
export type Shape<Options> = { readonly [Name in keyof Options]-?: Check };

function described(value: unknown): string {
  if (typeof value === 'string') return `"${value.slice(0, 60)}"`;
  if (typeof value === 'function') return 'a function';
  return typeof value === 'object' && value !== null ? (Array.isArray(value) ? 'a list' : 'an object') : String(value);
}

export function wrongType(name: string, expected: string, value: unknown): UsageError {
  return new UsageError(`"${name}" must be ${expected}, not ${described(value)}.`);
}

export function isRecord(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === 'object' && value !== null && !(Symbol.iterator in value);
}

export function text(value: unknown, name: string): string {
  if (typeof value !== 'string' && !Number.isFinite(value)) throw wrongType(name, 'text', value);
  return String(value);
}

export function boolean(value: unknown, name: string): boolean {
  if (typeof value !== 'boolean' && value !== 0 && value !== 1) throw wrongType(name, 'true or false', value);
  return Boolean(value);
}

export function count(value: unknown, name: string): number {
  if (typeof value === 'number' && Number.isSafeInteger(value) && value >= 0) return value;
  throw wrongType(name, 'a whole number', value);
}

export const callback: Check = (value, name) => {
  if (typeof value !== 'function') throw wrongType(name, 'a function', value);
  return value;
};

export const abortSignal: Check = (value, name) => {
  if (!isRecord(value) || typeof value.throwIfAborted !== 'function') throw wrongType(name, 'an AbortSignal', value);
  return value;
};

/** An object whose keys are checked where it is used. */
export const record: Check = (value, name) => {
  if (!isRecord(value)) throw wrongType(name, 'an object', value);
  return value;
};

export function choice(choices: readonly string[]): Check {
  return (value, name) => oneOf(name, text(value, name), choices);
}

/** One value alone stands for a list of it. */
export function listOf<Item>(check: (value: unknown, name: string) => Item): (value: unknown, name: string) => Item[] {
  return (value, name) => {
    const isList =
      typeof value === 'object' && value !== null && Symbol.iterator in value && !ArrayBuffer.isView(value);
    return (isList ? [...(value as Iterable<unknown>)] : [value]).map((item) => check(item, name));
  };
}

export const texts = listOf(text);

/** The options that were given, in the order of the shape. Null stands for none, as undefined does. */
export function checked<Options>(shape: Shape<Options>, given: Options | undefined, kind = 'option'): Options {
  const options: unknown = given ?? {};
  if (!isRecord(options)) throw wrongType(`${kind}s`, 'an object', options);
  const unknown = Object.keys(options).find((name) => !Object.hasOwn(shape, name) && options[name] !== undefined);
  if (unknown !== undefined) throw unknownName(kind, unknown, Object.keys(shape));
  const entries = Object.entries<Check>(shape).flatMap(([name, check]) =>
    options[name] === undefined || options[name] === null ? [] : [[name, check(options[name], name)]],
  );
  return Object.fromEntries(entries);
}
