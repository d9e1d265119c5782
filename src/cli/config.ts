import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as v from 'valibot';
import { errorMessage, fileProblem, UsageError } from '../errors.js';
import { boolean, isRecord, listOf, record, word } from '../options.js';
import { nearestName } from '../text/names.js';
import { savedText } from '../text/saved-text.js';
import { COMMANDS, loadCommand } from './command-table.js';
import { LOG_OPTIONS } from './options/log-options.js';
import type { Option, Options } from './options/option.js';
import type { Values } from './options/option-values.js';

/** Keys that have no option: what is secret, or too long for a command line. */
const ONLY_IN_FILE: Readonly<Record<string, Option['type'] | 'objects' | 'object'>> = {
  paths: 'list',
  rules: 'objects',
  suppress: 'objects',
  routes: 'list',
  checks: 'object',
  fallbacks: 'objects',
  'clickhouse-user': 'text',
  'clickhouse-password': 'text',
};

const TYPES: Readonly<Record<Option['type'] | 'objects' | 'object', readonly [expected: string, v.GenericSchema]>> = {
  text: ['text', word],
  count: ['a whole number', word],
  list: ['text or a list of texts', listOf(word)],
  switch: ['true or false', boolean],
  object: ['an object', record()],
  objects: ['a list of objects', v.array(record())],
};

function check(file: string, settings: Values, optionSets: readonly Options[], where: string): void {
  for (const [key, value] of Object.entries(settings)) {
    const types = Object.hasOwn(ONLY_IN_FILE, key)
      ? [ONLY_IN_FILE[key]]
      : optionSets.flatMap((options) => (Object.hasOwn(options, key) ? options[key].type : []));
    if (types.length === 0) {
      const nearest = nearestName(key, [
        ...Object.keys(ONLY_IN_FILE),
        ...optionSets.flatMap(Object.keys),
        ...Object.keys(COMMANDS),
      ]);
      throw new UsageError(
        `${file}: unknown key "${key}"${where}. ${nearest ? `Did you mean "${nearest}"?` : 'Keys are option names without the dashes.'}`,
      );
    }
    if (!types.some((type) => v.is(TYPES[type][1], value)))
      throw new UsageError(`${file}: "${key}"${where} must be ${TYPES[types[0]][0]}.`);
  }
}

function read(file: string): Values {
  let text: string;
  try {
    text = savedText(readFileSync(file));
  } catch (error) {
    throw new UsageError(`Cannot read the config file ${file}: ${fileProblem(error)}`);
  }
  try {
    const settings: unknown = JSON.parse(text);
    if (isRecord(settings)) return settings;
  } catch (error) {
    // The parser's own message quotes the file, which may hold a password.
    const position = /position (\d+)/.exec(errorMessage(error))?.[1];
    const place = position ? ` at line ${text.slice(0, Number(position)).split('\n').length}` : '';
    throw new UsageError(`${file} is not valid JSON${place}. Look for a missing quote, a comment or a trailing comma.`);
  }
  throw new UsageError(`${file} must hold one JSON object, such as {"db": "/var/lib/logsieve/logs.db"}.`);
}

/** The settings for one command: those at the top of the file, overridden by those under the command's name. */
export async function loadConfig(named: string | undefined, command: string, env: NodeJS.ProcessEnv): Promise<Values> {
  const usual = join(env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'logsieve', 'config.json');
  const file = named ?? (env.LOGSIEVE_CONFIG || (existsSync(usual) ? usual : undefined));
  if (file === undefined) return {};
  const entries = Object.entries(read(file));
  const sections = new Map(
    entries.flatMap(([key, value]) => (Object.hasOwn(COMMANDS, key) && isRecord(value) ? [[key, value] as const] : [])),
  );
  const shared = Object.fromEntries(entries.filter(([key]) => !sections.has(key)));
  const { options } = await loadCommand(command);
  const isOwn = Object.keys(shared).every((key) => key in options || key in ONLY_IN_FILE);
  // Loading every command is slow, so that is done only for a key that this command does not know.
  const commands = isOwn ? [] : await Promise.all(Object.keys(COMMANDS).map(loadCommand));
  check(file, shared, [options, ...commands.map((each) => each.options)], '');
  for (const [name, section] of sections) check(file, section, [(await loadCommand(name)).options], ` under "${name}"`);
  // Logs are read the same way whether they are imported or named with --from.
  const reading = Object.entries(sections.get('import') ?? {}).filter(
    ([key]) => 'from' in options && key in LOG_OPTIONS,
  );
  const inherited = Object.entries(shared).filter(([key]) => !options[key]?.ownSection);
  return { ...Object.fromEntries([...inherited, ...reading]), ...sections.get(command) };
}
