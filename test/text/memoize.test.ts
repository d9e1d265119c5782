import fc from 'fast-check';
import { expect, test } from 'vitest';
import { memoize } from '../../src/text/memoize.js';

test('a full cache changes no answer, whatever the keys', () => {
  const keys = fc.array(fc.constantFrom('', 'a', 'b', '__proto__', '\0\xff', '\ud800', '"\\'), { size: 'large' });
  const property = fc.property(keys, (all) => {
    const same = memoize(2, (key) => key);
    expect(all.map(same)).toEqual(all);
  });
  fc.assert(property, { seed: 1 });
});

test('a cached key is not computed again, even if it gave undefined', () => {
  const computed = [];
  [...'abab'].forEach(memoize(2, (key) => void computed.push(key)));
  expect(computed).toEqual(['a', 'b']);
});

test('a full cache comes to hold a new key that keeps recurring, in place of the least recently used', () => {
  const computed = [];
  const note = memoize(2, (key) => computed.push(key));
  [...`aba${'c'.repeat(100)}`].forEach(note);
  computed.length = 0;
  [...'cab'].forEach(note);
  expect(computed).toEqual(['b']);
});
