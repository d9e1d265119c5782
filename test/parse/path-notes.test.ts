import { expect, test } from 'vitest';
import { ROLES } from '../../src/audience/roles.js';
import { hashOf } from '../../src/audience/steps.js';
import { notesOfPaths, PathNotes } from '../../src/parse/path-notes.js';

test('an absolute target has the role and hash of its path, and a path that needs decoding has no code yet', () => {
  const notes = new PathNotes();
  notes.add([7, 8], notesOfPaths(['http://example.org/robots.txt', ['/gr%F6%DFe.css', 'latin1', '/größe.css']]));
  expect([ROLES[notes.role(7)], notes.hashes.get(7)]).toEqual(['robots', hashOf('/robots.txt')]);
  expect([notes.has(8), notes.code(8), ROLES[notes.role(8)], notes.has(9)]).toEqual([true, 0, 'style', false]);
});

test('codes and roles are kept when there are more different ones than two bytes can number', () => {
  const ids = Array.from({ length: 70_000 }, (_, i) => i + 1);
  const notes = new PathNotes();
  notes.add(ids, new Int32Array(ids.flatMap((id) => [3 * id, id % ROLES.length, id])));
  notes.setCode(5, 1);
  expect(ids.filter((id) => notes.code(id) !== 3 * id || notes.role(id) !== id % ROLES.length)).toEqual([5]);
  expect([notes.code(5), notes.role(5)]).toEqual([1, 5]);
});

test('the hashes of millions of paths are not all kept, and none that is kept goes stale', () => {
  const notes = new PathNotes();
  const ids = new Int32Array(2_000_000).map((_, i) => i + 1);
  notes.add(ids, new Int32Array(3 * ids.length).fill(1));
  notes.add([1], new Int32Array([1, 1, 2]));
  expect([notes.hashes.get(1), notes.hashes.get(2_000_000), notes.code(2_000_000)]).toEqual([2, 0, 1]);
});
