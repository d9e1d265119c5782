import { execFileSync } from 'node:child_process';
import { appendFileSync, createWriteStream, mkdirSync, readdirSync, renameSync, rmSync, truncateSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Logsieve } from '../../src/index.js';
import { workspace } from '../support/fixtures.js';
import { logLine, numbered, T0 } from '../support/logs.js';
import { until } from '../support/workspace.js';

/** Runs an operation that follows, in the background. Resolves once it has begun. */
async function following(start) {
  const stop = new AbortController();
  const batches = start(stop.signal);
  const items = [...(await batches.next()).value];
  const ended = (async () => {
    for await (const batch of batches) items.push(...batch);
  })();
  const end = () => {
    stop.abort();
    return ended;
  };
  onTestFinished(() => end().catch(() => {}));
  return { items, ended, end };
}

/** A follower that writes to the workspace's database. */
async function writer(space, paths) {
  const stop = new AbortController();
  const ended = new Logsieve({ db: space.db }).follow(paths, { signal: stop.signal });
  onTestFinished(() => {
    stop.abort();
    return ended;
  });
  await until(() => space.count() > 0);
}

const paths = (from, to, name = 'n') => Array.from({ length: to - from }, (_, i) => `/${name}/${from + i}`);
const pathsOf = (items) => items.map(({ path }) => path);
const probe = (i, more) => logLine({ target: `/${i}?f=../../../etc/passwd`, status: 404, ...more });

describe('requests', () => {
  test('each comes once from two growing logs, however it is dated and whenever its line is finished', async () => {
    const space = workspace();
    const [whole] = numbered(30, 31).split('\n');
    const logs = [space.write('a.log', numbered(0, 30) + whole), space.write('b.log', numbered(0, 1, 'b'))];
    await writer(space, logs);
    await until(() => space.count() === 32);
    const sieve = new Logsieve({ db: space.db });
    const { items } = await following((signal) => sieve.followRequests({ signal, filters: { 'not-status': 500 } }));
    expect(pathsOf(items)).toEqual(paths(20, 30));
    appendFileSync(logs[1], logLine({ target: '/late', time: T0 - 9e9 }) + logLine({ status: 500 }));
    await until(() => items.length === 11);
    appendFileSync(logs[0], `\n${numbered(31, 5000)}${logLine().repeat(2)}`);
    await until(() => items.length >= 4983);
    expect(pathsOf(items)).toEqual([...paths(20, 30), '/late', ...paths(30, 5000), '/', '/']);
  });

  test('tail, since and limit choose where it starts and ends', async () => {
    const space = workspace();
    const sieve = new Logsieve({ db: space.db });
    await sieve.import(space.write('a.log', numbered(0, 30)));
    const first = async (options) =>
      pathsOf((await following((signal) => sieve.followRequests({ signal, ...options }))).items);
    expect(await first({ tail: 0 })).toEqual([]);
    expect(await first({ tail: 2, filters: { path: '/n/1*' } })).toEqual(paths(18, 20));
    expect(await first({ filters: { since: new Date(T0 + 5000) } })).toEqual(paths(5, 30));
    const limited = await following(() => sieve.followRequests({ limit: 3 }));
    await limited.ended;
    expect(pathsOf(limited.items)).toEqual(paths(20, 23));
  });

  test('a caller that has stalled holds up no writer, and misses nothing', async () => {
    const space = workspace();
    const sieve = new Logsieve({ db: space.db });
    await sieve.import(space.write('a.log', numbered(0, 2500)));
    const batches = sieve.followRequests({ tail: 2500, limit: 2510 });
    const items = (await batches.next()).value;
    await sieve.import(space.write('b.log', numbered(0, 10, 'b')), { waitMs: 0 });
    expect(readdirSync(space.dir).filter((name) => /-(?:wal|hold)$/.test(name))).toEqual([]);
    for await (const batch of batches) items.push(...batch);
    expect(pathsOf(items)).toEqual([...paths(0, 2500), ...paths(0, 10, 'b')]);
  });

  test('from a file, it goes on across both kinds of rotation', async () => {
    const space = workspace();
    const log = space.write('a.log', numbered(0, 2));
    const { items } = await following((signal) => new Logsieve({ from: log }).followRequests({ signal }));
    appendFileSync(log, numbered(2, 4));
    renameSync(log, `${log}.1`);
    appendFileSync(`${log}.1`, numbered(4, 6));
    await until(() => items.length >= 6);
    space.write('a.log', numbered(6, 9));
    await until(() => items.length >= 9);
    truncateSync(log);
    appendFileSync(log, numbered(9, 11));
    await until(() => items.length >= 11);
    expect(pathsOf(items)).toEqual(paths(0, 11));
  });

  test('from a named pipe, it waits for a writer and ends with it', async () => {
    const pipe = workspace().path('pipe');
    execFileSync('mkfifo', [pipe]);
    const { items, ended } = await following((signal) => new Logsieve({ from: pipe }).followRequests({ signal }));
    createWriteStream(pipe).end(numbered(0, 15));
    await ended;
    expect(pathsOf(items)).toEqual(paths(0, 15));
  });

  test('a database that is replaced ends it with a reason', async () => {
    const space = workspace();
    const sieve = new Logsieve({ db: space.db });
    await sieve.import(space.write('a.log', numbered(0, 2)));
    const { ended } = await following((signal) => sieve.followRequests({ signal }));
    rmSync(space.db);
    await expect(ended).rejects.toThrow(/removed or replaced|no database/i);
  });

  test.each([
    [{ from: '/no/such.log' }, /no such file[^.]*\. Check the path\.$/],
    [{ from: ['-', 'a.log'] }, /only be followed alone/],
    [{ from: { paths: import.meta.filename, logFormat: 'nonsense' } }, /nonsense/],
    [{ clickhouse: 'http://127.0.0.1:9' }, /--follow cannot be used with --clickhouse/],
  ])('%j is refused', async (settings, message) => {
    await expect(new Logsieve(settings).followRequests().next()).rejects.toThrow(message);
    await expect(new Logsieve(settings).followFindings().next()).rejects.toThrow(message);
  });
});

describe('findings', () => {
  const named = ({ line, rule, place }) => `${line} ${rule} ${place}`;

  test('each comes once, also one that an old request earns later or that was on an unfinished line', async () => {
    const space = workspace();
    const guess = (i) =>
      logLine({ client: '203.0.113.9', time: T0 + i * 1000, method: 'POST', target: '/wp-login.php' });
    const log = space.write('a.log', probe(0) + guess(0) + probe(1).slice(0, -1));
    await writer(space, log);
    const sieve = new Logsieve({ db: space.db });
    const { items } = await following((signal) => sieve.followFindings({ signal }));
    expect(items.filter(({ line }) => line !== 1)).toEqual([]);
    appendFileSync(log, '\n');
    for (let round = 0; round < 3; round++) {
      appendFileSync(log, Array.from({ length: 30 }, (_, i) => guess(1 + round * 30 + i)).join(''));
      appendFileSync(log, probe(`old${round}`, { time: T0 - 9e9 }));
      await until(() => items.some(({ url }) => url.startsWith(`/old${round}`)));
    }
    const stored = [];
    await until(async () => {
      stored.length = 0;
      for await (const finding of sieve.findings()) stored.push(named(finding));
      return stored.length > 90 && stored.every((name) => items.map(named).includes(name));
    });
    expect(items.map(({ line }) => line)).toEqual(expect.arrayContaining([1, 2, 3]));
    expect(new Set(items.map(named)).size).toBe(items.length);
  });

  test('a half-written line that one import stores and the next finishes is given once', async () => {
    const space = workspace();
    const sieve = new Logsieve({ db: space.db });
    const log = space.write('a.log', logLine());
    await sieve.import(log);
    const findings = await following((signal) => sieve.followFindings({ signal, ruleIds: ['path-traversal'] }));
    const requests = await following((signal) => sieve.followRequests({ signal }));
    const line = probe(1, { tail: ' 0.123' });
    for (const [part, count] of [
      [line.slice(0, -3), 1],
      [line.slice(-3) + probe(2), 2],
    ]) {
      appendFileSync(log, part);
      await sieve.import(log);
      await until(() => findings.items.length >= count && requests.items.length > count);
    }
    expect(findings.items.map(({ line }) => line)).toEqual([2, 3]);
    expect(pathsOf(requests.items)).toEqual(['/', '/1', '/2']);
  });
});

describe('the commands', () => {
  test('requests --follow prints decoded lines as another process stores them, and ends well on Ctrl-C', async () => {
    const space = workspace();
    space.ok(['import', space.write('a.log', logLine({ target: '/gr%F6%DFe' }))]);
    const { child, output, ended } = space.start(['requests', '--follow', '--columns', 'status,url']);
    await until(() => output.stdout.includes('größe'));
    appendFileSync(space.path('a.log'), logLine({ target: '/%1b[2J', status: 404 }));
    space.ok(['import', 'a.log']);
    await until(() => output.stdout.includes('404'));
    child.kill('SIGINT');
    expect(await ended).toEqual({ status: 0, stdout: 'status  url\n   200  /größe\n   404  /%1B[2J\n', stderr: '' });
  });

  test('triage --follow judges a pipe that stays open, and leaves no file when it is killed', async () => {
    const space = workspace();
    mkdirSync(space.path('tmp'));
    const args = ['triage', '--follow', '--from', '-', '--format', 'jsonl'];
    const { child, output } = space.start(args, { TMPDIR: space.path('tmp') });
    const guess = (_, i) => logLine({ time: T0 + i * 1000, method: 'POST', target: '/wp-login.php' });
    child.stdin.write(Array.from({ length: 80 }, guess).join(''));
    await until(() => /"rule":"login-/.test(output.stdout));
    expect(readdirSync(space.path('tmp'))).toHaveLength(1);
    child.kill('SIGKILL');
    await until(() => readdirSync(space.path('tmp')).length === 0);
  });
});
