import fc from 'fast-check';
import { expect, test } from 'vitest';
import { memoize } from '../../src/text/memoize.js';

test('a full cache changes no answer, whatever the keys', () => {
  const keys = fc.array(fc.constantFrom('', 'a', 'b', '__proto__', '\0\xff', '\ud800', '"\\'), { size: 'medium' });
  const property = fc.property(keys, (all) => {
    const same = memoize(2, (key) => key);
    expect(all.map(same)).toEqual(all);
  });
  fc.assert(property, { seed: 1 });
});

test('the keys that were used last are not computed again, even if they gave undefined', () => {
  const computed = [];
  [...'abacab'].forEach(memoize(2, (key) => void computed.push(key)));
  expect(computed.join('')).toBe('abcb');
});
