import yargs, { type Argv } from 'yargs';
import { UsageError } from '../errors.js';
import { nearestName } from '../text/names.js';
import type { Command } from './invocation/command.js';
import type { Options } from './options/option.js';

/** Part of yargs since 17.7, but not of its typings. */
interface UsageConfiguration {
  usageConfiguration(settings: { 'hide-types': boolean }): Argv;
}

const SHORT_NAMES: Readonly<Record<string, string | undefined>> = { quiet: 'q' };

export function parserOf(args: readonly string[]): Argv {
  return (yargs([...args]) as Argv & UsageConfiguration)
    .usageConfiguration({ 'hide-types': true })
    .scriptName('logsieve')
    .locale('en')
    .parserConfiguration({
      'camel-case-expansion': false,
      'dot-notation': false,
      'parse-positional-numbers': false,
      'nargs-eats-options': true,
    })
    .strictOptions()
    .exitProcess(false);
}

/**
 * Declares a command's options. Its operands are not declared, as yargs would drop a lone `-` and turn `404` into a
 * number.
 */
export function withOptions(parser: Argv, { options }: Command, showsHidden = false): Argv {
  for (const [key, { type, about, group = 'Options', hidden, choices }] of Object.entries(options)) {
    parser.option(key, {
      description: choices ? `${about}: ${choices.join(', ')}` : about,
      group: `${group}:`,
      hidden: hidden && !showsHidden,
      alias: SHORT_NAMES[key],
      ...(type === 'switch' ? { type: 'boolean' } : { type: 'string', nargs: 1 }),
    });
  }
  return parser;
}

function optionMeantBy(unknown: string, options: Options): string | undefined {
  const names = Object.keys(options);
  const guessed = names.find((name) => options[name].guesses?.includes(unknown));
  // A single letter is near to every short name.
  return guessed ?? (unknown.length > 1 ? nearestName(unknown, names) : undefined);
}

/** Rewords a message of yargs about the command `name`. */
export function usageFailure(message: string, name: string, command: Command): UsageError {
  const unknown = /^Unknown arguments?: ([^,]+)/.exec(message)?.[1];
  const meant = unknown && optionMeantBy(unknown, command.options);
  const problem = unknown
    ? `Unknown option "${unknown}".${meant ? ` Did you mean --${meant}?` : ''}`
    : `${message.replace(/^Not enough arguments following: (.*)/, '--$1 needs a value')}.`;
  return new UsageError(`${problem} See "logsieve ${name} --help".`);
}
