import { once } from 'node:events';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Sqlite from 'better-sqlite3';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Logsieve } from '../../dist/index.js';
import { askReadersToGiveWay, isWriterAsking } from '../../dist/store/sessions/giving-way.js';
import { writing } from '../../dist/store/sessions/session.js';
import { lockHolders } from '../../dist/store/sqlite/lock-holders.js';
import { sharedWorkspace, workspace } from '../support/fixtures.js';
import { logLine, numbered } from '../support/logs.js';
import { AT_REST, countInCopy, databaseFilesIn } from '../support/other-programs.js';
import { makeReadOnly, UNPRIVILEGED } from '../support/read-only-user.js';
import { until } from '../support/workspace.js';

const LINES = 5000;
const made = sharedWorkspace();
const probes = Array.from({ length: LINES }, (_, i) => logLine({ target: `/${i}/.env?email=hush` })).join('');

beforeAll(() => new Logsieve({ db: made.db }).import(made.write('a.log', probes)));

/** A large database is too large for a query to copy it to memory. */
function stored({ isLarge = false } = {}) {
  const space = workspace();
  const db = space.path('data/logsieve.db');
  for (const name of ['data', 'tmp']) mkdirSync(space.path(name));
  space.env.TMPDIR = space.path('tmp');
  copyFileSync(made.db, db);
  if (isLarge) new Sqlite(db).exec('CREATE TABLE padding AS SELECT zeroblob(17 << 20)').close();
  space.db = db;
  return { space, sieve: new Logsieve({ db }), more: space.write('b.log', numbered(0, 10)) };
}

function started(space, args, prefix) {
  const running = space.start([...args, '--db', space.db], {}, prefix);
  onTestFinished(() => void running.child.kill('SIGKILL'));
  return running;
}

/** Starts a command, as a user who may only read, whose output nobody reads after the first piece. */
async function intoPager(space, args) {
  const restore = makeReadOnly(space, 'data');
  const running = started(space, args, UNPRIVILEGED);
  await once(running.child.stdout, 'data');
  running.child.stdout.pause();
  restore();
  return running;
}

const JSONL = ['--format', 'jsonl'];

test.each([
  [['requests', '--limit', '0'], false],
  [['export'], false],
  [['triage', '--details', '--limit', '0'], false],
  [['query', 'SELECT * FROM requests'], false],
  [['query', 'SELECT * FROM requests'], true],
])('%j in a pager holds up no import and no erasure, and ends with its own snapshot', async (args, isLarge) => {
  const { space, sieve, more } = stored({ isLarge });
  const undisturbed = space.ok([...args, ...JSONL, '--db', space.db]);
  const { child, ended } = await intoPager(space, [...args, ...JSONL]);
  expect(await sieve.import(more, { waitMs: 0 })).toMatchObject({ new: 10 });
  await sieve.redact({ redactParams: 'email', waitMs: 0 });
  expect(readFileSync(space.db).includes('hush')).toBe(false);
  expect([databaseFilesIn(space.path('data')), countInCopy(space)]).toEqual([AT_REST, LINES + 10]);
  await until(() => readdirSync(space.path('tmp')).length === 0);
  expect(child.exitCode).toBe(null);
  child.stdout.resume();
  const { status, stdout } = await ended;
  expect([status, stdout.length, stdout === undisturbed]).toEqual([0, undisturbed.length, true]);
});

test('triage --new in a pager holds up no import, and shows everything once', async () => {
  const { space, sieve, more } = stored();
  const args = ['triage', '--new', '--details', '--limit', '0', ...JSONL];
  const { child, ended } = started(space, args);
  await once(child.stdout, 'data');
  child.stdout.pause();
  expect(await sieve.import(more, { waitMs: 0 })).toMatchObject({ new: 10 });
  child.stdout.resume();
  expect((await ended).status).toBe(0);
  expect(space.ok([...args, '--db', space.db])).toBe('');
});

test('a pager neither delays a follower, nor keeps the file beside it from becoming whole', async () => {
  const { space } = stored();
  started(space, ['import', '--follow', 'b.log']);
  await until(() => space.count() === LINES + 10);
  const { child, ended } = started(space, ['export']);
  await once(child.stdout, 'data');
  child.stdout.pause();
  space.write('b.log', numbered(0, 20));
  await until(() => countInCopy(space) === LINES + 20);
  child.stdout.resume();
  expect((await ended).stdout.trim().split('\n').length).toBe(LINES + 10);
});

test('a program may write in the middle of its own reading, which still adds up', async () => {
  const { space, sieve, more } = stored();
  const paths = new Set();
  for await (const { path } of sieve.requests({ limit: 0 })) {
    if (paths.add(path).size === 700) await sieve.import(more, { waitMs: 0 });
  }
  expect(paths.size).toBe(LINES);
  await sieve.read({}, async (view) => {
    const [before, revision] = [await view.top('prefix:1'), await view.revision()];
    await sieve.undo(1, { waitMs: 0 });
    expect([await view.top('prefix:1'), await view.revision()]).toEqual([before, revision]);
  });
  expect(countInCopy(space)).toBe(10);
});

test('readers that always overlap let a writer in', async () => {
  const { sieve, more } = stored();
  // Each lets go only once the next has begun, and too soon to notice a writer.
  let isDone = false;
  let release = () => {};
  const read = () =>
    sieve.read({}, () => {
      release();
      return new Promise((resolve) => {
        release = resolve;
        if (isDone) resolve();
      });
    });
  // The first call loads the code that reads.
  await sieve.revision();
  const readers = [read()];
  const relay = setInterval(() => readers.push(read()), 20);
  await until(() => readers.length > 10);
  const imported = await sieve.import(more, { waitMs: 0 }).finally(() => clearInterval(relay));
  isDone = true;
  release();
  await Promise.all(readers);
  expect(imported.new).toBe(10);
});

test('a reader with no place for its copy is waited for, and answers right', async () => {
  const { space, sieve, more } = stored();
  space.env.TMPDIR = space.path('missing');
  const { child, ended } = await intoPager(space, ['export']);
  expect(await sieve.import(more, { onWait: () => child.stdout.resume() })).toMatchObject({ new: 10 });
  expect((await ended).stdout.trim().split('\n').length).toBe(LINES);
});

test("a killed writer's request to give way lapses", () => {
  const { db } = stored().space;
  askReadersToGiveWay(db);
  expect(isWriterAsking(db)).toBe(true);
  utimesSync(`${db}-wait`, 0, 0);
  expect(isWriterAsking(db)).toBe(false);
});

test('a download that the browser has stalled holds up no import', async () => {
  const { space, sieve, more } = stored();
  const long = numbered(0, 20_000, 'x'.repeat(1000));
  await sieve.import(space.write('long.log', long));
  const { output } = started(space, ['serve', '--listen', '127.0.0.1:0']);
  await until(() => output.stdout.includes('\n'));
  const url = new URL(output.stdout.trim());
  const download = await fetch(`${url.origin}/api/requests${url.search}&format=csv`);
  expect(await sieve.import(more, { waitMs: 0 })).toMatchObject({ new: 10 });
  expect((await download.text()).trim().split('\n').length).toBe(1 + LINES + 20_000);
});

describe('a query of a large database', () => {
  test.skipIf(process.platform !== 'linux')('that never ends holds up no import', async () => {
    const { space, sieve, more } = stored({ isLarge: true });
    const endless = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM hits, n';
    const { child } = started(space, ['query', endless]);
    // The command and the process that runs its SQL.
    await until(() => lockHolders([space.db]).length === 2);
    expect(await sieve.import(more, { waitMs: 0 })).toMatchObject({ new: 10 });
    expect([countInCopy(space), child.exitCode]).toEqual([LINES + 10, null]);
  });

  async function idsAroundImport(sql) {
    const { sieve, more } = stored({ isLarge: true });
    return sieve.streamQuery(sql, {}, async ({ batches }) => {
      const ids = [];
      for await (const batch of batches) {
        if (ids.length === 0) await sieve.import(more, { waitMs: 0 });
        ids.push(...batch.map(([id]) => id));
      }
      return ids;
    });
  }

  test('in a random order gives each row once', async () => {
    const ids = await idsAroundImport('SELECT id FROM hits ORDER BY random()');
    expect([ids.length, new Set(ids).size]).toEqual([LINES, LINES]);
  });

  test('fails rather than join the rows of two different runs', async () => {
    await expect(idsAroundImport("SELECT strftime('%f') FROM hits")).rejects.toThrow('gave other rows');
  });
});

test('a push that waits for its server holds up no import, and what changed meanwhile goes with the next', async () => {
  const { space, sieve, more } = stored();
  const inserts = [];
  let meanwhile = async () => {
    meanwhile = async () => {};
    await sieve.import(more, { waitMs: 0 });
    await sieve.redact({ redactParams: 'email', waitMs: 0 });
  };
  // It stands in for a server that has the tables and takes whatever it is sent.
  const server = createServer(async (request, response) => {
    const body = await text(request);
    if (request.url.includes('INSERT')) {
      inserts.push(body);
      await meanwhile();
    }
    if (body.includes('system.settings')) response.write('value\nString\nreadonly=0\n');
    else if (body.includes('system.tables'))
      response.write(
        'a\tb\tc\td\te\nString\tString\tUInt32\tString\tString\n\t\t0\t\trequest_rows ReplacingMergeTree\n',
      );
    else if (body.startsWith('SELECT')) response.write('value\nString\n');
    response.end();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const pusher = new Logsieve({ db: space.db, clickhouse: `http://127.0.0.1:${server.address().port}` });
  expect(await pusher.push()).toMatchObject({ sent: LINES });
  expect(await pusher.push()).toMatchObject({ sent: LINES + 10 });
  expect(inserts.map((rows) => rows.includes('hush'))).toEqual([true, false]);
  expect(await pusher.push()).toMatchObject({ sent: 0 });
});

test('a long wait is reported under --quiet, and --wait ends it', async () => {
  const { space, more } = stored();
  await writing(space.db, {}, async () => {
    const [waiting, impatient] = ['1m', '0.5s'].map((wait) =>
      started(space, ['import', more, '--quiet', '--wait', wait]),
    );
    expect(await impatient.ended).toMatchObject({ status: 1, stderr: expect.stringMatching(/^Gave up .*--wait\.\n$/) });
    await until(() => waiting.output.stderr);
    expect(waiting.output.stderr).toMatch(/^Still waiting for .* The limit is 60 s/);
    waiting.child.kill('SIGTERM');
    expect((await waiting.ended).status).toBe(1);
  });
});
