import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Interner } from '../../src/ingest/encode/interner.js';
import { ValueCache } from '../../src/ingest/encode/value-cache.js';
import { viewOf } from '../../src/text/bytes.js';
import { workspace } from '../support/fixtures.js';
import { logLine } from '../support/logs.js';

// Lengths on both sides of the eight bytes that are compared at once, with zeros and high bytes.
const part = fc.constantFrom('a', 'b', 'abcdefg', '\0'.repeat(7), '\0', '\x80', '\xff'.repeat(8));
const values = fc.array(
  fc.array(part, { maxLength: 5 }).map((parts) => parts.join('')),
  { maxLength: 1500, size: 'max' },
);

test('values with the same hash are told apart by their bytes', () => {
  fc.assert(
    fc.property(values, (list) => {
      const interner = new Interner();
      const distinct = [...new Set(list)];
      const numbers = list.map((value) =>
        Math.abs(interner.intern(viewOf(Buffer.from(`.${value}`, 'latin1')), 1, value.length + 1, 7)),
      );
      expect(numbers).toEqual(list.map((value) => distinct.indexOf(value) + 1));
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('each row gets its own value back, whether it was looked up alone or with others', () => {
  fc.assert(
    fc.property(values, (list) => {
      const cache = new ValueCache('path');
      const describe = (row) => ({ row, flags: 0, verdicts: [] });
      const bytes = Buffer.from(list.join(''), 'latin1');
      const numbers = new Float64Array(list.length);
      const ranges = [];
      let start = 0;
      for (const [row, value] of list.entries()) {
        if (row % 5 === 0) numbers[row] = cache.numberOf(value, describe);
        else ranges.push(row, start, start + value.length);
        start += value.length;
      }
      cache.numberRanges(numbers, Int32Array.from(ranges), bytes, describe);
      const { rows } = cache.takeNew();
      expect(Array.from(numbers, (number) => rows[number - 1])).toEqual(list);
      expect(rows).toHaveLength(new Set(list).size);
    }),
    { seed: 2, numRuns: 30 },
  );
});

test.each(['2', '8'])('an import on %s cores stays exact when values outnumber what its caches hold', (cores) => {
  const space = workspace();
  const pathOf = (i) => (i % 500 === 1 ? '/etc/passwd' : `/${i % 20 === 0 ? i % 1000 : i}${i % 7 === 0 ? '%F6' : ''}`);
  const records = Array.from({ length: 140_000 }, (_, i) => ({
    host: `h${i % 3 === 0 ? i % 40 : i}.example.com`,
    target: `${pathOf(i)}?n=${i % 2 === 0 ? i % 5000 : i}`,
    flags: pathOf(i).endsWith('%F6') ? 'fallback,invalid-utf8' : '',
    found: Number(i % 500 === 1),
  }));
  const log = records.map(({ host, target }) => `${host}:443 ${logLine({ target })}`).join('');
  space.ok(['import', space.write('a.log', log)], { env: { LOGSIEVE_THREADS: cores } });
  const stored = space.sql(`SELECT host, target, flags,
    id IN (SELECT request_id FROM findings WHERE rule = 'file-inclusion') FROM requests ORDER BY line`);
  expect(stored.map(Object.values).join('\n') === records.map(Object.values).join('\n')).toBe(true);
  expect(space.column('SELECT count(*) FROM paths WHERE id > 0')).toEqual([
    new Set(records.map((_, i) => pathOf(i))).size,
  ]);
});
