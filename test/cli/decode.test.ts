import { expect, test } from 'vitest';
import { sharedWorkspace } from '../support/fixtures.js';

const space = sharedWorkspace();

test('decode explains every flag, and counts the explanations that it leaves out', () => {
  const escapes = Array.from({ length: 30 }, (_, i) => `%u00${41 + i}`);
  const text = space.ok(['decode', `/${'%u0041'.repeat(1500)}${escapes.join('')}?%00`]);
  expect(text.match(/is a non-standard escape/g)).toHaveLength(19);
  expect(text).toContain('A NUL byte');
  expect(text).toContain('Left out: 11 more explanations (11 percent-u).');
});

test('decode spells out a character without ink for people, and keeps it for programs', () => {
  expect(space.ok(['decode', '/%C3%B6%E3%85%A4'])).toMatch(/path +\/ö%E3%85%A4\n.* ö%E3%85%A4 +utf-8/s);
  expect(space.json(['decode', '/%C3%B6%E3%85%A4'])[0].path).toBe('/ö\u3164');
});

test('watch neither lists nor takes --output', () => {
  expect(space.ok(['watch', '--help', '--all'])).not.toContain('--output');
  expect(space.run(['watch', '--output', 'out.txt']).status).toBe(2);
});
