import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMMANDS, loadCommand } from '../../dist/cli/command-table.js';
import { ROOT } from '../support/workspace.js';

// node test/release/command-tables.js writes the tables of docs/commands.md anew.
const PAGE = join(ROOT, 'docs/commands.md');
const START = '## General options\n';

const capital = (text) => text.replace(/^[a-z]/, (letter) => letter.toUpperCase());
const code = (names) => names.map((name) => `\`--${name}\``).join(', ');

function table(options) {
  const rows = options.map(([name, { about, choices }]) => {
    const text = capital(choices ? `${about}: ${choices.join(', ')}` : about);
    return `| ${code([name])} | ${text.replace(/[|*<]/g, '\\$&')} |\n`;
  });
  return rows.length === 0 ? '' : `\n| Option | Says |\n|---|---|\n${rows.join('')}`;
}

/** The page as the commands' own tables would have it. */
export async function commandsPage() {
  const general = (await loadCommand('rules')).options;
  const reading = Object.entries((await loadCommand('top')).options).filter(([, { group }]) => group);
  const inGroup = (start) => reading.filter(([name, { group }]) => group.startsWith(start) && !(name in general));
  const [filters, logs, others] = ['Filters', 'Logs', 'General'].map(inGroup);
  const [head] = readFileSync(PAGE, 'utf8').split(START);
  let page = `${head}${START}${table(Object.entries(general))}\n## Options of the commands that read\n${table([...others, ...logs])}`;
  for (const [name, about] of Object.entries(COMMANDS)) {
    const { operands = '', options } = await loadCommand(name);
    const isIn = (list, option) =>
      list.some(([each, { about }]) => each === option && about === options[option]?.about);
    const shared = [...Object.entries(general), ...others, ...('from' in options ? logs : []), ...filters];
    const own = Object.entries(options).filter(([option, { choices }]) => {
      return !isIn(shared, option) || (option === 'format' && `${choices}` !== `${general.format.choices}`);
    });
    const also = [
      'not-status' in options && 'the filters',
      code(others.map(([option]) => option).filter((option) => isIn(others, option))),
      'from' in options && '`--from` with its options',
    ].filter(Boolean);
    page += `\n## ${`${name} ${operands}`.trim()}\n\n${about}.${also.length > 0 ? ` It takes ${also.join(', ')}.` : ''}\n${table(own)}`;
  }
  return page;
}

if (process.argv[1].endsWith('command-tables.js')) writeFileSync(PAGE, await commandsPage());
