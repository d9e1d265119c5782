import { spawnSync } from 'node:child_process';
import { chmodSync, copyFileSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { beforeAll, expect, test } from 'vitest';
import { Logsieve } from '../../dist/index.js';
import { writing } from '../../dist/store/sessions/session.js';
import { sharedWorkspace, workspace } from '../support/fixtures.js';
import { numbered } from '../support/logs.js';
import { runUnprivileged } from '../support/read-only-user.js';
import { until } from '../support/workspace.js';

const LINES = 300;
const made = sharedWorkspace();
const log = made.write('a.log', numbered(0, LINES));

beforeAll(() => new Logsieve({ db: made.db }).import(log));

function stored() {
  const space = workspace();
  copyFileSync(made.db, space.db);
  return { space, sieve: new Logsieve({ db: space.db }) };
}

test('backup and verify work for a user who may only read', () => {
  const { space } = stored();
  chmodSync(space.db, 0o440);
  for (const args of [['verify'], ['backup', 'copy.db']]) expect(runUnprivileged(space, args).status).toBe(0);
  expect(statSync(space.path('copy.db')).mode & 0o777).toBe(0o440);
});

test('a backup amid a write holds just what was committed, in one plain file as private as the original', async () => {
  const { space, sieve } = stored();
  const file = space.path('copy.db');
  await sieve.backup(file);
  chmodSync(space.db, 0o600);
  await writing(space.db, {}, async (session) => {
    session.db.exec("UPDATE runs SET label = 'committed'; BEGIN; DELETE FROM hits");
    expect(await sieve.backup(file)).toEqual({ file, requests: LINES, size: statSync(file).size });
    session.rollBack();
  });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(space.sql('SELECT * FROM runs, pragma_journal_mode', file)).toMatchObject([
    { label: 'committed', journal_mode: 'delete' },
  ]);
  expect(await new Logsieve({ db: file }).import(log)).toMatchObject({ new: 0, known: LINES });
});

test('a backup never takes the place of the database, its files, or one in use', async () => {
  const { space, sieve } = stored();
  symlinkSync(space.db, space.path('link.db'));
  for (const name of ['link.db', 'logsieve.db-wal', 'logsieve.db-lock'])
    await expect(sieve.backup(space.path(name))).rejects.toThrow('the database itself');
  await sieve.backup(space.path('other.db'));
  await writing(space.path('other.db'), {}, async (session) => {
    session.db.exec("UPDATE runs SET label = 'other'");
    await expect(sieve.backup(space.path('other.db'))).rejects.toThrow('in use');
  });
  expect(existsSync(`${space.db}-wal`)).toBe(false);
});

test('an earlier backup is replaced, also after it was read', () => {
  const { space } = stored();
  space.ok(['backup', 'copy.db']);
  for (const command of ['report', 'triage', 'verify']) space.ok([command, '--db', 'copy.db']);
  space.ok(['import', space.write('b.log', numbered(0, 1, 'b'))]);
  expect(space.json(['backup', 'copy.db']).requests).toBe(LINES + 1);
});

test('the backup of a database that was lost is not replaced by that of a new one', () => {
  const { space } = stored();
  space.ok(['backup', 'copy.db']);
  space.ok(['import', space.write('b.log', numbered(0, 1, 'b')), '--db', 'new.db']);
  const { status, stderr } = space.run(['backup', 'copy.db', '--db', 'new.db']);
  expect([status, stderr]).toEqual([1, expect.stringContaining('is the backup of another database')]);
  expect(space.json(['query', 'SELECT count(*) AS n FROM requests', '--db', 'copy.db'])).toEqual([{ n: LINES }]);
});

test.each([
  ['a live database', (_, file) => new Logsieve({ db: file }).import(log)],
  [
    'a backup that was restored and imported into',
    (sieve, file) => sieve.backup(file).then(() => new Logsieve({ db: file }).import(log)),
  ],
  [
    'a backup that another program has written to',
    (sieve, file) => sieve.backup(file).then(() => new Sqlite(file).exec('CREATE TABLE notes (text)').close()),
  ],
])('%s is not replaced', async (_, make) => {
  const { space, sieve } = stored();
  await make(sieve, space.path('real.db'));
  const bytes = readFileSync(space.path('real.db'));
  expect(space.run(['backup', 'real.db'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('backup --db real.db COPY'),
  });
  expect(readFileSync(space.path('real.db')).equals(bytes)).toBe(true);
});

const partsIn = (space) => readdirSync(space.dir).filter((name) => name.includes('.part'));

test.each(['SIGINT', 'SIGKILL'])(
  'a backup that is stopped by %s leaves no part, and the earlier backup',
  async (signal) => {
    const { space, sieve } = stored();
    const { size } = await sieve.backup(space.path('copy.db'));
    // It stands still just before the whole copy would get its name.
    const stall = `const fs = require('fs'); fs.renameSync = () => { console.log('stalled'); for (;;); };
    require('module').syncBuiltinESMExports();`;
    const { child, output } = space.start(['backup', 'copy.db'], {
      NODE_OPTIONS: `--require ${space.write('stall.cjs', stall)}`,
    });
    await until(() => output.stdout);
    const parts = partsIn(space);
    child.kill(signal);
    expect(parts).toHaveLength(1);
    await until(() => partsIn(space).length === 0);
    expect(statSync(space.path('copy.db')).size).toBe(size);
  },
);

test('the part that a power cut left goes with the next backup, and that of a running one stays', () => {
  const { space } = stored();
  const [ended, running] = [spawnSync('true').pid, process.pid].map((pid) => `.copy.db.${pid}.part`);
  for (const name of [ended, `${ended}-journal`, running]) space.write(name, 'x');
  space.ok(['backup', 'copy.db']);
  expect(partsIn(space)).toEqual([running]);
});
