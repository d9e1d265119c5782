import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, statSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { Logsieve } from '../../dist/index.js';
import { filesHolding } from '../support/file-search.js';
import { workspace } from '../support/fixtures.js';
import { startFollower } from '../support/follower.js';
import { logLine, numbered } from '../support/logs.js';
import { until } from '../support/workspace.js';

test('a follower leaves no pruned text in a large database that loses only a little', async () => {
  const space = workspace();
  const lines = Array.from({ length: 30_000 }, (_, i) => {
    const [age, hours] = i % 10 === 0 ? ['pruned-', 50] : ['kept-', 1];
    const target = `/${age}${randomBytes(100 + ((i * 37) % 400)).toString('hex')}`;
    return logLine({ target, time: Date.now() - hours * 3_600_000 });
  });
  const log = space.write('a.log', lines.join(''));
  await new Logsieve({ db: space.db }).import(log);
  // Whether SQLite leaves a copy of a row behind is a matter of chance. This makes sure of one.
  new Sqlite(space.db).exec("CREATE TABLE scrap AS SELECT '/pruned-'; DROP TABLE scrap").close();
  const follower = await startFollower(space, [log], { keep: '1d' });
  await until(async () => {
    await follower.poll();
    return space.count() === 27_000 && filesHolding(space, '/pruned-').length === 0;
  });
  expect(statSync(space.db).size).toBeGreaterThan(16 * 2 ** 20);
  await follower.stop();
});

const CAN_MOUNT = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'tmpfs', '/tmp']).status === 0;

describe.skipIf(!CAN_MOUNT)('a full disk is named', () => {
  /** More than SQLite's cache holds, so that a rewrite needs its temporary directory. */
  function largeDatabase() {
    const space = workspace();
    space.ok(['import', space.write('a.log', numbered(0, 10))]);
    new Sqlite(space.db).exec('CREATE TABLE padding AS SELECT zeroblob(24 << 20)').close();
    mkdirSync(space.path('small'));
    return space;
  }

  /** Runs a command for which `small` is a disk of its own. */
  const withDisk = (size, first = 'true') => [
    ...['unshare', '-rm', 'sh', '-ec'],
    ...[`mount -t tmpfs -o size=${size} tmpfs small; ${first}; exec "$@"`, 'sh'],
  ];

  test.each(['prune --before 2020-01-01', 'forget --client 192.0.2.1', 'redact --anonymize'])(
    'when it is the temporary directory of %s, and the advice works',
    (command) => {
      const space = largeDatabase();
      const run = (env) => space.run(command.split(' '), { env, prefix: withDisk('1m') });
      const TMPDIR = space.path('small');
      expect(run({ TMPDIR })).toMatchObject({
        status: 1,
        stderr: expect.stringContaining(`the temporary directory ${TMPDIR} is full`),
      });
      expect(run({ TMPDIR, SQLITE_TMPDIR: space.dir }).status).toBe(0);
    },
  );

  test("when it is the database's", () => {
    const prefix = withDisk('32m', 'cp logsieve.db small');
    expect(
      largeDatabase().run(['prune', '--before', '2020-01-01', '--db', 'small/logsieve.db'], { prefix }),
    ).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('the disk is full'),
    });
  });

  test('by a follower, which goes on', async () => {
    const space = largeDatabase();
    const args = ['import', '--follow', 'a.log', '--keep', '1d'];
    const { child, output, ended } = space.start(args, { TMPDIR: space.path('small') }, withDisk('1m'));
    try {
      await until(() => /Scraps of pruned text may remain: the temporary directory/.test(output.stderr));
      space.write('a.log', numbered(0, 10) + logLine({ time: Date.now() }));
      await until(() => space.count() === 1);
    } finally {
      child.kill('SIGKILL');
      await ended;
    }
  });
});
