import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PathTally } from '../../src/audience/path-tally.js';

test('a tally counts as a map does, also while it grows and where paths share a slot', () => {
  const path = fc.tuple(fc.integer({ min: 1, max: 40 }), fc.nat(7)).map(([low, high]) => low + high * 2 ** 27);
  const change = fc.tuple(fc.boolean(), path, fc.constantFrom(1, -1, 2 ** 40, -Infinity));
  const [tally, map] = [new PathTally(), new Map<number, number>()];
  for (const [isSum, key, value] of fc.sample(change, { seed: 1, numRuns: 2000 })) {
    const before = map.get(key) ?? 0;
    expect(tally.get(key)).toBe(before);
    map.set(key, isSum ? before + value : value);
    expect(isSum ? tally.add(key, value) : tally.set(key, value)).toBe(isSum ? before + value : before);
  }
  expect(map.size).toBeGreaterThan(200);
});
