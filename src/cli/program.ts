import { existsSync } from 'node:fs';
import { errorMessage, LogsieveError, UsageError } from '../errors.js';
import { OutputClosed } from '../output/sink.js';
import { COMMANDS, loadCommand } from './command-table.js';
import { loadConfig } from './config.js';
import { answerAboutProgram, COMPLETING, printCommandHelp } from './help.js';
import { type Command, EXIT } from './invocation/command.js';
import { Invocation } from './invocation/invocation.js';
import { looksLikePath, withEachFrom } from './options/log-arguments.js';
import { OptionValues, type Values } from './options/option-values.js';
import { tell } from './terminal/messages.js';
import { parserOf, usageFailure, withOptions } from './yargs-parser.js';

const isHelpFlag = (word: string): boolean => word === '--help' || word === '-h';

interface Parsed {
  readonly name: string;
  readonly command: Command;
  readonly given: Values;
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
    const parser = withOptions(parserOf(args).help(false).version(false), command)
      .boolean(['help', 'h', 'version', ...(args.some(isHelpFlag) ? ['all'] : [])])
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
  if (given.version) return answerAboutProgram(['--version']);
  if (wantsHelp(parsed)) return printCommandHelp(name, command, given.all === true);
  if (failure !== undefined) throw usageFailure(failure, name, command);
  if (!command.operands && operands.length > 0)
    throw usageFailure(`${name} takes no arguments, but was given "${operands[0]}"`, name, command);
  const configFile = [given.config].flat().at(-1)?.toString();
  const configuredFor = async (other: string): Promise<OptionValues> =>
    new OptionValues({
      options: (await loadCommand(other)).options,
      given: {},
      config: await loadConfig(configFile, other, process.env),
    });
  const config = await loadConfig(configFile, name, process.env);
  const invocation = new Invocation({ options: command.options, given, config }, operands, configuredFor);
  // This throws for an unknown format, before any work is done.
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
