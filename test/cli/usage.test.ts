import { beforeAll, expect, test } from 'vitest';
import { COMMANDS, loadCommand } from '../../dist/cli/command-table.js';
import { sharedWorkspace } from '../support/fixtures.js';
import { numbered } from '../support/logs.js';

const space = sharedWorkspace();

beforeAll(() => {
  space.ok(['import', space.write('a.log', numbered(0, 3))]);
});

test.each([
  ['tpo', 2, 'Did you mean "top"?'],
  ['top pth', 2, 'Did you mean "path"?'],
  ['top path --stauts 404', 2, 'Did you mean --status?'],
  ['top path --limit abc', 2, 'whole number'],
  ['top path --since 2026-02-30', 2, 'is no time'],
  ['top path --client 300.1.1.1', 2, 'no address'],
  ['top path --flag overlnog', 2, 'Did you mean "overlong"?'],
  ['timeline --timezone Mars/Base', 2, 'Unknown time zone'],
  ['import', 2, 'Name the logs'],
  ['top path --status 500', 0, 'holds requests from 2026-03-01T10:00:00Z to 2026-03-01T10:00:02Z'],
  ['report --output logsieve.db', 2, 'the database itself'],
  ['report --db a.log', 1, 'not a logsieve database'],
])('logsieve %s', (line, status, message) => {
  const result = space.run(line.split(' '));
  expect(result).toMatchObject({ status, stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toContain('    at ');
});

test('every command has examples, help shows them, and completion knows the options', async () => {
  for (const name of Object.keys(COMMANDS))
    expect((await loadCommand(name)).examples[0][0]).toMatch(new RegExp(`^${name}\\b`));
  expect(space.ok(['top', '--help'])).toContain('logsieve top param:q');
  expect(space.ok(['completion'])).toContain('--get-yargs-completions');
  expect(space.ok(['completion', 'bash'])).toContain('--get-yargs-completions');
  expect(space.ok(['--get-yargs-completions', 'logsieve', 'triage', '--'])).toContain('--fail-on');
});

test('a config file holds any option, gives way to the command line, and refuses unknown keys', () => {
  const config = (settings) => ({ env: { LOGSIEVE_CONFIG: space.write('c.json', JSON.stringify(settings)) } });
  const settings = { db: 'other.db', paths: ['a.log'], quiet: true, top: { limit: 1 } };
  expect(space.ok(['import'], config(settings))).toBe('');
  expect([[], ['--limit', '2']].map((args) => space.json(['top', 'path', ...args], config(settings)).length)).toEqual([
    1, 2,
  ]);
  expect(space.run(['report'], config({ qiuet: true }))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Did you mean "quiet"?'),
  });
});

test('decode explains a URL, from an argument or from bytes on standard input', () => {
  const text = space.ok(['decode', '--chars', 'https://example.com:8443/%C3%B6/..%C0%AFx?a=%F0%9D%92%9C']);
  for (const part of [
    /port +8443/,
    /C0 AF is an overlong form of \//,
    /HIGH path-traversal/,
    /U\+00F6 +C3 B6/,
    /F0 9D 92 9C +D835 DC9C +0001D49C/,
  ])
    expect(text).toMatch(part);
  expect(space.json(['decode'], { input: Buffer.from('/k\xf6ln\r\n', 'latin1') })).toMatchObject([
    { path: '/köln', components: [{ charset: 'windows-1252' }] },
  ]);
});

test.each([
  ['--help', false],
  ['decode /a', false],
  ['status', true],
])('SQLite is loaded only by a command that needs it: %s', (line, isLoaded) => {
  const trace = space.write('trace.cjs', "process.on('exit', () => console.error(Object.keys(require.cache).join()));");
  const { stderr } = space.run(line.split(' '), { env: { NODE_OPTIONS: `--require ${trace}` } });
  expect(stderr.includes('better-sqlite3')).toBe(isLoaded);
});
