import { chmodSync, chownSync, existsSync, readdirSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import Sqlite from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Logsieve } from '../../dist/index.js';
import { writing } from '../../dist/store/sessions/session.js';
import { workspace } from '../support/fixtures.js';
import { numbered } from '../support/logs.js';
import { AT_REST, countInCopy, databaseFilesIn, startPython } from '../support/other-programs.js';
import { describeWith } from '../support/programs.js';
import { IS_ROOT, NOBODY, runUnprivileged, whileReadOnly } from '../support/read-only-user.js';
import { FIXTURES, until } from '../support/workspace.js';

const COUNT = 'SELECT count(*) FROM requests';
/** Release 1.1 stored ten lines, and ten more while another program read. Its last process was then killed. */
const ON_HOLD = join(FIXTURES, 'on-hold');
const NAMES_HOLDERS = existsSync('/proc/locks');

async function storedWith(lines, name = 'logsieve.db') {
  const space = workspace();
  const db = space.path(name);
  const importUpTo = (to, options = {}) =>
    new Logsieve({ db }).import([space.write('a.log', numbered(0, to))], options);
  await importUpTo(lines);
  return { space, db, importUpTo };
}

/** Another program's connection. */
function foreignReader(db) {
  const reader = new Sqlite(db, { readonly: true });
  onTestFinished(() => reader.close());
  return { reader, count: () => reader.prepare(COUNT).pluck().get() };
}

function started(space, args) {
  const running = space.start(args);
  onTestFinished(() => void running.child.kill('SIGKILL'));
  return running;
}

/** An import whose pipe has given ten lines, and stays open. */
async function midImport(...args) {
  const space = workspace();
  const running = started(space, ['import', '-', ...args]);
  running.child.stdin.write(numbered(0, 10));
  await until(() => space.count() === 10);
  return { space, ...running };
}

describeWith(['python3', 'sqlite3'], 'other programs', () => {
  const START_READING = "rows = db.execute('SELECT path FROM requests'); rows.fetchone()";
  const READ_THE_REST = 'answer = 1 + len(rows.fetchall())';

  test('one that reads, and then writes, is waited for, and loses nothing', async () => {
    const { space, db } = await storedWith(3000);
    const python = startPython(db);
    await python.run("db.execute('CREATE TABLE notes (text)'); db.commit()");
    await python.run(START_READING);
    const { output, ended } = started(space, ['import', space.write('a.log', numbered(0, 9000))]);
    await until(() => /^Waiting for .* to finish reading/.test(output.stderr));
    if (NAMES_HOLDERS) expect(output.stderr).toContain('python');
    // The waiting import keeps no report out either.
    expect(space.json(['top', 'status'])[0].requests).toBe(3000);
    await python.run("db.execute('INSERT INTO notes VALUES (1)'); db.commit()");
    expect(await python.run(READ_THE_REST)).toBe('3000');
    expect((await ended).status).toBe(0);
    await python.stop();
    expect(space.run(['verify']).stdout).toContain('is whole, with 9,000 requests');
    expect([countInCopy(space), space.column('SELECT text FROM notes')]).toEqual([9000, [1]]);
    expect(databaseFilesIn(space.dir)).toEqual(AT_REST);
  });

  test("a third one's CREATE VIEW and ANALYZE leave an open reader its snapshot", async () => {
    const { space, db } = await storedWith(3000);
    const follower = started(space, ['import', '--follow', space.write('a.log', numbered(0, 3001))]);
    await until(() => space.count() === 3001);
    const python = startPython(db);
    await python.run(START_READING);
    space.write('a.log', numbered(0, 40_000));
    await until(() => space.count() === 40_000);
    const third = 'CREATE VIEW mine AS SELECT path FROM requests; ANALYZE; PRAGMA wal_checkpoint';
    expect(space.shell(`sqlite3 -cmd '.timeout 60000' logsieve.db '${third}'`)).toMatchObject({ status: 0 });
    expect(await python.run(READ_THE_REST)).toBe('3001');
    await python.stop();
    follower.child.kill('SIGTERM');
    expect((await follower.ended).status).toBe(0);
    expect([countInCopy(space), ...space.column('SELECT count(*) FROM mine')]).toEqual([40_000, 40_000]);
  });
});

test("another program's tables and views outlast every rewrite, and its statistics keep nothing forgotten", async () => {
  const { space, db } = await storedWith(10);
  space.ok(['import', space.write('b.log', numbered(0, 1, 'private').replace('192.0.2.1', '198.51.100.7'))]);
  new Sqlite(db)
    .exec(`CREATE TABLE notes AS SELECT 'kept' AS text; CREATE VIEW mine AS SELECT text FROM notes, requests;
      CREATE INDEX by_path ON paths (raw); ANALYZE`)
    .close();
  space.ok(['forget', '--client', '198.51.100.7']);
  expect(readFileSync(db).includes('/private/')).toBe(false);
  for (const command of ['prune --before 2020-01-01', 'redact --anonymize', 'verify --repair', 'backup copy.db'])
    space.ok(command.split(' '));
  for (const file of [db, space.path('copy.db')])
    expect(space.column('SELECT text FROM mine', file)).toEqual(Array(10).fill('kept'));
});

describe('a copy of the one file is whole', () => {
  test('beside an import whose pipe is silent, and after SIGHUP', async () => {
    const { space, child, ended } = await midImport();
    await until(() => countInCopy(space) === 10);
    child.kill('SIGHUP');
    expect(await ended).toMatchObject({ status: 1, stderr: expect.stringContaining('Stopped') });
    expect([databaseFilesIn(space.dir), countInCopy(space)]).toEqual([AT_REST, 10]);
  });

  test('beside an idle follower, and after another command beside it', async () => {
    const space = workspace();
    started(space, ['import', '--follow', space.write('a.log', numbered(0, 3000))]);
    await until(() => space.count() === 3000 && statSync(`${space.db}-wal`).size === 0);
    expect(countInCopy(space)).toBe(3000);
    space.ok(['import', space.write('b.log', numbered(0, 10, 'b'))]);
    expect(countInCopy(space)).toBe(3010);
  });

  test('when another program was connected as the import ended', async () => {
    const { space, child, ended } = await midImport('--quiet');
    foreignReader(space.db).count();
    child.stdin.end(numbered(10, 20));
    expect(await ended).toEqual({ status: 0, stdout: '', stderr: '' });
    expect(countInCopy(space)).toBe(20);
  });

  test('when the import has waited for an older snapshot, and let other writers go on meanwhile', async () => {
    const { space, child, output, ended } = await midImport();
    const { reader, count } = foreignReader(space.db);
    reader.exec('BEGIN');
    count();
    child.stdin.end(numbered(10, 20));
    await until(() => /^Waiting for .* to finish reading/m.test(output.stderr));
    const next = started(space, ['import', '-']);
    next.child.stdin.write(numbered(0, 5, 'next'));
    await until(() => space.count() === 25);
    expect([count(), child.exitCode]).toEqual([10, null]);
    reader.close();
    expect((await ended).status).toBe(0);
    expect(countInCopy(space)).toBe(25);
  });

  test('or else the command exits 1, and the next finishes the job', async () => {
    const { space, child, ended } = await midImport('--wait', '0');
    const { reader, count } = foreignReader(space.db);
    reader.exec('BEGIN');
    count();
    child.stdin.end(numbered(10, 20));
    expect(await ended).toMatchObject({ status: 1, stderr: expect.stringContaining('only in the -wal file') });
    reader.close();
    space.ok(['status']);
    expect([databaseFilesIn(space.dir), countInCopy(space)]).toEqual([AT_REST, 20]);
  });

  test('after a server that stored a pipe was stopped', async () => {
    const space = workspace();
    const { child, output, ended } = started(space, ['serve', '--listen', '127.0.0.1:0', '--follow', '-']);
    child.stdin.write(numbered(0, 10));
    await until(() => output.stdout && space.count() === 10);
    child.kill('SIGTERM');
    expect((await ended).status).toBe(0);
    expect([databaseFilesIn(space.dir), countInCopy(space)]).toEqual([AT_REST, 10]);
  });
});

describeWith(['strace'], 'a power cut after the command', () => {
  test.each([
    ['alone', false],
    ['beside a reader that keeps the changes in the WAL', true],
  ])('finds every write of an import synced, %s', async (_, hasReader) => {
    const { space, db } = await storedWith(1);
    if (hasReader) {
      new Sqlite(db).exec('PRAGMA journal_mode = WAL').close();
      foreignReader(db).reader.exec('BEGIN; SELECT 1 FROM settings');
    }
    const prefix = ['strace', '-y', '-e', 'trace=pwrite64,fsync,fdatasync', '-o', 'trace'];
    const { status } = space.run(['import', '-', '--wait', '0'], { input: numbered(0, 10, 'piped'), prefix });
    expect([status, space.count()]).toEqual([hasReader ? 1 : 0, 11]);
    const calls = readFileSync(space.path('trace'), 'utf8').matchAll(/^(\w+)\(\d+<[^>]*logsieve\.(db|db-wal)>/gm);
    const lastCalls = Object.fromEntries([...calls].map(([, call, file]) => [file, call]));
    expect(Object.keys(lastCalls)).toContain('db-wal');
    expect(Object.values(lastCalls)).not.toContain('pwrite64');
  });
});

test('a writer that stays warns once of a WAL that a reader keeps from shrinking', async () => {
  const { db } = await storedWith(10);
  const told = [];
  await writing(db, { onWait: (...notice) => told.push(notice) }, async (session) => {
    const { reader } = foreignReader(db);
    reader.exec('BEGIN; SELECT 1 FROM settings');
    session.db.exec("UPDATE runs SET label = 'x'");
    // Bytes past the last change mean nothing to SQLite, and a sparse file takes no room.
    truncateSync(`${db}-wal`, 2 ** 29);
    await until(() => told.length > 0);
    reader.close();
    await until(() => statSync(`${db}-wal`).size === 0);
  });
  expect(told).toEqual([[expect.stringContaining('will grow until'), true]]);
});

describe('a WAL that release 1.1 started behind a reader', () => {
  function leftOnHold() {
    const space = workspace();
    for (const name of readdirSync(ON_HOLD))
      space.write(`old/${name.replace(/\.gz$/, '')}`, gunzipSync(readFileSync(join(ON_HOLD, name))));
    return { space, db: space.path('old/logsieve.db') };
  }

  test('is read whole, by any user', async () => {
    const { space, db } = leftOnHold();
    const args = ['top', 'status', '--db', db, '--format', 'json'];
    expect(JSON.parse(whileReadOnly(space, 'old', () => runUnprivileged(space, args)).stdout)[0].requests).toBe(20);
    expect(JSON.parse(space.ok(args))[0].requests).toBe(20);
    expect([databaseFilesIn(space.path('old')), countInCopy(space, db)]).toEqual([AT_REST, 20]);
  });

  test('is ended before anything is written, even if that means waiting for an idle connection', async () => {
    const { space, db } = leftOnHold();
    const { reader, count } = foreignReader(db);
    expect(count()).toBe(20);
    const onWait = () => reader.close();
    expect(await new Logsieve({ db }).import([space.write('a.log', numbered(0, 30))], { onWait })).toMatchObject({
      new: 10,
    });
    expect([reader.open, databaseFilesIn(space.path('old')), countInCopy(space, db)]).toEqual([false, AT_REST, 30]);
  });
});

describe('a user who may only read', () => {
  const total = (space) => {
    const { stdout, stderr } = runUnprivileged(space, ['top', 'status', '--db', 'shared/l.db', '--format', 'json']);
    expect(stderr).toBe('');
    return JSON.parse(stdout)[0].requests;
  };

  test('can while a writer is open, and is told why a change fails', async () => {
    const { space, db } = await storedWith(10, 'shared/l.db');
    await writing(db, {}, () => expect(whileReadOnly(space, 'shared', () => total(space))).toBe(10));
    expect(whileReadOnly(space, 'shared', () => runUnprivileged(space, ['import', 'a.log', '--db', db]))).toMatchObject(
      {
        status: 1,
        stderr: expect.stringContaining('permission to write'),
      },
    );
  });

  test('can when another program has left the file in WAL mode, and leaves nothing behind', async () => {
    const { space, db } = await storedWith(10, 'shared/l.db');
    new Sqlite(db).exec('PRAGMA journal_mode = WAL').close();
    const [bytes, files] = [readFileSync(db), readdirSync(space.dir, { recursive: true })];
    expect(whileReadOnly(space, 'shared', () => total(space))).toBe(10);
    // Where the directory is open to the reader, files of theirs would lock the owner out.
    chmodSync(db, 0o444);
    expect(total(space)).toBe(10);
    expect(readFileSync(db).equals(bytes)).toBe(true);
    expect(readdirSync(space.dir, { recursive: true })).toEqual(files);
  });
});

describe('waiting', () => {
  test('for another writer names it, and has a limit', async () => {
    const { space, importUpTo } = await storedWith(1);
    const { child, ended } = space.start(['import', '-', '--label', 'secret']);
    child.stdin.write(numbered(0, 1));
    await until(() => space.count() === 2);
    const holder = NAMES_HOLDERS ? `logsieve import (process ${child.pid})` : 'another logsieve';
    const told = [];
    await expect(importUpTo(2, { waitMs: 600, onWait: (message) => told.push(message) })).rejects.toThrow(
      `for ${holder}, which has locked`,
    );
    expect(told).toEqual([`Waiting for ${holder} to finish writing to ${space.db}.`]);
    child.stdin.end();
    await ended;
  });

  test.each(['IMMEDIATE', 'EXCLUSIVE'])('for another program in an %s transaction ends when it does', async (kind) => {
    const { db, importUpTo } = await storedWith(1);
    const other = new Sqlite(db).exec(`BEGIN ${kind}; UPDATE runs SET label = 'other'`);
    const onWait = (message) => {
      if (NAMES_HOLDERS) expect(message).toContain(`(process ${process.pid})`);
      other.exec('COMMIT').close();
    };
    expect(await importUpTo(3, { onWait })).toMatchObject({ new: 2 });
    expect(other.open).toBe(false);
  });
});

describe('the lock file', () => {
  const accessOf = (path) => (({ mode, uid, gid }) => ({ mode, uid, gid }))(statSync(path));

  test("follows the database's owner and permissions, whatever the umask", async () => {
    const { db, importUpTo } = await storedWith(1);
    expect(accessOf(`${db}-lock`)).toEqual(accessOf(db));
    chmodSync(db, 0o666);
    if (IS_ROOT) chownSync(db, NOBODY, NOBODY);
    await importUpTo(2);
    expect(accessOf(`${db}-lock`)).toEqual(accessOf(db));
  });

  test('is replaced when it would lock out a user who may write to the database', async () => {
    const { space, db } = await storedWith(1);
    chmodSync(`${db}-lock`, 0);
    space.write('a.log', numbered(0, 2));
    expect(runUnprivileged(space, ['import', 'a.log', '--quiet'])).toEqual({ status: 0, stdout: '', stderr: '' });
    expect(space.count()).toBe(2);
  });
});
