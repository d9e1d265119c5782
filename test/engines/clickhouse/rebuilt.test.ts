import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { endShare } from '../../../dist/engines/clickhouse/pushing/duplicates.js';
import { Logsieve } from '../../../dist/index.js';
import { sharedWorkspace, workspace } from '../../support/fixtures.js';
import { logLine, numbered, T0 } from '../../support/logs.js';
import { describeWith } from '../../support/programs.js';
import { FIXTURES } from '../../support/workspace.js';
import { proxyTo, sharedServers } from './fixtures.js';
import { oldDatabase, oldTables } from './releases.js';

const pathsIn = (...logs) => [...logs.join('').matchAll(/"GET ([^ ?]+)/g)].map(([, path]) => path).sort();
const at = (second, target, more) => logLine({ time: T0 + second * 1000, target, ...more });
const each = (from, to, line) => Array.from({ length: to - from }, (_, i) => line(from + i)).join('');

test.each([
  [400, 100],
  [20_000, 1000],
  [1_000_000, 10_000],
])('of %i rows, %i at each end may be among requests that only the old database has', (rows, end) => {
  expect(endShare(rows) * rows).toBeCloseTo(end);
});

describeWith(['clickhouse-server'], 'a push from a database that was rebuilt', () => {
  const { servers } = sharedServers(sharedWorkspace(), { count: 2, clusters: { logs: [[0], [1]] } });
  const layout = () => ({ cluster: 'logs', shards: [servers[1].url] });
  let tests = 0;

  /** A database of its own on the two shards. `pushed` makes a local one of some logs, and pushes that. */
  function server(url = servers[0].url) {
    const [space, name] = [workspace(), `rebuilt${++tests}`];
    let files = 0;
    const write = (logs) => logs.map((text) => space.write(`${++files}.log`, text));
    async function imported(logs, options) {
      const db = space.path(`${++files}.db`);
      const sieve = new Logsieve({ db, clickhouse: `${url}/${name}` });
      const add = (more) => sieve.import(write(more), { label: 'web', ...options });
      await add(logs);
      return { db, add, push: (more) => sieve.push({ ...layout(), ...more }) };
    }
    return {
      space,
      name,
      imported,
      async pushed(logs, options) {
        const host = await imported(logs, options);
        return { ...host, ...(await host.push()) };
      },
      paths: async () => (await servers[0].ask(`SELECT path FROM ${name}.requests`)).split('\n').sort(),
    };
  }

  const [a, b] = [numbered(0, 40), numbered(40, 80)];
  const twice = at(20, '/twice').repeat(2);

  test('keeps the lines with which three logs start alike, as does the first push', async () => {
    const { pushed, paths } = server();
    const logs = ['x', 'y', 'z'].map((name) => numbered(0, 10, 'health') + numbered(10, 20, name));
    for (const order of [logs, logs.toReversed()]) {
      await pushed(order);
      expect(await paths()).toEqual(pathsIn(...logs));
    }
  });

  test.each([
    ['joined, and then as files', [b + a], [a, b]],
    ['as files, and then joined', [a, b], [b + a]],
    ['a tail, and then the log', [numbered(60, 80)], [a + b]],
    ['the log, and then a tail', [a + b], [numbered(60, 80)]],
    ['with a short file at the end', [a + numbered(40, 42)], [a, numbered(40, 42)]],
  ])('doubles nothing: %s', async (_, before, after) => {
    const { pushed, paths } = server();
    await pushed(before);
    await pushed(after);
    expect(await paths()).toEqual([...new Set(pathsIn(...before, ...after))]);
  });

  test('keeps a request that was made twice, and mends one that an earlier release counted three times', async () => {
    const { name, pushed, paths } = server();
    await pushed([b + twice + a]);
    for (const n of [1, 2]) {
      await servers[0].ask(
        `INSERT INTO ${name}.request_rows (day, time_ms, id, label, origin, version, path, method, status, bytes, network)
         SELECT day, time_ms, toUInt64(${n}), label, origin, version, path, method, status, bytes, network
         FROM ${name}.request_rows WHERE path = '/n/30' LIMIT 1`,
      );
    }
    expect(await pushed([a + twice, b])).toMatchObject({ sent: 82, withdrawn: 44 });
    expect(await paths()).toEqual(pathsIn(a, twice, b));
  });

  test('leaves what only the old one had, also where its rotated log reaches into ours', async () => {
    const { pushed, paths } = server();
    // The slow requests began before the rotation, and were logged after it.
    const rotatedAway = numbered(0, 100) + at(100, '/same').repeat(2);
    const kept = at(100, '/same') + numbered(50, 90, 'slow') + numbered(100, 400);
    await pushed([rotatedAway + kept]);
    await pushed([kept]);
    // It has three equal requests there and we have one, so its three stay.
    expect(await paths()).toEqual(pathsIn(rotatedAway, kept, at(100, '/same')));
  });

  test('is not put off by a line that was half written, or by other privacy options and charsets', async () => {
    const { pushed, paths } = server();
    const telling = ['/ip/203.0.113.77', '/ip/2001:db8:7:1::5', '/a;token=1', '/b?token=2', '/%EC%E8%F0'];
    const log = a + telling.map((target) => at(39, target)).join('') + b + at(80, '/last', { bytes: 1234 });
    await pushed([at(-1, '/gone') + log.split('34 "')[0]]);
    const options = { anonymize: true, redactParams: ['token'], fallback: 'windows-1251' };
    expect(await pushed([log + numbered(81, 200)], options)).toMatchObject({ withdrawn: 80 + telling.length });
    expect((await paths()).filter((path) => path.startsWith('/n/'))).toEqual(pathsIn(a, b, numbered(81, 200)));
  });

  test('knows forwarded requests whose client was the proxy before', async () => {
    const { pushed, paths } = server();
    const log = each(0, 40, (second) => at(second, `/${second}`, { client: '10.0.0.1', tail: ' "203.0.113.7"' }));
    await pushed([at(-1, '/gone', { tail: ' "-"' }) + log], { trustedProxies: ['none'] });
    expect(await pushed([log])).toMatchObject({ withdrawn: 40 });
    expect(await paths()).toEqual(['/gone', ...pathsIn(log)].sort());
  });

  test('a server tells of a stopped log as the database does', async () => {
    const { pushed, name } = server();
    const { db } = await pushed([a + at(90_000, '/later')]);
    const window = { filters: { since: new Date(T0 + 400_000_000), until: new Date(T0 + 500_000_000) } };
    const local = await new Logsieve({ db }).silences(window);
    expect(local).toMatchObject([{ label: 'web', silent_ms: 410_000_000, usual_ms: 2 * (90_000 - 39) * 1000 }]);
    expect(await new Logsieve({ clickhouse: `${servers[0].url}/${name}` }).silences(window)).toEqual(local);
  });

  const checks = (kinds) => each(0, 60, (second) => at(second, `/health/${second % kinds}`));
  const own = (host, second) => at(second, `/${host}`);

  test.each([
    ['among many different answers', own('x', 30) + checks(60), own('y', 30) + checks(60)],
    ['that differ only by client', at(30, '/', { client: '203.0.113.7' }) + checks(60), at(30, '/') + checks(60)],
    ['only at the ends', own('x', 0) + checks(5) + own('x', 59), own('y', 0) + checks(5)],
    ['only at other times', own('x', -99) + checks(5), checks(5)],
    ['and one health check in common', numbered(-9, 0) + at(0, '/health'), at(0, '/health') + numbered(1, 9)],
  ])('takes nothing from a host with the same label and requests of its own, %s', async (_, first, second) => {
    const { pushed, paths } = server();
    await pushed([first]);
    expect(await pushed([second])).toMatchObject({ withdrawn: 0 });
    expect(await paths()).toEqual(pathsIn(first, second));
  });

  test('takes six different answers in common for the same log', async () => {
    const { pushed } = server();
    await pushed([own('x', -99) + checks(6)]);
    expect(await pushed([checks(6)])).toMatchObject({ withdrawn: 60 });
  });

  test('takes nothing from another label, or from a host that has pushed since', async () => {
    const { pushed } = server();
    await pushed([b + a], { label: 'other' });
    const inUse = await pushed([b + a]);
    const later = await pushed([numbered(200, 210)]);
    await inUse.add([numbered(80, 90)]);
    await inUse.push();
    await later.add([a]);
    expect(await later.push()).toMatchObject({ sent: 40, withdrawn: 0 });
    expect(await later.push({ all: true })).toMatchObject({ withdrawn: 40 });
  });

  test('may come in steps, and asks nothing more of the server once its requests are newer', async () => {
    const proxy = await proxyTo([servers[0].url]);
    const { pushed, paths } = server(proxy.url);
    await pushed([numbered(-9, 0) + b + a]);
    const rebuilt = await pushed([b]);
    await rebuilt.add([a]);
    await rebuilt.push();
    proxy.seen.length = 0;
    await rebuilt.add([numbered(80, 90)]);
    await rebuilt.push();
    expect(await paths()).toEqual(pathsIn(numbered(-9, 90)));
    expect(proxy.seen.filter(({ sql }) => /^SELECT.*origin/s.test(sql))).toEqual([]);
  });

  test.each([
    ['before it compares', /max\(version\) FROM \S+ FINAL/, 1],
    ['between two withdrawals', /^INSERT.*their_id/s, 2],
  ])('is finished by the next if it is killed %s', async (_, statement, nth) => {
    let [met, killed] = [0];
    const intercept = ({ sql }) => statement.test(sql) && ++met === nth && killed.child.kill('SIGKILL');
    const { url } = await proxyTo([servers[0].url], { intercept });
    const { space, name, imported, pushed, paths } = server(url);
    // By itself, the second month would not show that the logs are the same.
    const log = a + at(40 * 86_400, '/next-month');
    await pushed([numbered(-9, 0) + log]);
    const rebuilt = await imported([log]);
    killed = space.start(['push', '--db', rebuilt.db, '--clickhouse', `${url}/${name}`]);
    expect((await killed.ended).status).toBeNull();
    expect(await rebuilt.push()).toMatchObject({ sent: 0 });
    expect(await paths()).toEqual(pathsIn(numbered(-9, 0), log));
  });

  test('compares half a million rows at a time', async () => {
    const proxy = await proxyTo([servers[0].url]);
    const { name, pushed } = server(proxy.url);
    const log = each(0, 8, (hour) => at(hour * 3600, `/${hour}`));
    await pushed([at(-1, '/gone') + log]);
    await servers[0].ask(
      `INSERT INTO ${name}.request_rows (day, time_ms, id, label, origin, version)
       SELECT day, time_ms, toUInt64(arrayJoin(range(499990))), label, origin, version FROM ${name}.request_rows WHERE path = '/0'`,
    );
    expect(await pushed([log])).toMatchObject({ withdrawn: 8 });
    expect(proxy.seen.filter(({ sql }) => /^INSERT.*their_id/s.test(sql))).toHaveLength(2);
  });

  /*
   * Release 1.1.0 imported old.log, a.log and b.log with --label web, and pushed them to one server. a.log grew, and
   * was imported and pushed again. Then the 5 requests of old.log were pruned, and that file was deleted.
   * a.log and b.log share their first two lines. clickhouse.sql.gz is a dump of the server.
   */
  test.each([
    ['upgraded', undefined, 0],
    ['rebuilt from the same files', (logs) => logs, 0],
    // The 10 lines that come first in the joined file have ids that 1.1 gave, and replace their rows.
    ['rebuilt from the files joined', ([first, second]) => [second + first], 25 - 10],
  ])('tables that release 1.1 filled are not doubled by its database, %s', async (_, rebuild, withdrawn) => {
    const { space, name, paths } = server();
    await oldTables('1.1', [servers[0]], name);
    const clickhouse = `${servers[0].url}/${name}`;
    const logs = ['a.log', 'b.log'].map((file) => readFileSync(join(FIXTURES, 'release-2/pushed', file), 'latin1'));
    const sieve = new Logsieve({ db: space.db, clickhouse });
    if (rebuild) {
      await sieve.import(
        rebuild(logs).map((text, i) => space.write(`${i}.log`, text)),
        { label: 'web' },
      );
    } else {
      oldDatabase('1.1', space.db, clickhouse);
    }
    const expected = pathsIn(numbered(0, 5, 'old'), ...logs);
    expect(await sieve.push()).toMatchObject({ withdrawn });
    expect(await paths()).toEqual(expected);
    expect(await sieve.push({ all: true })).toMatchObject({ sent: 25, withdrawn: 0 });
    expect(await paths()).toEqual(expected);
  });
});
