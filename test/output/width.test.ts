import { readFileSync } from 'node:fs';
import stringWidth from 'string-width';
import { beforeAll, expect, test } from 'vitest';
import { sharedWorkspace, workspace } from '../support/fixtures.js';
import { logLine, T0 } from '../support/logs.js';

const space = sharedWorkspace();
const PATH = `/${'segment/'.repeat(40)}..%C0%AF..%C0%AFetc/passwd`;
const AGENT = `sqlmap/1.8 ${'(compatible; with many words) '.repeat(12)}`;
const widest = (text) => Math.max(...text.split('\n').map((line) => stringWidth(line)));

beforeAll(() => {
  const lines = [0, 1, 2].map((day) =>
    logLine({
      client: '203.0.113.7',
      target: `${PATH}?${day}`,
      agent: AGENT,
      status: 404,
      time: T0 + day * 86_400_000,
    }),
  );
  space.ok(['import', space.write('a.log', lines.join(''))]);
});

test.each([
  'report',
  'top path user-agent',
  'timeline --by user-agent',
  'changes',
  'triage',
  'triage --by target',
  'triage --details',
  'investigate 203.0.113.7',
  'status',
  'rules',
  'schema',
  'formats',
  'watch --count 1',
  `decode ${PATH}`,
])('%s stays within 120 columns in a pipe', (line) => {
  const output = space.ok(line.split(' '));
  expect(output).not.toBe('');
  expect(widest(output), output).toBeLessThanOrEqual(120);
});

test('so does a table in a file, and it loses no text', () => {
  space.ok(['query', 'SELECT target FROM requests LIMIT 1', '--output', 'out.txt']);
  const text = readFileSync(space.path('out.txt'), 'utf8');
  expect(widest(text)).toBeLessThanOrEqual(120);
  expect(text.replaceAll('\n', '')).toContain(PATH);
});

test('in a pipe, a request stays on one line for grep, unless COLUMNS is set', () => {
  const rows = space.ok(['requests']).split('\n');
  expect(rows.filter((row) => /203\.0\.113\.7.*etc\/passwd/.test(row))).toHaveLength(3);
  expect(widest(space.ok(['requests'], { env: { COLUMNS: '100' } }))).toBeLessThanOrEqual(100);
});

test('a table with a URL of many thousand letters is written whole', () => {
  const own = workspace();
  own.write('long.log', logLine({ target: `/${'%C3%B6'.repeat(9000)}` }));
  const { stdout } = own.run(['top', 'path', '--from', 'long.log'], { timeout: 60_000 });
  expect(stdout.match(/ö/g)).toHaveLength(9000);
});

test.each(['top path', 'top path --format markdown', 'requests'])('%s spells out a letter that has no ink', (line) => {
  const own = workspace();
  own.write('blank.log', logLine({ target: '/a%E3%85%A4b' }));
  expect(own.run([...line.split(' '), '--from', 'blank.log']).stdout).toContain('/a%E3%85%A4b');
});
