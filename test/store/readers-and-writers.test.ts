import {
  chmodSync,
  chownSync,
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  truncateSync,
} from 'node:fs';
import Sqlite from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { importLogs, Reports } from '../../dist/index.js';
import { writing } from '../../dist/store/sessions/session.js';
import { workspace } from '../support/fixtures.js';
import { numbered } from '../support/logs.js';
import { IS_ROOT, NOBODY, runUnprivileged, whileReadOnly } from '../support/read-only-user.js';
import { until } from '../support/workspace.js';

const COUNT = 'SELECT count(*) FROM requests';
const NAMES_HOLDERS = existsSync('/proc/locks');

async function storedWith(lines, name = 'logsieve.db') {
  const space = workspace();
  const db = space.path(name);
  const importUpTo = (to, options = {}) => importLogs([space.write('a.log', numbered(0, to))], { db, ...options });
  await importUpTo(lines);
  return { space, db, importUpTo };
}

/** Another program's connection. */
function foreignReader(db) {
  const reader = new Sqlite(db, { readonly: true });
  onTestFinished(() => reader.close());
  return { reader, count: () => reader.prepare(COUNT).pluck().get() };
}

function countInCopy(space) {
  copyFileSync(space.db, space.path('copy.db'));
  const copy = new Sqlite(space.path('copy.db'));
  onTestFinished(() => copy.close());
  expect(copy.pragma('integrity_check', { simple: true })).toBe('ok');
  return copy.prepare(COUNT).pluck().get();
}

const filesOf = (space) => readdirSync(space.dir).filter((name) => name.startsWith('logsieve.db'));
const AT_REST = ['logsieve.db', 'logsieve.db-lock'];

describe('a reader that began before the writer', () => {
  test('stops no import, keeps its snapshot through large ones, and the file is whole once it ends', async () => {
    const { space, db, importUpTo } = await storedWith(10);
    const { reader, count } = foreignReader(db);
    reader.exec('BEGIN; SELECT 1 FROM settings');
    const told = [];
    // More than SQLite would let pass without a checkpoint, and a second writer that must know not to run one.
    await writing(db, {}, (session) => session.db.exec('CREATE TABLE big AS SELECT zeroblob(12e6); DROP TABLE big'));
    await importUpTo(2000, { onWait: (message, isLong) => told.push([message, isLong]) });
    expect((await new Reports({ db }).overview()).totals.requests).toBe(2000);
    expect(count()).toBe(10);
    expect(reader.pragma('integrity_check', { simple: true })).toBe('ok');
    expect(told).toEqual([[expect.stringContaining('logsieve backup'), false]]);
    reader.exec('COMMIT');
    await until(() => filesOf(space).length === AT_REST.length);
    // The connection never saw the WAL, and must not answer from its cache.
    expect(count()).toBe(2000);
    expect(countInCopy(space)).toBe(2000);
  });

  test('sees its cache go stale even when the file has not grown', async () => {
    const { space, db } = await storedWith(10);
    const { reader } = foreignReader(db);
    const label = () => reader.prepare('SELECT label FROM runs').pluck().get();
    reader.exec('BEGIN');
    expect(label()).toBe('');
    await writing(db, {}, (session) => session.db.exec("UPDATE runs SET label = 'x'"));
    reader.exec('COMMIT');
    await until(() => filesOf(space).length === AT_REST.length);
    expect(label()).toBe('x');
  });

  test('keeps the WAL of a writer that stays open, with one warning, only until it ends', async () => {
    const { space, db } = await storedWith(10);
    const { reader } = foreignReader(db);
    reader.exec('BEGIN; SELECT 1 FROM settings');
    await writing(db, {}, async (session) => {
      expect(await session.flush(0)).toBe(false);
      // Bytes past the last change mean nothing to SQLite, and a sparse file takes no room.
      truncateSync(`${db}-wal`, 2 ** 29);
      const told = [];
      for (let turn = 0; turn < 2; turn++) await session.acquire({ onWait: (...notice) => told.push(notice) });
      expect(told).toEqual([[expect.stringContaining('will grow until'), true]]);
      session.release();
      reader.close();
      await until(() => !existsSync(`${db}-hold`));
      await session.acquire({});
      session.db.exec("UPDATE runs SET label = 'x'");
      expect(await session.flush(0)).toBe(true);
    });
    expect(filesOf(space)).toEqual(AT_REST);
  });
});

describe('a copy of the one file is whole', () => {
  async function midImport() {
    const space = workspace();
    const running = space.start(['import', '-', '--quiet']);
    running.child.stdin.write(numbered(0, 10));
    await until(() => space.count() === 10);
    return { space, ...running };
  }

  test('when a reader was connected as the import ended', async () => {
    const { space, child, ended } = await midImport();
    const { reader, count } = foreignReader(space.db);
    count();
    child.stdin.end(numbered(10, 20));
    expect(await ended).toEqual({ status: 0, stdout: '', stderr: '' });
    reader.close();
    expect(countInCopy(space)).toBe(20);
  });

  test('soon after a reader that outlasted the import', async () => {
    const { space, child, ended } = await midImport();
    const { reader, count } = foreignReader(space.db);
    reader.exec('BEGIN');
    count();
    child.stdin.end(numbered(10, 20));
    expect(await ended).toEqual({ status: 0, stdout: '', stderr: '' });
    reader.close();
    await until(() => !statSync(`${space.db}-wal`, { throwIfNoEntry: false })?.size);
    expect(countInCopy(space)).toBe(20);
  });

  test('after SIGHUP', async () => {
    const { space, child, ended } = await midImport();
    child.kill('SIGHUP');
    expect(await ended).toMatchObject({ status: 1, stderr: expect.stringContaining('Stopped') });
    expect(filesOf(space)).toEqual(AT_REST);
    expect(countInCopy(space)).toBe(10);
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
