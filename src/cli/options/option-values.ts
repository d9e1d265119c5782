import { UsageError } from '../../errors.js';
import type { FallbackOptions } from '../../parse/fallbacks.js';
import { oneOf } from '../../text/names.js';
import type { Options } from './option.js';

export type Values = Readonly<Record<string, unknown>>;

export interface OptionSources {
  /** The options that the command takes. */
  readonly options: Options;
  /** The values on the command line. They override those of the config file. */
  readonly given: Values;
  readonly config: Values;
}

/** The values of a command's options, from the command line or else the config file. */
export class OptionValues {
  readonly config: Values;
  readonly #options: Options;
  readonly #given: Values;

  constructor({ options, given, config }: OptionSources) {
    this.#options = options;
    this.#given = given;
    this.config = config;
  }

  takes(name: string): boolean {
    return name in this.#options;
  }

  list(name: string): string[] {
    const values = [this.#value(name) ?? []].flat();
    // yargs reads --no-NAME as false, whatever the option's type.
    if (values.includes(false))
      throw new UsageError(
        `There is no option --no-${name}.${`not-${name}` in this.#options ? ` Did you mean --not-${name}?` : ''}`,
      );
    return values.map(String);
  }

  /** The last value, if the option is repeated. */
  text(name: string): string | undefined {
    const value = this.list(name).at(-1);
    const choices = this.#options[name]?.choices;
    return value !== undefined && choices ? oneOf(`--${name}`, value, choices) : value;
  }

  choice<Name extends string>(name: string, choices: readonly Name[]): Name | undefined {
    const value = this.text(name);
    return value === undefined ? undefined : oneOf(`--${name}`, value, choices);
  }

  /** A list whose values may also be joined by commas. */
  names(name: string): string[] {
    return this.list(name).flatMap((value) => value.split(',').map((part) => part.trim()));
  }

  count(name: string): number | undefined {
    const value = this.text(name);
    if (value !== undefined && !/^\d{1,15}$/.test(value))
      throw new UsageError(`--${name} takes a whole number, not "${value}".`);
    return value === undefined ? undefined : Number(value);
  }

  switch(name: string): boolean | undefined {
    const value = [this.#value(name)].flat().at(-1);
    return value === undefined ? undefined : value === true;
  }

  /** Whether a list is turned off, with `--no-NAME`. */
  isNegated(name: string): boolean {
    const values = [this.#value(name)].flat();
    if (values.includes(false) && values.length > 1) throw new UsageError(`Give --${name} or --no-${name}, not both.`);
    return values.includes(false);
  }

  /** Whether the option is on the command line itself. */
  isGiven(name: string): boolean {
    return this.#given[name] !== undefined;
  }

  /** The fallback charsets. One that is given on the command line holds for every site. */
  get fallbacks(): FallbackOptions {
    const fallbacks = this.isGiven('fallback') ? undefined : (this.config.fallbacks as FallbackOptions['fallbacks']);
    return { fallback: this.text('fallback'), fallbacks };
  }

  #value(name: string): unknown {
    return this.takes(name) ? (this.#given[name] ?? this.config[name]) : undefined;
  }
}
