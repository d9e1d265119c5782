import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/workspace.js';

test.each([
  ['test/url/route', 0, 'passed'],
  ['test/url/route test/nowhere/', 1, 'No test file matches the filter "test/nowhere/"'],
  ['test/url/route -t no-such-test', 1, 'No test ran whose name matches'],
])('vitest run %s exits with %i', (line, code, words) => {
  const args = [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run', ...line.split(' ')];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: ROOT, encoding: 'utf8' });
  expect(stdout + stderr).toContain(words);
  expect(status).toBe(code);
});

test('every line of the quick list names some test', () => {
  const files = readdirSync(join(ROOT, 'test'), { recursive: true }).filter((file) => file.endsWith('.test.ts'));
  const filters = readFileSync(join(ROOT, 'test/quick.txt'), 'utf8').trim().split('\n');
  expect(filters.filter((filter) => !files.some((file) => `test/${file}`.startsWith(filter)))).toEqual([]);
});
