import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fingerprintsOf, runningHashes } from '../../src/ingest/line-hashes.js';
import { Kernel } from '../../src/kernel/kernel.js';
import { Column } from '../../src/kernel/protocol.js';
import { workspace } from '../support/fixtures.js';
import { logLine } from '../support/logs.js';

// Lengths on both sides of the 8 and 16 bytes that are read at once, with zeros and high bytes.
const part = fc.constantFrom('a', 'b', 'abcdefg', '\0'.repeat(7), '\0', '\x80', '\xff'.repeat(8), '\\', '\t');
const values = fc.array(
  fc.array(part, { maxLength: 6 }).map((parts) => parts.join('')),
  { maxLength: 1500, size: 'max' },
);

test('lines get the ends and the hashes that identity works out for them', () => {
  const kernel = new Kernel();
  fc.assert(
    fc.property(values, fc.nat(2 ** 32 - 1), (lines, seed) => {
      const bytes = Buffer.from(lines.join('\n'), 'latin1');
      const count = kernel.startChunk(bytes, seed);
      const { calls } = kernel;
      let end = -1;
      const ends = lines.map(({ length }) => {
        end += length + 1;
        return end;
      });
      expect([...kernel.numbersAt(calls.lineEnds(), count)]).toEqual(lines.at(-1) === '' ? ends.slice(0, -1) : ends);
      expect(kernel.numbersAt(calls.lineHashes(), count)).toEqual(runningHashes(bytes, seed));
      expect(kernel.numbersAt(calls.lineFingerprints(), count)).toEqual(fingerprintsOf(bytes));
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('each distinct value gets one number, and those that recurred outlast an eviction', () => {
  fc.assert(
    fc.property(values, (list) => {
      const kernel = new Kernel();
      const distinct = [...new Set(list)];
      expect(list.map((value) => distinct[kernel.intern(Column.Path, value) - 1])).toEqual(list);
      expect(kernel.valuesFrom(Column.Path, 1)).toEqual(distinct);

      const repeated = distinct.filter((value) => list.indexOf(value) < list.lastIndexOf(value)).slice(0, 100);
      const oldNumbers = kernel.numbersAt(kernel.calls.keepRepeated(Column.Path, 100, 2 ** 20), repeated.length);
      expect(Array.from(oldNumbers, (number) => distinct[number - 1])).toEqual(repeated);
      expect(kernel.valuesFrom(Column.Path, 1)).toEqual(repeated);
      expect(repeated.map((value) => kernel.intern(Column.Path, value))).toEqual(repeated.map((_, i) => i + 1));
    }),
    { seed: 2, numRuns: 30 },
  );
});

test('values whose 32-bit hashes collide are told apart, and survive the growth of the memory', () => {
  // So many values of one length have about ten such pairs.
  const list = Array.from({ length: 300_000 }, (_, i) => String(i).padStart(60));
  const kernel = new Kernel();
  expect(list.every((value, i) => kernel.intern(Column.Agent, value) === i + 1)).toBe(true);
  expect(kernel.valuesFrom(Column.Agent, 1).join() === list.join()).toBe(true);
});

test('without WebAssembly, an import names the cause', () => {
  const space = workspace();
  const { status, stderr } = space.run(['import', space.write('a.log', logLine())], {
    env: { NODE_OPTIONS: '--jitless' },
  });
  expect([status, stderr]).toEqual([1, expect.stringContaining('The parser needs WebAssembly')]);
});
