import { expect, test } from 'vitest';
import { Logsieve } from '../../../dist/index.js';
import { sharedWorkspace, workspace } from '../../support/fixtures.js';
import { logLine, numbered } from '../../support/logs.js';
import { describeWith } from '../../support/programs.js';
import { proxyTo, sharedServers } from './fixtures.js';
import { oldDatabase, oldTables, RELEASES, rowsOf, withdrawing } from './releases.js';
import { PASSWORD } from './servers.js';

/** The routes of all rows in each release's dump, counted from their paths. */
const ROUTES = {
  '1.0': {
    '/kannen/größe': 3,
    '/': 1,
    '/img/logo.svg': 1,
    '/tee/東京-sencha': 1,
    '/img/..%C0%AF..%C0%AFetc%C0%AFpasswd': 1,
  },
  1.1: Object.fromEntries(
    rowsOf('1.1').map(({ extra_values: [route] }, _, rows) => [
      route,
      rows.filter((row) => row.extra_values[0] === route).length,
    ]),
  ),
};

const counts = async (sieve, dimension) =>
  Object.fromEntries((await sieve.top(dimension, { limit: 0 })).map((row) => [row[dimension], row.requests]));

describeWith(['clickhouse-server'], 'ClickHouse tables of earlier releases', () => {
  const profiles = { reader: { readonly: 1 }, inserter: { allow_ddl: 0 } };
  const { servers } = sharedServers(sharedWorkspace(), { count: 2, clusters: { logs: [[0], [1]] }, profiles });
  let tests = 0;

  /** Old tables, and their local database with every request pruned, so that a push can send none of them again. */
  async function pruned(release, { cluster, through = servers[0].url } = {}) {
    const [space, name] = [workspace(), `old${++tests}`];
    const url = `${through}/${name}`;
    await oldTables(release, cluster ? servers : [servers[0]], name, { cluster });
    oldDatabase(release, space.db, url);
    const as = (user, at = url) => new Logsieve({ db: space.db, clickhouse: { url: at, user, password: PASSWORD } });
    await as('writer').prune({ before: '2030-01-01' });
    return { space, name, url, as, sieve: as('writer'), shards: cluster && [servers[1].url] };
  }

  const columnsOf = (server, database, table) => server.ask(`DESCRIBE TABLE ${database}.${table}`);

  test.each([
    ['1.0', undefined],
    ['1.1', undefined],
    ['1.0', 'logs'],
    ['1.1', 'logs'],
  ])('pruned rows of %s read whole after one push, on the cluster %s', async (release, cluster) => {
    const { name, as, sieve, shards } = await pruned(release, { cluster });
    const reader = as('reader');
    const view = () => servers[0].ask(`SELECT * FROM ${name}.requests ORDER BY time_ms, id`);
    const [requests, extraKeys] = [await view(), await counts(reader, 'extra')];
    expect(JSON.stringify(extraKeys)).not.toMatch(/route|bot_kind/);
    expect(await reader.report()).toMatchObject({ totals: { requests: RELEASES[release].requests } });
    await expect(reader.top('route')).rejects.toThrow('has no route column yet. Run "logsieve push"');

    expect(await sieve.push({ shards })).toMatchObject({ sent: 0, withdrawn: 0 });
    for (const server of cluster ? servers : [servers[0]]) {
      expect(await counts(as('reader', `${server.url}/${name}`), 'route')).toEqual(ROUTES[release]);
      await server.ask(`OPTIMIZE TABLE ${name}.request_rows${cluster ? '_local' : ''} FINAL`);
    }
    expect(await counts(reader, 'route')).toEqual(ROUTES[release]);
    expect(await counts(reader, 'bot-kind')).toEqual(release === '1.1' ? { other: 30 } : {});
    expect(await counts(reader, 'extra')).toEqual(extraKeys);
    expect(await view()).toBe(requests);
  });

  test.each([
    ['1.0', []],
    ['1.1', [12, 13, 15, 16]],
  ])('what %s pruned stays on the server, and what it undid or forgot goes for good', async (release, forgotten) => {
    const [space, name] = [workspace(), `withdrawing${++tests}`];
    await withdrawing(release, space, servers[0], name);
    const sieve = new Logsieve({ db: space.db, clickhouse: `${servers[0].url}/${name}` });
    const kept = Array.from({ length: 20 }, (_, i) => (forgotten.includes(i) ? [] : [[`/kept/${i}`, 1]])).flat();
    expect(await sieve.push()).toMatchObject({ withdrawn: 5 + forgotten.length / 2 });
    expect(await counts(sieve, 'path')).toEqual(Object.fromEntries(kept));
    expect(await counts(sieve, 'route')).toEqual({ '/kept/:id': kept.length });
    const named = await servers[0].ask(`SELECT count() FROM ${name}.request_rows WHERE client LIKE '203.0.113.%'`);
    expect(named === '0').toBe(forgotten.length > 0);

    expect(await sieve.import([space.path('access.log'), space.path('undone.log')])).toMatchObject({ new: 5 });
    await sieve.push({ all: true });
    expect(await counts(sieve, 'route')).toEqual({ '/kept/:id': kept.length, '/undone/:id': 5 });
    expect(await sieve.verify()).toMatchObject({ ok: true });
  });

  test('migrated tables have the columns of new ones', async () => {
    const { name, as, sieve, shards } = await pruned('1.0', { cluster: 'logs' });
    await sieve.push({ shards });
    await as('writer', `${servers[0].url}/fresh`).push({ cluster: 'logs', shards });
    for (const server of servers)
      for (const table of ['request_rows', 'request_rows_local'])
        expect(await columnsOf(server, name, table)).toBe(await columnsOf(server, 'fresh', table));
  });

  test('hosts that still run an earlier release can push to migrated tables', async () => {
    const { name, sieve, shards } = await pruned('1.1', { cluster: 'logs' });
    await sieve.push({ shards });
    const insert = (row) =>
      servers[0].ask(
        `INSERT INTO ${name}.request_rows (${Object.keys(row)}) FORMAT JSONEachRow\n${JSON.stringify(row)}`,
      );
    await insert({ ...rowsOf('1.1')[0], id: 1, extra_values: ['/from/1.1', ''] });
    expect(await counts(sieve, 'route')).toEqual({ ...ROUTES['1.1'], '/from/1.1': 1 });
    await expect(sieve.top('bot-kind')).rejects.toThrow(/no up-to-date bot-kind for 1 request .*push --all/);

    await insert({ ...rowsOf('1.0')[0], path: '/users/17', user_agent: 'Googlebot/2.1' });
    await sieve.push();
    await expect(sieve.top('route')).rejects.toThrow(/no route for 1 request .*push --all/);
    await sieve.push({ all: true });
    expect(await counts(sieve, 'route')).toMatchObject({ '/users/:id': 1 });
    expect(await counts(sieve, 'bot-kind')).toEqual({ other: 31, 'search-engine': 1 });
  });

  test('values that an earlier release computed in another way are refused until a push renews them', async () => {
    const { name, sieve } = await pruned('1.1');
    const row = {
      ...rowsOf('1.1')[0],
      ...{ id: 1, method: 'PUT', path: '/a.css;jsessionid=1', static: 0, extension: null },
      ...{ referer: 'www.example.org/a', referer_site: null, extra: '{"upstream_cache_status":"HIT"}' },
      ...{ user_agent: 'Mozilla/5.0 (pc-x86_64-linux-gnu) Siege/4.0.7', bot: null, browser: 'Siege' },
    };
    await servers[0].ask(
      `INSERT INTO ${name}.request_rows (${Object.keys(row)}) FORMAT JSONEachRow\n${JSON.stringify(row)}`,
    );
    const renewed = { extension: 'css', 'referer-site': 'www.example.org', bot: 'Siege', browser: null, cache: 'hit' };
    const top = (names) => sieve.top(names, { filters: { method: 'PUT' } });
    for (const dimension of Object.keys(renewed))
      await expect(top(dimension)).rejects.toThrow(new RegExp(`has no (up-to-date )?${dimension}.*logsieve push`));
    await sieve.push();
    expect(await top(Object.keys(renewed))).toMatchObject([renewed]);
    expect(await sieve.top('method', { filters: { static: true } })).toMatchObject([{ method: 'PUT', requests: 1 }]);
  });

  test('a backfill changes no other column, and brings no withdrawn row back', async () => {
    const space = workspace();
    const sieve = new Logsieve({ db: space.db, clickhouse: `${servers[0].url}/refilled` });
    const odd = [
      logLine({
        target: "/it's/7?a=%5C%27%09&b=%F6&%5CN=[1,2]",
        agent: 'tab\\there \\\\N \\"',
        tail: ' note="a\\\\b"',
      }),
      logLine({ request: '\\x16\\x03\\x01', status: 400, client: '-', bytes: '-' }),
      logLine({ target: '/../etc/passwd\\xF6', agent: 'sqlmap/1.7' }),
    ];
    await sieve.import(space.write('a.log', odd.join('') + numbered(1, 16_000)));
    await sieve.import(space.write('b.log', numbered(20_000, 20_005, 'undone')));
    await sieve.push();
    await sieve.undo('last');
    await sieve.push();
    await sieve.prune({ before: '2030-01-01' });
    const rows = () => servers[0].ask('SELECT * FROM refilled.request_rows FINAL ORDER BY time_ms, id');
    const whole = await rows();
    for (const column of ['route', 'bot_kind', 'schema_version', 'cache'])
      await servers[0].ask(`ALTER TABLE refilled.request_rows DROP COLUMN ${column}`);
    await sieve.push({ all: true });
    expect((await rows()) === whole).toBe(true);
  });

  test.each([
    ['its own shard', /^ALTER TABLE \S+_local ADD/],
    ['the Distributed table', /^ALTER TABLE \S+_rows ADD/],
    ['the older rows', /FORMAT TabSeparated$/],
  ])('a push that is killed before it changes %s is finished by the next', async (_, statement) => {
    const intercept = ({ sql }) => statement.test(sql) && killed.child.kill('SIGKILL');
    const proxy = await proxyTo([servers[0].url], { intercept });
    const { space, url, sieve } = await pruned('1.0', { cluster: 'logs', through: proxy.url });
    const killed = space.start(['push', '--clickhouse', url, '--shard', servers[1].url]);
    expect((await killed.ended).status).toBeNull();
    expect(await counts(sieve, 'method')).toEqual({ GET: 7 });
    await expect(sieve.top('route')).rejects.toThrow(/has no route.*logsieve push/);
    await sieve.push();
    expect(await counts(sieve, 'route')).toEqual(ROUTES['1.0']);
  });

  test('an account that may not alter tables is given the statement for an administrator', async () => {
    const { as } = await pruned('1.0');
    const { message } = await as('inserter')
      .push()
      .catch((error) => error);
    expect(message).toContain('Grant this account ALTER ADD COLUMN');
    await servers[0].ask(message.split('\n')[1]);
    await as('inserter').push();
    expect(await counts(as('reader'), 'route')).toEqual(ROUTES['1.0']);
  });

  test('rows can be copied from tables that were never migrated, as the manual says', async () => {
    const { name, as, shards } = await pruned('1.1', { cluster: 'logs' });
    const moved = as('writer', `${servers[0].url}/copied`);
    await moved.push({ cluster: 'logs', shards });
    for (const server of servers)
      await server.ask(
        `INSERT INTO copied.request_rows SELECT *, NULL, NULL AS kind, 0, NULL AS cached FROM ${name}.request_rows_local WHERE origin != ''`,
      );
    await moved.push({ all: true });
    expect(await counts(moved, 'route')).toEqual(ROUTES['1.1']);
  });

  test('a shard that is down, or was never named, stops the push until that is mended', async () => {
    const { sieve, shards } = await pruned('1.0', { cluster: 'logs' });
    await expect(sieve.push()).rejects.toThrow('name each other server once with --shard URL');
    await servers[1].stop();
    await expect(sieve.push({ shards, waitMs: 0 })).rejects.toThrow('cannot reach one of its shards. Start it');
    await servers[1].start();
    await sieve.push();
    expect(await counts(sieve, 'route')).toEqual(ROUTES['1.0']);
  });
});
