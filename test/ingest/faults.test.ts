import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { workspace } from '../support/fixtures.js';
import { numbered } from '../support/logs.js';
import { CLI, until } from '../support/workspace.js';

const LINES = 60_000;
const log = numbered(0, LINES);

function expectSound(space) {
  // The report comes first: it must work on a database that a killed writer left behind.
  const reported = space.json(['report']).totals;
  expect(space.column('PRAGMA integrity_check')).toEqual(['ok']);
  expect(reported).toMatchObject(space.sql('SELECT count(*) AS requests, total(bytes) AS bytes FROM requests')[0]);
}

function expectRerunFinishes(space) {
  expectSound(space);
  space.ok(['import', 'a.log']);
  expect(space.sql('SELECT count(*) AS lines, count(DISTINCT path) AS paths FROM requests')).toEqual([
    { lines: LINES, paths: LINES },
  ]);
}

test.each(['SIGKILL', 'SIGINT', 'SIGTERM'])(
  '%s midway loses and doubles nothing, and reports work meanwhile',
  async (signal) => {
    const space = workspace();
    space.write('a.log', log);
    const { child, ended } = space.start(['import', '-']);
    child.stdin.write(log.slice(0, 2_000_000));
    await until(() => space.count() > 0);
    expect(space.json(['top', 'status'])[0].requests).toBeGreaterThan(0);
    space.ok(['triage']);
    child.stdin.write(log.slice(2_000_000, 4_000_000));
    await sleep(50);
    child.kill(signal);
    expect(await ended).toMatchObject(
      signal === 'SIGKILL' ? { status: null } : { status: 1, stderr: expect.stringContaining('Stopped') },
    );
    expect(space.count()).toBeLessThan(LINES);
    expectRerunFinishes(space);
  },
);

test('kills at many moments, from the creation of the database on', async () => {
  const space = workspace();
  space.write('a.log', log);
  for (const delay of [0, 10, 40, 300, 700, 1000, 1300, 1600]) {
    const { child, ended } = space.start(['import', 'a.log']);
    await until(() => existsSync(space.db));
    await sleep(delay);
    child.kill('SIGKILL');
    await ended;
  }
  space.ok(['import', space.write('empty.log', '')]);
  expectRerunFinishes(space);
});

test('a disk that fills gives a message, and a rerun finishes', () => {
  const space = workspace();
  space.ok(['import', space.write('a.log', log.slice(0, 9000))]);
  space.write('a.log', log);
  const full = spawnSync('sh', ['-c', 'ulimit -f 2000; exec "$@"', 'sh', process.execPath, CLI, 'import', 'a.log'], {
    cwd: space.dir,
    env: space.env,
    encoding: 'utf8',
  });
  expect(full).toMatchObject({ status: 1, stderr: expect.stringMatching(/^[^\n]*full[^\n]*\n$/) });
  expectRerunFinishes(space);
});

test('a crashed worker gives a message, and a rerun finishes', () => {
  const space = workspace();
  space.write('a.log', log);
  const crash = `const { Worker } = require('node:worker_threads'); const post = Worker.prototype.postMessage; let jobs = 0;
    Worker.prototype.postMessage = function (...args) { if (++jobs === 3) this.terminate(); else post.apply(this, args); };`;
  const crashed = space.run(['import', 'a.log'], {
    env: { NODE_OPTIONS: `--require ${space.write('crash.cjs', crash)}` },
  });
  expect(crashed).toMatchObject({ status: 1, stderr: expect.stringContaining('The parser stopped') });
  expectRerunFinishes(space);
});

test('a second import waits, says so, and ends right', async () => {
  const space = workspace();
  const first = space.start(['import', '-']);
  first.child.stdin.write(log.slice(0, 9000));
  await until(() => space.count() > 0);
  const second = space.start(['import', space.write('a.log', log)]);
  await until(() => second.output.stderr.includes('Waiting'));
  first.child.stdin.end(log.slice(9000, 500_000));
  expect((await Promise.all([first.ended, second.ended])).map(({ status }) => status)).toEqual([0, 0]);
  expect(space.count()).toBe(LINES);
});

test('a truncated archive keeps its good lines, and the whole one adds the rest', () => {
  const space = workspace();
  const archive = gzipSync(log);
  expect(space.run(['import', space.write('a.gz', archive.subarray(0, archive.length / 2))])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('ends early'),
  });
  expect(space.count()).toBeGreaterThan(LINES * 0.45);
  space.write('a.log', archive);
  expectRerunFinishes(space);
});

test('rows of an archive that fails its checksum do not stay, and other files go on', () => {
  const space = workspace();
  const archive = gzipSync(log);
  archive[archive.length - 6] ^= 1;
  const result = space.run([
    'import',
    space.write('bad.gz', archive),
    'missing.log',
    space.write('good.log', numbered(0, 3, 'good')),
  ]);
  expect(result).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/bad\.gz: .*damaged.*\nmissing\.log: no such file/),
    stdout: expect.stringContaining(': 3 new'),
  });
  expect(space.count()).toBe(3);
  expect(readFileSync(space.db).includes('/n/777')).toBe(false);
});

test.each([
  ['foreign', 'PRAGMA application_id = 0; PRAGMA user_version = 0', 'not a logsieve database'],
  ['newer', 'PRAGMA user_version = 999', 'newer logsieve'],
])('a %s database is refused untouched', (_, change, message) => {
  const space = workspace();
  space.ok(['import', space.write('a.log', numbered(0, 2))]);
  new Sqlite(space.db).exec(change).close();
  const before = readFileSync(space.db);
  for (const args of [['import', 'a.log'], ['report']])
    expect(space.run(args)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  expect(readFileSync(space.db).equals(before)).toBe(true);
});

test('a damaged database is named as such by every kind of reader', () => {
  const space = workspace();
  space.ok(['import', space.write('a.log', numbered(0, 2))]);
  const [{ page }] = space.sql("SELECT rootpage AS page FROM sqlite_schema WHERE name = 'paths'");
  writeFileSync(space.db, readFileSync(space.db).fill(0xaa, (page - 1) * 4096, page * 4096));
  for (const args of [['report'], ['requests'], ['query', 'SELECT path FROM requests']])
    expect(space.run(args)).toMatchObject({ status: 1, stderr: expect.stringContaining('it is damaged') });
});

test('a new database is private, and reports work for a user who can only read it', () => {
  const space = workspace();
  space.ok(['import', space.write('a.log', numbered(0, 2))]);
  expect(statSync(space.db).mode & 0o007).toBe(0);
  cpSync(space.db, space.path('shared/copy.db'));
  for (const [path, mode] of [
    ['shared/copy.db', 0o444],
    ['shared', 0o555],
    ['.', 0o755],
  ])
    chmodSync(space.path(path), mode);
  // Root may write anywhere, so it gives up its rights. Each report is run once before that, because its modules load on
  // first use and the checkout may be closed to other users.
  const script = `const { Logsieve } = await import('${CLI}/../../index.js');
    const own = new Logsieve({ db: 'logsieve.db' }); await own.overview(); await own.triage();
    const reports = new Logsieve({ db: 'shared/copy.db' }); if (process.getuid() === 0) process.setuid(65534);
    console.log((await reports.overview()).totals.requests, (await reports.triage()).requests);`;
  const result = spawnSync(process.execPath, ['--input-type=module', '-e', script], {
    cwd: space.dir,
    env: space.env,
    encoding: 'utf8',
  });
  chmodSync(space.path('shared'), 0o755);
  expect(result).toMatchObject({ stdout: '2 0\n', stderr: '' });
});
