import { randomBytes } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { Logsieve } from '../../dist/index.js';
import { arrivalsSince, markArrivals } from '../../dist/store/chunks/arrivals.js';
import { filesHolding } from '../support/file-search.js';
import { workspace } from '../support/fixtures.js';
import { startFollower } from '../support/follower.js';
import { logLine, numbered, TRAFFIC_FORMAT, textOf, traffic } from '../support/logs.js';
import { until } from '../support/workspace.js';

const chunkCount = (space) => space.column('SELECT count(*) FROM chunks')[0];

test('a log that is followed in pieces cut anywhere is stored as if it had been imported at once', async () => {
  const [space, once] = [workspace(), workspace()];
  const text = `${textOf(traffic({ count: 60 }))}\nnot a request\n${textOf(traffic({ count: 60, seed: 2 }))}`;
  const log = space.write('a.log', '');
  const follower = await startFollower(space, [log], { logFormat: TRAFFIC_FORMAT });
  for (let at = 0, step = 0; at < text.length; step++) {
    // Every third piece ends just before a newline.
    const end = step % 3 ? at + 1 + ((step * 97) % 400) : text.indexOf('\n', at + 1);
    appendFileSync(log, text.slice(at, end < 0 ? undefined : end), 'latin1');
    await follower.poll();
    at = end < 0 ? text.length : end;
  }
  await follower.stop();
  const sieves = [space, once].map(({ db }) => new Logsieve({ db }));
  await sieves[1].import(log, { logFormat: TRAFFIC_FORMAT });
  for (const sql of [
    'SELECT lines, length, first_hash, last_hash, first_time, last_time, requests, min_time, max_time, timed, growing FROM chunks',
    'SELECT line, time, client, target, flags, status, bytes, duration_ms, user_agent, extra FROM requests',
    'SELECT * FROM rejected_lines',
    'SELECT line, rule, severity FROM findings JOIN requests ON id = request_id ORDER BY 1, 2',
  ])
    expect(space.sql(sql)).toEqual(once.sql(sql));
  expect(await sieves[0].report()).toEqual(await sieves[1].report());
  expect(await sieves[0].verify()).toMatchObject({ ok: true, requests: 120 });
});

test('a slow pipe fills one chunk too', async () => {
  const space = workspace();
  const { child, ended } = space.start(['import', '-']);
  for (const n of [0, 1]) {
    child.stdin.write(numbered(n, n + 1));
    await until(() => space.count() === n + 1);
  }
  child.stdin.end(numbered(2, 3));
  await ended;
  expect(space.sql('SELECT lines, growing FROM chunks')).toEqual([{ lines: 3, growing: 0 }]);
});

test('two followers of one log, and two logs that begin alike, count exactly', async () => {
  const space = workspace();
  const header = '#Fields: date time cs-uri sc-status\n';
  const logs = ['a', 'b'].map((name) => space.write(`${name}.log`, header));
  const followers = [await startFollower(space, logs), await startFollower(space, logs)];
  const written = [];
  for (let n = 0; n < 24; n++) {
    await followers[n % 5 < 3 ? 0 : 1].poll();
    appendFileSync(logs[n % 3 ? 0 : 1], `2026-03-01 10:00:${10 + n} /${n} 200\n`);
    written.push(`/${n}`);
  }
  for (const follower of followers) await follower.stop();
  expect(space.column('SELECT path FROM requests ORDER BY time_ms')).toEqual(written);
});

test.each(
  ['PK\x03\x04 noise', '[{"a": 1}]', '\x1f\x8b noise', '\xef\xbb\xbfnoise', `${'x'.repeat(257)}ustar`].map((line) => [
    JSON.stringify(line.slice(-12)),
    line,
  ]),
)('a new line that looks like the start of another kind of file is only a line: %s', async (_, line) => {
  const space = workspace();
  const log = space.write('a.log', numbered(0, 2));
  const follower = await startFollower(space, [log]);
  await follower.poll();
  appendFileSync(log, `${line}\n${numbered(2, 3)}`, 'latin1');
  expect(await follower.stop()).toMatchObject({ new: 3, rejected: 1 });
  expect(await new Logsieve({ db: space.db }).import(log)).toMatchObject({ new: 0, known: 4 });
});

test('a live reader gets each request once, whichever log grew and however its line came', async () => {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  const [a, b, c] = ['a', 'b', 'c'].map((name) => space.write(`${name}.log`, numbered(0, 1, name)));
  const follower = await startFollower(space, [a, b]);
  await follower.poll();
  const db = new Sqlite(space.db, { readonly: true });
  let mark = markArrivals(db);
  const arrived = () => {
    const found = arrivalsSince(db, mark);
    mark = found.mark;
    return found.ranges.flatMap((range) =>
      db.prepare('SELECT path FROM requests WHERE id BETWEEN ? AND ?').pluck().all(range),
    );
  };
  const afterWriting = async (log, text) => {
    appendFileSync(log, text);
    await (log === c ? sieve.import(c) : follower.poll());
    return arrived();
  };
  expect(arrived()).toEqual([]);
  expect(await afterWriting(b, numbered(1, 2, 'b'))).toEqual(['/b/1']);
  expect(await afterWriting(a, numbered(1, 3, 'a').slice(0, -4))).toEqual(['/a/1']);
  expect(await afterWriting(a, '.0"\n')).toEqual(['/a/2']);
  // Nobody is following this one, so its last line may never be finished.
  expect(await afterWriting(c, numbered(1, 2, 'c').slice(0, -4))).toEqual(['/c/0', '/c/1']);
  expect(await afterWriting(c, `.0"\n${numbered(2, 3, 'c')}`)).toEqual(['/c/2']);
  db.close();
  await follower.stop();
});

const aged = (hours, name) => logLine({ target: `/${name}`, time: Date.now() - hours * 3_600_000 });

test('--keep prunes what is stored and what is read, and those lines stay known', () => {
  const space = workspace();
  space.ok(['import', space.write('a.log', aged(50, 'old-a') + aged(1, 'a'))]);
  space.write('b.log', aged(30, 'old-b') + aged(23, 'b'));
  expect(space.json(['import', 'b.log', '--keep', '1d'])).toMatchObject({ new: 2, pruned: 2 });
  expect(space.json(['import', 'a.log', 'b.log'])).toMatchObject({ new: 0, known: 4 });
  expect(space.column('SELECT path FROM requests ORDER BY 1')).toEqual(['/a', '/b']);
  expect(filesHolding(space, '/old-')).toEqual([]);
});

test('a database that was pruned empty says how its lines come back, and they do', () => {
  const space = workspace();
  space.ok(['import', space.write('a.log', aged(50, 'old')), '--keep', '1d']);
  expect(space.run(['top', 'path']).stderr).toMatch(/they were pruned.*first undo/);
  space.ok(['undo', 'last']);
  expect(space.run(['top', 'path']).stderr).toContain('no requests yet');
  expect(space.json(['import', 'a.log'])).toMatchObject({ new: 1 });
});

test("prune counts what a follower has written in the database's size", async () => {
  const space = workspace();
  const old = Array.from({ length: 3000 }, (_, i) => aged(50, randomBytes(20).toString('hex') + i));
  const follower = await startFollower(space, [space.write('a.log', old.join('') + aged(0, 'young'))]);
  await follower.poll();
  // The follower may move its pages from the WAL into the file at any moment, so the sizes of the two files tell nothing.
  const [written] = space.column('SELECT page_count * page_size FROM pragma_page_count, pragma_page_size');
  const { size_before, size_after } = await new Logsieve({ db: space.db }).prune({ keep: '1d' });
  await follower.stop();
  expect(size_before).toBeGreaterThanOrEqual(written);
  expect(size_after).toBeLessThan(size_before);
});

test('a follower prunes and erases lines as they grow old, although nothing is written', async () => {
  const space = workspace();
  const log = space.write('a.log', aged(2, 'old') + aged(1 - 2 / 3600, 'old-soon') + aged(0, 'young'));
  const follower = await startFollower(space, [log], { keep: '1h' });
  await until(async () => {
    await follower.poll();
    return space.count() === 1 && filesHolding(space, '/old').length === 0;
  });
  appendFileSync(log, aged(0, 'younger'));
  expect(await follower.stop()).toMatchObject({ new: 4, pruned: 2 });
  expect([chunkCount(space), ...space.column('SELECT path FROM requests')]).toEqual([1, '/young', '/younger']);
});

test('pruning takes no recent line that has no time yet, however long the follower has run', async () => {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  const recent = aged(0, 'recent');
  const log = space.write('a.log', `${aged(50, 'old')}not a request\n${recent.slice(0, 9)}`);
  const follower = await startFollower(space, [log]);
  await follower.poll();
  new Sqlite(space.db).exec('UPDATE runs SET started_ms = 0').close();
  for (const removed of [1, 0]) expect(await sieve.prune({ keep: '1d' })).toMatchObject({ removed });
  expect(space.column('SELECT line FROM rejected_lines')).toEqual([2, 3]);
  await sieve.prune({ before: new Date(Date.now() + 1000) });
  expect(space.column('SELECT line FROM rejected_lines')).toEqual([]);
  appendFileSync(log, recent.slice(9));
  await follower.stop();
  expect(space.column('SELECT path FROM requests')).toEqual(['/recent']);
});

const W3C = '#Version: 1.0\n#Fields: date time c-ip cs-uri-stem sc-status\n';

test.each([
  ['one line', (n) => numbered(n, n + 1)],
  ['one line at the same time', (n) => logLine({ client: `192.0.2.${n % 250}`, target: `/${n % 7}`, bytes: n })],
  ['a header and one line', (n) => `${W3C}2026-03-01 10:00:00 192.0.2.1 /${n} 200\n`],
])('many files of %s count exactly, with or without their newline, and followed', async (_, content) => {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  const write = (cut) => {
    for (let n = 270; n > 0; n--) space.write(`logs/${1000 - n}`, cut(content(n)));
  };
  write((text) => text.trim());
  expect(await sieve.import(space.path('logs'))).toMatchObject({ new: 270 });
  write((text) => text);
  expect(await (await startFollower(space, [space.path('logs')])).stop()).toMatchObject({ new: 0 });
  write((text) => text.slice(0, -3));
  expect(await sieve.import(space.path('logs'))).toMatchObject({ new: 0 });
  expect(space.count()).toBe(270);
});
