import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Logsieve } from '../../dist/index.js';
import { WriteSession } from '../../src/store/sessions/session.js';
import { connect } from '../../src/store/sqlite/database.js';
import { DictionaryWriter } from '../../src/store/values/dictionary-writer.js';
import { IndexPages } from '../../src/store/values/index-pages.js';
import { dropValueIndex, ValueIndex } from '../../src/store/values/value-index.js';
import { workspace } from '../support/fixtures.js';
import { logLine, numbered, T0 } from '../support/logs.js';

const rowOf = (n) => (n % 7 === 0 ? [`/${n % 50}\0\xe9`, n % 2 ? 'big5' : 'latin1', 'x', null, null] : `/p/${n}`);
const keyOf = (row) => (typeof row === 'string' ? [row, ''] : row.slice(0, 2));

const step = fc.oneof(
  { weight: 6, arbitrary: fc.array(fc.nat(6000), { maxLength: 700, size: 'max' }) },
  { weight: 3, arbitrary: fc.constantFrom('save', 'another import', 'another writer', 'delete') },
);

test('a dictionary holds each value once, whenever its index is merged, dropped or left behind', () => {
  fc.assert(
    fc.property(fc.array(step, { minLength: 15, maxLength: 30 }), fc.integer({ min: 1, max: 900 }), (steps, most) => {
      const session = WriteSession.scratch();
      const { db } = session;
      const newWriter = () => new DictionaryWriter(db, 'path', { mostPending: most, leastMerged: 20 });
      const read = db.prepare('SELECT raw, reading FROM paths WHERE id = ?').raw();
      let writer = newWriter();
      for (const [i, what] of steps.entries()) {
        if (what === 'save') writer.saveIndex();
        else if (what === 'another writer') new DictionaryWriter(db, 'path').idOf(rowOf(i + 1));
        else if (typeof what === 'string') {
          if (what === 'delete') {
            db.exec('DELETE FROM paths WHERE id % 3 = 1 OR id > 300');
            dropValueIndex(db, 'path');
          }
          writer = newWriter();
        } else {
          const rows = what.map(rowOf);
          writer.add({ firstId: 1, rows });
          expect(JSON.stringify(rows.map((_, n) => read.get(writer.ids[n + 1])))).toBe(JSON.stringify(rows.map(keyOf)));
        }
      }
      expect(db.prepare('SELECT raw FROM paths GROUP BY raw, reading HAVING count(*) > 1').all()).toEqual([]);
      session.close();
    }),
    { seed: 1, numRuns: 25 },
  );
});

/** Two paths that this database's index cannot tell apart. Some 80,000 tries find them. */
function pathsWithOneHash(db) {
  const index = new ValueIndex(db, 'path');
  const seen = new Map();
  for (;;) {
    const path = `/${randomUUID()}`;
    const hash = index.hashOf(path);
    if (seen.has(hash)) return [seen.get(hash), path];
    seen.set(hash, path);
  }
}

test.each(['in one batch', 'waiting in memory', 'read again by the next import', 'merged into the pages'])(
  'two values with one hash stay two, when the first is %s',
  (where) => {
    const session = WriteSession.scratch();
    const { db } = session;
    const paths = pathsWithOneHash(db);
    const newWriter = () => new DictionaryWriter(db, 'path', { mostPending: 100, leastMerged: 1 });
    let writer = newWriter();
    if (where !== 'in one batch') writer.idOf(paths[0]);
    if (where === 'merged into the pages') writer.saveIndex();
    if (/next import|pages/.test(where)) writer = newWriter();
    writer.add({ firstId: 1, rows: [...paths, ...paths] });
    const read = db.prepare('SELECT raw FROM paths WHERE id = ?').pluck();
    expect([1, 2, 3, 4].map((n) => read.get(writer.ids[n]))).toEqual([...paths, ...paths]);
    expect(db.prepare('SELECT raw FROM paths WHERE id > 0 ORDER BY id').pluck().all()).toEqual(paths);
    session.close();
  },
);

test.each([
  ['undo', (sieve) => sieve.undo('last')],
  ['prune', (sieve) => sieve.prune({ before: new Date(T0 + 9000 * 1000) })],
  ['forget', (sieve) => sieve.forget({ client: '192.0.2.1' })],
])('after %s, values that get the ids of deleted ones are found again', async (_, remove) => {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  // So many are merged into the stored pages.
  await sieve.import(space.write('a.log', numbered(0, 9000)));
  expect(space.column('SELECT count(*) FROM value_index')[0]).toBeGreaterThan(0);
  await remove(sieve);
  // The hash of a deleted value would give it away.
  expect(space.column('SELECT count(*) FROM value_index')).toEqual([0]);
  for (const client of ['192.0.2.2', '192.0.2.3'])
    await sieve.import(space.write('b.log', logLine({ client, target: '/again' })));
  expect(space.column('SELECT raw FROM paths WHERE id > 0')).toEqual(['/again']);
});

test('the pages of an index keep equal hashes together, from the least hash to the greatest', () => {
  const hash = fc.oneof(fc.constantFrom(0, 77, 2 ** 32 - 1), fc.integer({ min: 0, max: 2 ** 32 - 1 }));
  fc.assert(
    fc.property(fc.array(fc.array(hash, { maxLength: 1500, size: 'max' }), { maxLength: 5 }), (merges) => {
      const session = WriteSession.scratch();
      const pages = new IndexPages(session.db, 2);
      const idsByHash = new Map();
      let id = 0;
      for (const hashes of merges) {
        const pairs = hashes.toSorted((a, b) => a - b).map((each) => [++id, each]);
        for (const [own, each] of pairs) if (!idsByHash.get(each)?.push(own)) idsByHash.set(each, [own]);
        pages.merge(Uint32Array.from(pairs.flat()), id, () => {});
      }
      const idsAt = (each) => {
        const pairs = pages.around(each);
        return [...pairs.filter((_, at) => at % 2 === 0 && pairs[at + 1] === each)];
      };
      expect([...idsByHash.keys()].map(idsAt).join(' ')).toBe([...idsByHash.values()].join(' '));
      expect(pages.lastValue()).toBe(id);
      session.close();
    }),
    { seed: 2, numRuns: 15 },
  );
});

test('a damaged index stops an import before it doubles a value, and is repaired', () => {
  const space = workspace();
  const log = (agent) => Array.from({ length: 9000 }, (_, i) => logLine({ target: `/${i}`, agent })).join('');
  space.ok(['import', space.write('a.log', log('a'))]);
  const session = WriteSession.scratch(connect(space.db));
  expect(session.db.prepare('UPDATE value_index SET data = zeroblob(length(data))').run().changes).toBeGreaterThan(1);
  session.close();
  expect(space.run(['import', space.write('b.log', log('b'))])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('it is damaged'),
  });
  expect(space.run(['verify'])).toMatchObject({ status: 1, stdout: expect.stringContaining('index of values') });
  space.ok(['verify', '--repair']);
  space.ok(['import', 'b.log']);
  expect(space.sql('SELECT count(*) AS requests, count(DISTINCT path_id) AS paths FROM hits')).toEqual([
    { requests: 18_000, paths: 9000 },
  ]);
});
