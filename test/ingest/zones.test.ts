import { expect, test } from 'vitest';
import { workspace } from '../support/fixtures.js';
import { numbered, T0 } from '../support/logs.js';

const HOUR = 3_600_000;
const local = (from, to, name) => numbered(from, to, name).replaceAll(' +0000', '');

/** Imports each [file, text, TZ, ...options] in turn. Returns by how many hours each request is ahead of UTC. */
function offsetsAfter(...imports) {
  const space = workspace();
  for (const [file, input, TZ, ...options] of imports) {
    const path = file === '-' ? file : space.write(file, input);
    expect(space.run(['import', path, '--quiet', ...options], { input, env: { TZ } })).toMatchObject({
      status: 0,
      stderr: '',
    });
  }
  const rows = space.sql('SELECT path, time_ms FROM requests ORDER BY id');
  return rows.map(({ path, time_ms }) => (T0 + 1000 * path.split('/')[2] - time_ms) / HOUR);
}

const FIRST = ['access.log', local(0, 4), 'Asia/Tokyo'];

test.each([
  ['grows', [FIRST, ['access.log', local(0, 6), 'UTC']]],
  ['is renamed and grows', [FIRST, ['other.log', local(0, 6), 'UTC']]],
  ['is continued by a window', [FIRST, ['-', local(2, 6), 'UTC']]],
  ['is rotated', [FIRST, ['access.log', local(4, 6), 'UTC']]],
  ['was rotated twice since', [FIRST, ['access.log-20260302.gz', local(4, 6), 'UTC']]],
  [
    'had its zone named once',
    [
      ['access.log', local(0, 4), 'UTC', '--log-timezone', 'Asia/Tokyo'],
      ['access.log', local(0, 6), 'UTC'],
    ],
  ],
  [
    'is reread',
    [
      ['access.log', local(0, 6), 'Asia/Tokyo'],
      ['access.log', local(0, 6), 'UTC', '--reread', '--anonymize'],
    ],
  ],
])('a log keeps its zone when it %s', (_, imports) => {
  expect(offsetsAfter(...imports)).toEqual([9, 9, 9, 9, 9, 9]);
});

test.each([
  ['another file', [FIRST, ['other.log', local(4, 6, 'other'), 'UTC']]],
  ['a file whose zone is named', [FIRST, ['access.log', local(4, 6), 'Asia/Tokyo', '--log-timezone', 'UTC']]],
  [
    'the next pipe after one whose zone was named',
    [
      ['-', local(0, 4), 'UTC', '--log-timezone', 'Asia/Tokyo'],
      ['-', local(4, 6), 'UTC'],
    ],
  ],
])('%s has a zone of its own', (_, imports) => {
  expect(offsetsAfter(...imports)).toEqual([9, 9, 9, 9, 0, 0]);
});
