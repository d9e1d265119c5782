import { mkdirSync, symlinkSync } from 'node:fs';
import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { areRotations, mayBeCopyOf } from '../../src/input/rotation.js';
import { findSources, READ_SIZE, readSource } from '../../src/input/sources.js';
import { workspace } from '../support/fixtures.js';

test('paths, directories and globs become sources, and a link to a parent is not followed', async () => {
  const space = workspace();
  for (const name of ['logs/b.log', 'logs/old/a.log', 'odd[1].log']) space.write(name, 'x');
  symlinkSync(space.path('logs'), space.path('logs/old/up'));
  mkdirSync(space.path('empty'));
  const sources = await findSources(
    ['logs', 'logs/*.log', 'odd[1].log', 'empty', 'none*', 'none'].map((path) => space.path(path)),
  );
  expect(
    sources.map(({ name, found, problem }) => [relative(space.dir, name), problem?.split('.')[0] ?? found]),
  ).toEqual([
    ['logs/b.log', true],
    ['logs/old/a.log', true],
    ['logs/b.log', false],
    ['odd[1].log', false],
    ['empty', 'the directory has no files'],
    ['none*', 'no file matches this pattern'],
    ['none', 'no such file or directory'],
  ]);
});

test.each([0, 1, READ_SIZE, 2 * READ_SIZE + 1])('a file of %i bytes is read whole', async (size) => {
  const content = Buffer.alloc(size, 'seven b');
  const [source] = await findSources([workspace().write('a.log', content)]);
  const pieces = [];
  for await (const piece of readSource(source)) pieces.push(Buffer.from(piece));
  expect(Buffer.concat(pieces).equals(content)).toBe(true);
});

test.each([
  ['access.log.1', true, true],
  ['access.log.12.gz', true, true],
  ['access.log-20261101.zst', true, true],
  ['access.log.2026-11-01', true, true],
  ['access-2026-11-01.log', true, true],
  ['access.log.bak', false, true],
  ['access-2.log', false, true],
  ['access.logs', false, false],
  ['error.log.1', false, false],
])('%s is a rotation of access.log: %s; it may be its copy: %s', (name, isRotation, mayBeCopy) => {
  expect([areRotations(name, 'access.log'), mayBeCopyOf(name, 'access.log')]).toEqual([isRotation, mayBeCopy]);
});

test('two pipes are not rotations of each other', () => {
  expect(areRotations('-', '-')).toBe(false);
});
