import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { distinctNames, nearestName } from '../../src/text/names.js';
import { groupDigits, humanBytes, humanDuration, humanShare } from '../../src/text/numbers.js';
import { shellCommand } from '../../src/text/shell.js';

test('digits are grouped as Intl groups them in English', () => {
  const numbers = fc.oneof(fc.maxSafeInteger(), fc.bigInt());
  fc.assert(
    fc.property(numbers, (number) => groupDigits(number) === number.toLocaleString('en-US')),
    { seed: 1 },
  );
  expect(groupDigits(1234.5678)).toBe('1,234.5678');
});

test.each([
  [humanBytes(1023), '1023 B'],
  [humanBytes(1536), '1.5 KiB'],
  [humanBytes(-(2 ** 30)), '-1.0 GiB'],
  [humanDuration(0.254), '0.25 ms'],
  [humanDuration(1500), '1.50 s'],
  [humanShare(0), '0.0%'],
  [humanShare(0.0001), '<0.1%'],
])('%s is written as %s', (written, expected) => {
  expect(written).toBe(expected);
});

test.each([
  ['stauts', 'status'],
  ['CLIENT', 'client'],
  ['agent', 'user-agent'],
  ['weather', undefined],
])('the nearest name to %s is %s', (typed, nearest) => {
  expect(nearestName(typed, ['client', 'status', 'user-agent'])).toBe(nearest);
});

test('repeated column names are numbered', () => {
  expect(distinctNames(['a', 'b', 'a', 'a'])).toEqual(['a', 'b', 'a:2', 'a:3']);
});

test('a shell splits a command into exactly its words', () => {
  const words = fc.sample(fc.string({ unit: fc.constantFrom(...`a \n'"\\$*~#;=ö`) }), { seed: 1, numRuns: 300 });
  const printed = execFileSync('sh', ['-c', shellCommand(['printf', '%s\\0', ...words])], { encoding: 'utf8' });
  expect(printed.split('\0').slice(0, -1)).toEqual(words);
});
