import * as v from 'valibot';
import { UsageError } from './errors.js';
import { oneOf, unknownName } from './text/names.js';

/*
 * The schemas of what callers pass to the library. An operation lists its options once, as an object of schemas. Its
 * TypeScript type and its check at run time both come from that object.
 */

/** Takes an `Input` from the caller, and gives the operation an `Output`. Its message says what it expects. */
export type Schema<Input, Output = Input> = v.GenericSchema<Input, Output>;

/** A schema for each option of an operation. Every option may be left out. */
export type Schemas<Options = Record<string, unknown>> = { readonly [Name in keyof Options]-?: v.GenericSchema };

/** The options as a caller may write them. */
export type Given<Each extends Schemas> = { readonly [Name in keyof Each]?: v.InferInput<Each[Name]> };

/** The options as the operation gets them. */
export type Checked<Each extends Schemas> = { readonly [Name in keyof Each]?: v.InferOutput<Each[Name]> };

export function isRecord(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === 'object' && value !== null && !(Symbol.iterator in value);
}

export const text: Schema<string> = v.string('text');
export const boolean: Schema<boolean> = v.boolean('true or false');
export const count: Schema<number> = v.message(v.pipe(v.number(), v.safeInteger(), v.minValue(0)), 'a whole number');
export const abortSignal: Schema<AbortSignal> = v.instance(AbortSignal, 'an AbortSignal');

/** Text that may be written as a number, such as the status `404`. */
export const word: Schema<string | number, string> = v.pipe(v.union([v.string(), v.number()], 'text'), v.toString());

export function callback<Callback extends (...values: never[]) => unknown>(): Schema<Callback> {
  return v.custom((value) => typeof value === 'function', 'a function');
}

/** An object whose keys are checked by the code that uses it. */
export function record<Shape extends object>(): Schema<Shape> {
  return v.custom(isRecord, 'an object');
}

/** A name from one of our tables. `find` throws for an unknown name, and suggests the nearest. */
export function nameIn<Name extends string>(find: (name: string) => Name): Schema<Name> {
  return v.pipe(text as Schema<Name>, v.transform<Name, Name>(find));
}

export function choice<Name extends string>(kind: string, names: readonly Name[]): Schema<Name> {
  return nameIn((name) => oneOf(kind, name, names));
}

/** Lets the caller write a value in a shorter way. `expand` turns that into what `schema` takes. */
export function withShorthand<Input, Output>(
  expand: (value: Input) => unknown,
  schema: Schema<unknown, Output>,
): Schema<Input, Output> {
  return v.pipe(
    v.custom<Input>(() => true),
    v.transform(expand),
    schema,
  );
}

/** One value may stand for a list of it. */
export function listOf<Input, Output>(
  item: Schema<Input, Output>,
): Schema<Input | readonly Input[], readonly Output[]> {
  return withShorthand((value) => [value].flat(), v.array(item));
}

export const texts = listOf(text);

/** An object whose keys may be missing, but not null. An unknown key is refused, and called a `kind` in the message. */
export function objectOf<Each extends Schemas>(schemas: Each, kind: string): Schema<Given<Each>, Checked<Each>> {
  const knownKeys = v.transform((given: object) => {
    for (const key of Object.keys(given))
      if (!Object.hasOwn(schemas, key)) throw unknownName(kind, key, Object.keys(schemas));
    return given;
  });
  const entries = Object.entries(schemas).map(([key, schema]) => [key, v.exactOptional(schema)]);
  return v.pipe(record(), knownKeys, v.object(Object.fromEntries(entries))) as Schema<Given<Each>, Checked<Each>>;
}

const withoutNulls = v.transform((given: object) =>
  Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined && value !== null)),
);

/** An object of options, in which null counts as left out. */
export function optionsOf<Each extends Schemas>(schemas: Each, kind = 'option'): Schema<Given<Each>, Checked<Each>> {
  return v.pipe(record(), withoutNulls, objectOf(schemas, kind) as Schema<object>) as Schema<
    Given<Each>,
    Checked<Each>
  >;
}

/** Checks one argument. The UsageError names the innermost key that is wrong, or else the argument's `name`. */
export function checkedArgument<Output>(schema: Schema<unknown, Output>, value: unknown, name: string): Output {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  const [{ path, message, received }] = result.issues;
  const key = path?.findLast((step) => typeof step.key === 'string')?.key ?? name;
  throw new UsageError(`"${key}" must be ${message}, not ${received}.`);
}

export function checked<Each extends Schemas>(schemas: Each, given: Given<Each> | undefined): Checked<Each> {
  return checkedArgument(optionsOf(schemas), given ?? {}, 'options');
}

/** Those of some options that `schemas` lists. */
export function picked<Each extends Schemas>(schemas: Each, options: Checked<Each>): Checked<Each> {
  return Object.fromEntries(Object.entries(options).filter(([key]) => Object.hasOwn(schemas, key))) as Checked<Each>;
}
