import { existsSync } from 'node:fs';
import yargs, { type Argv } from 'yargs';
import { errorMessage, LogsieveError, UsageError } from '../errors.js';
import { OutputClosed } from '../output/sink.js';
import { PACKAGE_VERSION } from '../package-files.js';
import { nearestName, unknownName } from '../text/names.js';
import { loadConfig, type Settings } from './config.js';
import { COMMANDS, type Command, EXIT, loadCommand } from './invocation/command.js';
import { Invocation, tell } from './invocation/invocation.js';
import { looksLikePath, withEachFrom } from './options/log-arguments.js';

/** Part of yargs since 17.7, but not of its typings. */
interface UsageConfiguration {
  usageConfiguration(settings: { 'hide-types': boolean }): Argv;
}

const SHORT_NAMES: Readonly<Record<string, string | undefined>> = { quiet: 'q' };

/** What the shell's completion script puts before the words typed so far. */
const COMPLETING = '--get-yargs-completions';

/** Operands are not declared to yargs, which would drop a lone `-` and turn `404` into a number. */
function describe(parser: Argv, name: string, command: Command): Argv {
  parser.usage(`logsieve ${name} ${command.operands ? `${command.operands} ` : ''}[options]\n\n${COMMANDS[name]}.`);
  for (const [key, { type, about, group = 'Options', hidden, choices }] of Object.entries(command.options)) {
    const description = choices ? `${about}: ${choices.join(', ')}` : about;
    parser.option(key, {
      description,
      group: `${group}:`,
      hidden,
      alias: SHORT_NAMES[key],
      ...(type === 'switch' ? { type: 'boolean' } : { type: 'string', nargs: 1 }),
    });
  }
  const examples = command.examples.map(([line, purpose]) => `  # ${purpose}\n  logsieve ${line}`);
  return parser.epilogue([command.notes, `Examples:\n${examples.join('\n')}`].filter(Boolean).join('\n\n'));
}

function usageFailure(message: string, name: string | undefined, command: Command | undefined): UsageError {
  const unknown = /^Unknown arguments?: ([^,]+)/.exec(message)?.[1];
  // Any short name is near to a single letter.
  const nearest = unknown && unknown.length > 1 && nearestName(unknown, Object.keys(command?.options ?? {}));
  const problem = unknown
    ? `Unknown option "${unknown}".${nearest ? ` Did you mean --${nearest}?` : ''}`
    : `${message.replace(/^Not enough arguments following: (.*)/, '--$1 needs a value')}.`;
  return new UsageError(`${problem} See "logsieve ${name ? `${name} ` : ''}--help".`);
}

function parserOf(args: readonly string[]): Argv {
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

interface Parsed {
  readonly name: string;
  readonly command: Command;
  readonly given: Settings;
  readonly operands: readonly string[];
  /** What yargs found wrong. */
  readonly failure: string | undefined;
}

/**
 * Reads the arguments as those of the command that they name, if they name one. The help and completion of yargs stay
 * off here: they would take a file or a value called `help` for a request, and laying out help is slow.
 */
async function parseCommand(args: readonly string[]): Promise<Parsed | undefined> {
  for (const name of new Set(args.filter((word) => Object.hasOwn(COMMANDS, word)))) {
    const command = await loadCommand(name);
    let failure: string | undefined;
    const parser = describe(parserOf(args).help(false).version(false), name, command)
      .boolean(['help', 'h', 'version'])
      .fail((message) => {
        failure ??= message;
      });
    const given = await parser.parse();
    const [first, ...operands] = given._.map(String);
    if (first === name) return { name, command, given, operands, failure };
  }
  return undefined;
}

/** `logsieve access.log` is short for the report on that file. */
async function parseAsReport(args: readonly string[]): Promise<Parsed | undefined> {
  const isLog = (word: string): boolean => looksLikePath(word) || (word !== 'completion' && existsSync(word));
  const parsed = args.some(isLog) ? await parseCommand(['report', ...withEachFrom(args)]) : undefined;
  const [first] = parsed?.operands ?? [];
  return parsed && (first === undefined ? parsed.given.from : isLog(first)) ? parsed : undefined;
}

/** Logs that follow `report` are those of `--from`. */
function withLogOperands(parsed: Parsed | undefined): Parsed | undefined {
  if (parsed?.name !== 'report' || !parsed.operands.some((word) => looksLikePath(word) || existsSync(word)))
    return parsed;
  return {
    ...parsed,
    operands: [],
    given: { ...parsed.given, from: [parsed.given.from ?? [], parsed.operands].flat() },
  };
}

/** Help, the version and shell completion; or the error for a command line that names no command. */
async function answerAboutProgram(args: readonly string[]): Promise<number> {
  const parser = parserOf(args)
    .usage(
      'logsieve COMMAND [options]\nlogsieve LOG... [options]\n\nImports web-server access logs into SQLite, decodes and flags their URLs, and reports on them.',
    )
    .epilogue(
      'Start with:\n  logsieve /var/log/nginx/access.log\n\nOr keep the requests, and ask later:\n  logsieve import /var/log/nginx/access.log*\n  logsieve report\n\n"logsieve COMMAND --help" has options and examples.',
    )
    .version(PACKAGE_VERSION)
    .alias('help', 'h')
    .wrap(Math.min(100, process.stdout.columns || 100))
    .fail((message) => {
      throw usageFailure(message, undefined, undefined);
    });
  for (const [name, about] of Object.entries(COMMANDS)) {
    const command = args.includes(name) ? await loadCommand(name) : undefined;
    parser.command(name, about, (own) => (command ? describe(own, name, command) : own));
  }
  const given = await parser.completion('completion', 'Print a completion script for bash or zsh').parse();
  const [name] = given._.map(String);
  if (given.help || given.version || name === 'completion' || args[0] === COMPLETING) return 0;
  throw name === undefined
    ? new UsageError(await parser.getHelp())
    : unknownName('command', name, Object.keys(COMMANDS));
}

/** `logsieve top help` can only be a wish for help. `logsieve import help` names a file. */
function wantsHelp({ command, given, operands }: Parsed): boolean {
  return (
    Boolean(given.help || given.h) || (operands.join() === 'help' && !/PATH|FILE|URL/.test(command.operands ?? ''))
  );
}

async function dispatch(args: readonly string[]): Promise<number | undefined> {
  if (args[0] === COMPLETING) return answerAboutProgram(args);
  const parsed = withLogOperands((await parseCommand(withEachFrom(args))) ?? (await parseAsReport(args)));
  if (!parsed) return answerAboutProgram(args);
  const { name, command, given, operands, failure } = parsed;
  if (wantsHelp(parsed) || given.version) return answerAboutProgram([name, given.version ? '--version' : '--help']);
  if (failure !== undefined) throw usageFailure(failure, name, command);
  if (!command.operands && operands.length > 0)
    throw usageFailure(`${name} takes no arguments, but was given "${operands[0]}"`, name, command);
  const config = await loadConfig([given.config].flat().at(-1)?.toString(), name, process.env);
  const invocation = new Invocation(command.options, given, operands, config);
  invocation.text('format');
  try {
    const code = await command.run(invocation);
    invocation.end(true);
    return invocation.hasFailedInput ? EXIT.failed : code;
  } catch (error) {
    invocation.end(false);
    throw error;
  }
}

/** Runs a command line, and turns any error into a message and an exit code. */
export async function main(args: readonly string[]): Promise<number> {
  try {
    return (await dispatch(args[0] === 'help' ? [...args.slice(1), '--help'] : args)) ?? 0;
  } catch (error) {
    if (error instanceof OutputClosed) return 0;
    if (process.env.LOGSIEVE_DEBUG && error instanceof Error) tell(error.stack ?? '');
    tell(
      error instanceof LogsieveError
        ? error.message
        : `logsieve failed: ${errorMessage(error)}. Set LOGSIEVE_DEBUG=1 to see where.`,
    );
    return error instanceof UsageError ? EXIT.usage : EXIT.failed;
  }
}
