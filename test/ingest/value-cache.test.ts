import { expect, test } from 'vitest';
import { workspace } from '../support/fixtures.js';
import { logLine } from '../support/logs.js';

test('an import stays exact when values outnumber what its caches hold', () => {
  const space = workspace();
  const pathOf = (i) => (i % 500 === 1 ? '/etc/passwd' : `/${i % 20 === 0 ? i % 1000 : i}${i % 7 === 0 ? '%F6' : ''}`);
  const records = Array.from({ length: 140_000 }, (_, i) => ({
    host: `h${i % 3 === 0 ? i % 40 : i}.example.com`,
    target: `${pathOf(i)}?n=${i % 2 === 0 ? i % 5000 : i}`,
    flags: pathOf(i).endsWith('%F6') ? 'fallback,invalid-utf8' : '',
    found: Number(i % 500 === 1),
  }));
  const log = records.map(({ host, target }) => `${host}:443 ${logLine({ target })}`).join('');
  space.ok(['import', space.write('a.log', log)]);
  const stored = space.sql(`SELECT host, target, flags,
    id IN (SELECT request_id FROM findings WHERE rule = 'file-inclusion') FROM requests ORDER BY line`);
  expect(stored.map(Object.values).join('\n') === records.map(Object.values).join('\n')).toBe(true);
  expect(space.column('SELECT count(*) FROM paths WHERE id > 0')).toEqual([
    new Set(records.map((_, i) => pathOf(i))).size,
  ]);
});
