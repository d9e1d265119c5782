import { copyFileSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { BOT_KINDS } from '../../src/agents/bot-kinds.js';
import { FORMATS } from '../../src/formats/catalog/built-in.js';
import { DIMENSIONS } from '../../src/query/dimensions.js';
import { FILTER_NAMES, SWITCH_NAMES } from '../../src/query/filters.js';
import { MEASURE_NAMES } from '../../src/query/measures.js';
import { BUILT_IN_RULES } from '../../src/triage/rule-set.js';
import { BREACH_RULES } from '../../src/triage/rules/outcomes.js';
import { FLAG_NAMES } from '../../src/url/flags.js';
import { importedSamples, workspace } from '../support/fixtures.js';
import { ROOT } from '../support/workspace.js';
import { commandsPage } from './command-tables.js';

/*
 * Blocks marked `sh` are run, `console` are run and compared (`...` stands for lines left out), `js` are run as a
 * program that uses the library, and `json` are loaded as a config file. Blocks that need a server or root are `text`.
 */
const read = (page) => readFileSync(join(ROOT, page), 'utf8');
const pages = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const blocks = pages.flatMap((page) =>
  [...read(page).matchAll(/^```(sh|console|js|json)\n(.*?)^```/gms)].map(([, kind, code]) => ({
    page,
    kind,
    code,
    start: code.split('\n')[0],
  })),
);

const imported = importedSamples();

test.each(blocks)('$page: $start', ({ kind, code }) => {
  const space = workspace();
  cpSync(join(ROOT, 'samples'), space.path('samples'), { recursive: true });
  mkdirSync(space.path('node_modules'));
  symlinkSync(ROOT, space.path('node_modules/logsieve'));
  copyFileSync(imported.db, space.db);
  const shell = (script) => {
    const result = space.shell(script);
    expect(result.status, result.stderr).toBe(0);
    return result.stdout;
  };
  if (kind === 'sh') shell(code);
  if (kind === 'js') shell(`"${process.execPath}" ${space.write('example.mjs', Buffer.from(code))}`);
  if (kind === 'json')
    shell(`logsieve triage --db logsieve.db --config ${space.write('config.json', Buffer.from(code))}`);
  for (const [, command, shown] of kind === 'console' ? code.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm) : []) {
    const output = shell(command);
    for (const part of shown.split(/^\.\.\.\n/m)) expect(output).toContain(part);
  }
});

/** The names in backticks in one column of the tables under a heading. Remarks in brackets and a name's argument are left out. */
function listed(page, heading, column) {
  const sections = read(`docs/${page}.md`).split('\n## ');
  const section = sections.filter((text) => new RegExp(`^(?:${heading})\n`).test(text)).join('\n');
  const cells = [...section.matchAll(/^\|.*/gm)].map(([row]) => row.split('|')[column].replace(/\(.*?\)/g, ''));
  return new Set(cells.flatMap((cell) => [...cell.matchAll(/`([\w-]+)[`:]/g)].map(([, name]) => name)));
}

test.each([
  ['formats', 'Which formats are built in', 2, FORMATS.map(({ name }) => name)],
  ['decoding', 'Flags', 1, FLAG_NAMES],
  ['triage', 'Rules', 1, BUILT_IN_RULES.map(({ id }) => id).filter((id) => !BREACH_RULES.includes(id))],
  ['incidents', 'What counts as evidence', 1, BREACH_RULES],
  ['reference', 'Filters', 1, [...FILTER_NAMES, ...SWITCH_NAMES, 'since', 'until'].map((name) => `--${name}`)],
  ['reference', 'Dimensions', 2, Object.keys(DIMENSIONS)],
  ['reference', 'Measures', 1, MEASURE_NAMES],
])('docs/%s.md, under "%s", lists what the code has and no more', (page, heading, column, names) => {
  expect(listed(page, heading, column)).toEqual(new Set(names));
});

test('docs/reference.md names every kind of bot', () => {
  expect(BOT_KINDS.filter((name) => !read('docs/reference.md').includes(`\`${name}\``))).toEqual([]);
});

test('docs/commands.md is what test/release/command-tables.js writes', async () => {
  expect(read('docs/commands.md')).toBe(await commandsPage());
});

test('every crontab sets PATH', () => {
  const texts = pages.flatMap((page) => [...read(page).matchAll(/^```text\n(.*?)^```/gms)].map(([, text]) => text));
  const crontabs = texts.filter((text) => /^\S+ \S+ \* \* \S+ /m.test(text));
  expect(crontabs.length).toBeGreaterThan(2);
  expect(crontabs.filter((text) => !text.startsWith('PATH='))).toEqual([]);
});

test('the commands offered to users of other tools run', () => {
  const space = workspace();
  copyFileSync(join(ROOT, 'samples/access.log'), space.path('access.log'));
  const offered = [...read('docs/switching.md').matchAll(/\| `(logsieve .*?)(?: \\\| less)?`/g)].map(
    ([, line]) => line,
  );
  const ending = offered.filter((line) => !/serve|watch|--follow/.test(line));
  expect(ending.length).toBeGreaterThan(15);
  const { status, stderr } = space.shell(ending.join('\n'));
  expect(status, stderr).toBe(0);
});

test('every link leads to a page and a heading, and the README leads to every page', () => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const anchors = (page) => [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => anchorOf(heading));
  const broken = [...pages, 'CHANGELOG.md'].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(join(ROOT, target)) && (!anchor || anchors(target).includes(anchor))
        ? []
        : [`${page}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
  expect(pages.slice(1).filter((page) => !read('README.md').includes(`](${page})`))).toEqual([]);
});
