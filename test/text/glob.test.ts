import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { containsGlob, globToRegExp, sqliteGlob } from '../../src/text/glob.js';

const statement = new Sqlite(':memory:').prepare('SELECT ? GLOB ?').pluck();

/** The answers of the regular expression and of SQLite. */
function matches(glob, text) {
  return [new RegExp(globToRegExp(glob), 'su').test(text), statement.get(text, sqliteGlob(glob)) === 1];
}

test.each([
  ['/a/*', '/a/b/c', true],
  ['/a', '/a/b', false],
  ['/?', '/𝒜', true],
  ['/[a-c]', '/b', true],
  ['/[!0-9]', '/7', false],
  ['/[^0-9]', '/x', true],
  ['/[]]', '/]', true],
  ['/[a', '/[a', true],
  ['/a.(b)+', '/a.(b)+', true],
  ['/a.b', '/axb', false],
  ['/A', '/a', false],
])('%s matches %s: %s', (glob, text, expected) => {
  expect(matches(glob, text)).toEqual([expected, expected]);
});

test('a search finds just the texts that contain it, in any case', () => {
  const unit = fc.constantFrom(...'aAöÖ*?[]!^\\.');
  const property = fc.property(fc.string({ unit, maxLength: 2 }), fc.string({ unit }), (search, text) => {
    const expected = text.toLowerCase().includes(search.toLowerCase());
    expect(matches(containsGlob(search), text)).toEqual([expected, expected]);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
