import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { beforeAll, describe, expect, test } from 'vitest';
import { Logsieve } from '../../dist/index.js';
import { sharedWorkspace, workspace } from '../support/fixtures.js';
import { logLine, T0 } from '../support/logs.js';

const LINES = 3000;
const BLOCK = 4096;
const lines = Array.from({ length: LINES }, (_, i) =>
  logLine({
    time: T0 + i * 1000,
    target: i === 7 ? '/.env' : `/p/${i % 300}`,
    status: i % 3 ? 200 : 404,
    bytes: 2 * i,
  }),
);
const made = sharedWorkspace();
const log = made.write('a.log', lines.join(''));
let whole = Buffer.alloc(0);

beforeAll(async () => {
  await new Logsieve({ db: made.db }).import(log);
  whole = readFileSync(made.db);
});

function copy() {
  const space = workspace();
  writeFileSync(space.db, whole);
  const zero = (page) => writeFileSync(space.db, Buffer.from(whole).fill(0, (page - 1) * BLOCK, page * BLOCK));
  return {
    space,
    zero,
    sieve: new Logsieve({ db: space.db }),
    change: (sql) => new Sqlite(space.db).exec(sql).close(),
  };
}

const pagesOf = (name) => made.column(`SELECT pageno FROM dbstat WHERE name = '${name}'`);

async function answers(sieve) {
  const paths = await sieve.top('path', { limit: 0 });
  const hours = await sieve.timeline({ interval: 'hour', filters: { status: '404' } });
  return [paths.length, paths.reduce((sum, { bytes }) => sum + bytes, 0), hours.map(({ requests }) => requests)];
}

const RIGHT = [301, LINES * (LINES - 1), [LINES / 3]];

test('whichever block of the file is zeroed, an answer is right or is an error', async () => {
  const { sieve, zero } = copy();
  let errors = 0;
  for (let page = 2; page <= whole.length / BLOCK; page++) {
    zero(page);
    const answer = await answers(sieve).catch((error) => error);
    if (answer instanceof Error) expect(answer.message, `error ${++errors}`).toContain('it is damaged');
    else expect(answer).toEqual(RIGHT);
  }
  expect(errors).toBeGreaterThan(5);
});

test('one flipped bit in a packed column gives an error, and no backup', async () => {
  const { space, sieve } = copy();
  const [bytes] = made.column('SELECT data FROM chunk_arrays WHERE id = 16 + 3');
  const damaged = Buffer.from(whole);
  damaged[whole.indexOf(bytes.subarray(-40))] ^= 1;
  writeFileSync(space.db, damaged);
  await expect(sieve.top('path')).rejects.toThrow('logsieve verify');
  await expect(sieve.backup(space.path('copy.db'))).rejects.toThrow('it is damaged');
  expect(readdirSync(space.dir)).toEqual(['logsieve.db']);
  expect(space.run(['verify', '--quiet'])).toMatchObject({ status: 1, stderr: expect.stringContaining('--repair') });
  expect(space.run(['verify', '--repair'])).toMatchObject({ status: 0, stderr: '' });
  expect(await answers(sieve)).toEqual(RIGHT);
});

describe('verify --repair', () => {
  test.each(['chunk_arrays', 'hit_findings', 'site_days', 'chunks_by_content'])(
    'mends the pages of %s, and the log stays known',
    async (name) => {
      // Every second page meets each kind of page and array, in half the time.
      for (const page of pagesOf(name).filter((_, i) => i % 2 === 0)) {
        const { space, sieve, zero } = copy();
        zero(page);
        expect(await sieve.verify()).toMatchObject({ ok: false });
        expect(await sieve.verify({ repair: true })).toMatchObject({ ok: true, requests: LINES });
        expect(await answers(sieve)).toEqual(RIGHT);
        expect(space.column("SELECT count(*) FROM findings WHERE rule = 'secret-file'")).toEqual([1]);
        expect(await sieve.import([space.write('older.log', lines.slice(0, 2000).join('')), log])).toMatchObject({
          new: 0,
        });
      }
    },
  );

  test('mends the list of free pages', async () => {
    const { space, sieve, change } = copy();
    change('CREATE TABLE spare AS SELECT zeroblob(50000); DROP TABLE spare');
    const bytes = readFileSync(space.db);
    const firstFree = bytes.readUInt32BE(32);
    writeFileSync(space.db, bytes.fill(0, (firstFree - 1) * BLOCK, firstFree * BLOCK));
    expect(await sieve.verify()).toMatchObject({ ok: false });
    expect(await sieve.verify({ repair: true })).toMatchObject({ ok: true, requests: LINES });
  });

  test('says when line hashes are lost, and an import restores them', async () => {
    const { space, sieve, change } = copy();
    const hashes = () => space.column('SELECT data FROM chunk_arrays WHERE id = 16');
    const before = hashes();
    change('UPDATE chunk_arrays SET data = zeroblob(length(data)) WHERE id = 16');
    expect(await sieve.verify({ repair: true })).toMatchObject({ ok: true, lost_hashes: 1 });
    await sieve.import(log);
    expect(hashes()).toEqual(before);
  });

  test.each(['hits', 'paths', 'chunks'])('changes nothing when rows of %s are lost', async (name) => {
    const { sieve, zero } = copy();
    zero(pagesOf(name).at(-1));
    expect(await sieve.verify({ repair: true })).toMatchObject({ ok: false, repaired: [] });
  });
});

test.each([
  ['UPDATE hits SET bytes = 1 WHERE bytes = 6', 'packed columns', true],
  ['UPDATE chunks SET max_time = min_time', 'packed columns', true],
  ['DELETE FROM chunk_arrays WHERE id = 16 + 6', 'packed columns', true],
  ["INSERT INTO hit_findings VALUES (5, 'x', 'path', 1, 1)", 'findings', true],
  ['UPDATE chunks SET seed = 99', 'chunks', false],
  ['UPDATE chunks SET lines = 5', 'chunks', false],
  ['UPDATE chunk_arrays SET data = zeroblob(length(data)) WHERE id = 16 + 12', 'line hashes', true],
  ['DELETE FROM chunks', 'chunks', false],
  ['DELETE FROM inputs', 'chunks', false],
  ["INSERT INTO gone_lines VALUES (1, 'pruned', 3, 4)", 'chunks', false],
  ['DELETE FROM paths WHERE id = 3', 'requests', false],
])('verify notices: %s', async (sql, part, repairable) => {
  const { sieve, change } = copy();
  change(sql);
  expect((await sieve.verify()).problems[0]).toMatchObject({ part, repairable });
  expect((await sieve.verify({ repair: true })).ok).toBe(repairable);
});

test('requests that were deleted by hand are named as lost, and a reread brings them back', async () => {
  const { sieve, change } = copy();
  change('DELETE FROM hits WHERE bytes < 4');
  const { repaired, requests } = await sieve.verify({ repair: true });
  expect([repaired[0].problem, requests]).toEqual([expect.stringContaining('2 requests deleted'), LINES - 2]);
  await sieve.import(log, { reread: true });
  expect(await answers(sieve)).toEqual(RIGHT);
});
