import { UsageError } from '../errors.js';
import { PACKAGE_VERSION } from '../package-files.js';
import { unknownName } from '../text/names.js';
import { COMMAND_GROUPS, COMMANDS, loadCommand } from './command-table.js';
import type { Command } from './invocation/command.js';
import { parserOf, withOptions } from './yargs-parser.js';

/** What the shell's completion script puts before the words typed so far. */
export const COMPLETING = '--get-yargs-completions';

const WIDEST_HELP = 100;

/** yargs cannot group commands, so this one page is laid out here. */
function programHelp(): string {
  const groups = Object.entries(COMMAND_GROUPS).map(([job, commands]) => {
    const lines = Object.entries(commands).map(([name, about]) => `  ${name.padEnd(13)}${about}\n`);
    return `${job}:\n${lines.join('')}`;
  });
  return `logsieve COMMAND [options]
logsieve LOG... [options]

Imports web-server access logs into SQLite, decodes and flags their URLs, and reports on them.

Start with:
  logsieve /var/log/nginx/access.log

Or keep the requests, and ask later:
  logsieve import /var/log/nginx/access.log*
  logsieve report

${groups.join('\n')}
"logsieve COMMAND --help" has options and examples. "logsieve --version" prints the version.`;
}

/** With `showsAll`, the help also lists the options that few people need, such as those for ClickHouse. */
export async function printCommandHelp(name: string, command: Command, showsAll: boolean): Promise<number> {
  const examples = command.examples.map(([line, purpose]) => `  # ${purpose}\n  logsieve ${line}`);
  const hasMore = !showsAll && Object.values(command.options).some(({ hidden }) => hidden);
  const epilogue = [
    command.notes,
    `Examples:\n${examples.join('\n')}`,
    hasMore && `"logsieve ${name} --help --all" also lists the rarer options.`,
  ];
  const parser = withOptions(parserOf([]), command, showsAll)
    .usage(`logsieve ${name} ${command.operands ? `${command.operands} ` : ''}[options]\n\n${COMMANDS[name]}.`)
    .epilogue(epilogue.filter(Boolean).join('\n\n'))
    .alias('help', 'h')
    .wrap(Math.min(WIDEST_HELP, process.stdout.columns || WIDEST_HELP));
  console.log(await parser.getHelp());
  return 0;
}

/** Prints the completion script, or answers its question about the words typed so far. */
async function complete(args: readonly string[]): Promise<number> {
  const parser = parserOf(args).completion('completion', COMMAND_GROUPS.Reference.completion);
  for (const [name, about] of Object.entries(COMMANDS)) {
    const command = args.includes(name) ? await loadCommand(name) : undefined;
    parser.command(name, about, (own) => (command ? withOptions(own, command) : own));
  }
  await parser.parse();
  return 0;
}

/** Answers a command line that names none of our commands: with help, the version, shell completion or an error. */
export async function answerAboutProgram(args: readonly string[]): Promise<number> {
  if (args[0] === COMPLETING) return complete(args);
  const parser = parserOf(args).help(false).version(false).boolean(['help', 'h', 'version', 'all']);
  const given = await parser.strictOptions(false).parse();
  if (given.help || given.h || given.version) {
    console.log(given.version ? PACKAGE_VERSION : programHelp());
    return 0;
  }
  const [name] = given._.map(String);
  if (name === 'completion') return complete([name]);
  if (name !== undefined) throw unknownName('command', name, Object.keys(COMMANDS));
  throw new UsageError(args.length > 0 ? 'Name a command. "logsieve --help" lists them.' : programHelp());
}
