import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ROLES, roleOfPath } from '../../src/audience/roles.js';
import { hashOf } from '../../src/audience/steps.js';
import { notesOfPaths, PathNotes } from '../../src/parse/path-notes.js';
import { knownFlaws } from '../../src/triage/flaws/flaws.js';
import { Judge } from '../../src/triage/judge.js';
import { perShape } from '../../src/triage/path-shapes.js';
import { PROBE_FAMILIES, patternsOf } from '../../src/triage/probes/probe.js';
import { ruleSet } from '../../src/triage/rule-set.js';
import { codeOfPath } from '../../src/triage/site/path-codes.js';

const shapeOf = perShape((shape) => shape);
const judge = new Judge(ruleSet(), { applies: () => true });
const plain = new Judge(ruleSet(), { applies: () => true, plain: true });

function expectPlainAnswers(path: string) {
  const notes = new PathNotes();
  notes.add([1], notesOfPaths([path]));
  expect([path, notes.code(1), ROLES[notes.role(1)], notes.hashes.get(1), judge.field('path', path)]).toEqual([
    path,
    codeOfPath(path),
    roleOfPath(path),
    hashOf(path),
    plain.field('path', path),
  ]);
}

const TABLE_PATTERNS = [
  ...PROBE_FAMILIES.flatMap(({ paths, guesses, assets }) => [paths, guesses, assets].flatMap(patternsOf)),
  ...knownFlaws().flatMap(({ signs }) => signs.map(({ text }) => text.replace(/^\w+:|\?.*/g, ''))),
].filter(Boolean);

test('paths that differ only in an identifier have one shape', () => {
  expect(shapeOf('/api/orders/123456/items')).toBe('/api/orders/000000/items');
  expect(shapeOf('/img/photo-98765.png')).toBe('/img/photo-00000.png');
  expect(shapeOf('/jobs/db2a1b9c-0d4e-4f6a-8b7c-9d0e1f2a3b4c')).toBe('/jobs/db0aaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa');
  expect(shapeOf('/o/507f1f77bcf86cd799439011')).toBe(`/o/0${'a'.repeat(23)}`);
  for (const path of ['/123456/a', '//123456/a', '/a/1337.php', '/a/id_ed25519', '/a/%2e12345/12345', '/a/b'])
    expect(shapeOf(path), path).toBeUndefined();
});

test('no pattern of a table spells out a part of an identifier', () => {
  for (const pattern of TABLE_PATTERNS) {
    // A shape keeps a first segment, and the letters that begin an identifier.
    const rest = pattern.replace(/^\/[^/]*$/, '');
    expect(rest).not.toMatch(/(?:^|[/_*?#-])\d{5}/);
    const ofIdentifiers = rest.split('/').filter((part) => /^(?=.*[*?#]|.{16})[\da-f*?#-]+\$?$/.test(part));
    for (const part of ofIdentifiers) expect(part, pattern).toMatch(/^(?:[a-f]*[*?]+|#)\$?$/);
  }
});

const identifier = fc.oneof(
  fc.stringMatching(/^\d{4,20}$/),
  fc.stringMatching(/^[a-f]{0,14}[\da-fA-F]{14,24}$/),
  fc.stringMatching(/^(?:[a-f]{8}|[\da-f]{8})-[a-f]{3}[\da-f]-[\da-f]{4}-[\da-f]{4}-[\da-f]{12}$/),
);

test('a shape gets the answers that its paths would get', () => {
  const word = fc.constantFrom(
    ...'api v2 users orders order x documents proc etc db backup admin avatars login . .env blog de'.split(' '),
    ...['', 'a'.repeat(250), 'a.php', 'a.png', 'a.sql', 'a.zip', 'a;b', 'a%2f'],
  );
  const piece = fc.tuple(fc.constantFrom('/', '/', '/', '/', '-', '_', '.', ''), fc.oneof(word, word, identifier));
  const path = fc
    .tuple(word, fc.array(piece, { maxLength: 4 }))
    .map(([first, rest]) => `/${first}${rest.flat().join('')}`);
  const paths = fc.sample(path, { seed: 1, numRuns: 6000 });
  expect(paths.filter(shapeOf).length).toBeGreaterThan(500);
  for (const each of paths) expectPlainAnswers(each);
});

test('so it does where an identifier fills or follows a pattern of a table', () => {
  const ids = fc.sample(identifier, { seed: 2, numRuns: TABLE_PATTERNS.length });
  TABLE_PATTERNS.forEach((pattern, i) => {
    const filled = pattern.replace(/\$$/, '').replace(/[*#]+/g, ids[i]);
    expectPlainAnswers(
      `${filled.startsWith('/') ? '' : '/app/'}${filled}${filled.includes(ids[i]) ? '' : `/${ids[i]}`}`,
    );
  });
});

test('a custom rule sees the real identifier', () => {
  const custom = new Judge(ruleSet([{ id: 'that-order', severity: 'high', pattern: '/orders/4711471' }]));
  expect(custom.field('path', '/api/orders/1234567')).toEqual([]);
  expect(custom.field('path', '/api/orders/4711471')).toMatchObject([{ rule: 'that-order' }]);
});
