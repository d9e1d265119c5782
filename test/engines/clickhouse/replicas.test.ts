import { expect, test } from 'vitest';
import { Logsieve } from '../../../dist/index.js';
import { sharedWorkspace, workspace } from '../../support/fixtures.js';
import { logLine, numbered, T0 } from '../../support/logs.js';
import { describeWith } from '../../support/programs.js';
import { until } from '../../support/workspace.js';
import { proxyTo, sharedServers } from './fixtures.js';
import { oldDatabase, oldTables, RELEASES } from './releases.js';
import { answerOf, fleetImports, QUERY, REPORTS } from './reports.js';
import { PASSWORD, ZOOKEEPER } from './servers.js';

/** The macros make servers 0 and 1 one shard, and servers 2 and 3 the other. */
const CLUSTERS = {
  logs: [
    [0, 1],
    [2, 3],
  ],
  plain: [[0], [2]],
  fanned: [{ replicas: [0, 1], internal_replication: false }],
  crossed: [[0, 2]],
  unreplicated: [{ replicas: [0] }, { replicas: [2] }],
};

describeWith(['clickhouse-server', 'java', ZOOKEEPER], 'ClickHouse with replicas and ZooKeeper', () => {
  const space = sharedWorkspace();
  const profiles = { reader: { readonly: 1 } };
  const fleet = sharedServers(space, { count: 4, clusters: CLUSTERS, profiles, coordinated: true });
  const { servers } = fleet;

  const counted = async (server, database, user) => {
    const clickhouse = { url: `${server.url}/${database}`, user, password: user && PASSWORD };
    return (await new Logsieve({ clickhouse }).top('method'))[0]?.requests ?? 0;
  };

  async function pushed(database, cluster, lines = numbered(0, 40), url = servers[0].url) {
    const own = workspace();
    const sieve = new Logsieve({ db: own.db, clickhouse: `${url}/${database}` });
    await sieve.import(own.write('a.log', lines));
    await sieve.push({ cluster });
    return { sieve, add: (text) => sieve.import(own.write('b.log', text)) };
  }

  const onDisks = (database, those = servers) =>
    Promise.all(those.map((server) => server.ask(`SELECT * FROM ${database}.request_rows_local`)));

  test('one push sets up every server, and each then gives the answers of SQLite', async () => {
    for (const args of Object.values(fleetImports(space, 400))) space.ok(['import', ...args]);
    space.ok(['push', '--clickhouse', servers[0].url, '--cluster', 'logs']);
    for (const [i, args] of [...REPORTS, QUERY].entries()) {
      const remote = await answerOf(space, [...args, '--clickhouse', servers[i % 4].url]);
      expect(remote, args.join(' ')).toEqual(await answerOf(space, args));
    }
    for (const server of servers)
      expect(await counted(server, 'logsieve', 'reader')).toBe(await counted(servers[0], ''));
    const held = await Promise.all(
      servers.map(async (server) =>
        Number(await server.ask('SELECT countIf(deleted = 0) FROM logsieve.request_rows_local')),
      ),
    );
    expect(held).toEqual([held[0], held[0], space.count() - held[0], space.count() - held[0]]);
  });

  test('a replica that lags is passed over or named, and never answers', async () => {
    const { sieve, add } = await pushed('lagging', 'logs');
    await servers[1].ask('SYSTEM STOP FETCHES lagging.request_rows_local');
    await add(numbered(40, 80));
    await sieve.push();
    await expect(counted(servers[1], 'lagging', 'reader')).rejects.toThrow('has a replica that lags');
    for (const server of servers) expect(await counted(server, 'lagging')).toBe(80);
    await until(() =>
      servers[1]
        .ask('SELECT count() FROM lagging.requests')
        .then(Number, (error) => error.message)
        .then((said) => /throwIf/.test(said)),
    );
    await servers[1].ask('SYSTEM START FETCHES lagging.request_rows_local');
    await until(async () => (await counted(servers[1], 'lagging', 'reader')) === 80);
  });

  test('a database that was rebuilt from joined logs withdraws the old rows on every replica', async () => {
    await pushed('rebuilt', 'logs', numbered(40, 80) + numbered(0, 40));
    await pushed('rebuilt', 'logs', numbered(0, 80));
    for (const server of servers) expect(await counted(server, 'rebuilt')).toBe(80);
  });

  test.each([
    ['1.0', 'unreplicated', false],
    ['1.1', 'unreplicated', false],
    ['1.1', 'logs', true],
    ['1.1', 'fanned', true],
  ])('tables of release %s are migrated on every server of the cluster %s', async (release, cluster, replicated) => {
    const [own, database] = [workspace(), `old_${cluster}_${release.replace('.', '')}`];
    const holders = CLUSTERS[cluster].flatMap((shard) => shard.replicas ?? shard).map((i) => servers[i]);
    await oldTables(release, holders, database, { cluster, replicated });
    const at = ({ url }) => new Logsieve({ db: own.db, clickhouse: `${url}/${database}` });
    const withRoute = async (server) =>
      (await at(server).top('route', { limit: 0 })).reduce(
        (sum, { route, requests }) => sum + (route ? requests : 0),
        0,
      );
    oldDatabase(release, own.db, `${servers[0].url}/${database}`);
    await at(servers[0]).prune({ before: '2030-01-01' });
    await at(servers[0]).push();
    expect(await withRoute(servers[0])).toBe(RELEASES[release].requests);
    if (cluster === 'logs') {
      // ClickHouse 18.16 cannot alter a Distributed table ON CLUSTER where shards have internal replication.
      await expect(withRoute(servers[3])).rejects.toThrow('name this one once with --shard URL');
      await at(servers[0]).push({ shards: holders.slice(1).map(({ url }) => url) });
    }
    for (const server of holders) expect(await withRoute(server)).toBe(RELEASES[release].requests);
  });

  test('a migration waits until every replica is running', async () => {
    const [own, clickhouse] = [workspace(), `${servers[0].url}/old_halted`];
    await oldTables('1.1', servers, 'old_halted', { cluster: 'logs', replicated: true });
    oldDatabase('1.1', own.db, clickhouse);
    const sieve = new Logsieve({ db: own.db, clickhouse });
    const active = () => servers[2].ask("SELECT active_replicas FROM system.replicas WHERE database = 'old_halted'");
    await servers[3].stop();
    await until(async () => (await active()) === '1');
    await expect(sieve.push()).rejects.toThrow('a replica is down, so nothing was pushed. Start it');
    await servers[3].start();
    await until(async () => (await active()) === '2');
    await until(() => sieve.push());
    expect(await servers[3].ask("SELECT count() FROM old_halted.request_rows_local FINAL WHERE route != ''")).not.toBe(
      '0',
    );
  });

  const mixed = Array.from({ length: 40 }, (_, n) =>
    logLine({ client: n % 4 ? '192.0.2.1' : '198.51.100.77', time: T0 + n * 1000 }),
  ).join('');

  test.each(['logs', 'plain'])('forgotten requests leave every disk of the cluster %s', async (cluster) => {
    const database = `forgotten_${cluster}`;
    const holders = CLUSTERS[cluster].flat().map((i) => servers[i]);
    const { sieve } = await pushed(database, cluster, mixed);
    await until(async () => (await onDisks(database, holders)).every((rows) => rows.includes('198.51.100.77')));
    await sieve.forget({ client: '198.51.100.77' });
    expect(await sieve.push()).toMatchObject({ withdrawn: 10 });
    expect((await onDisks(database, holders)).join()).not.toContain('198.51.100.77');
    expect(await counted(servers[2], database)).toBe(30);
  });

  test('with a replica down, pushes and reports go on, but an erasure is not called done', async () => {
    const { sieve, add } = await pushed('halted', 'logs', mixed);
    await until(async () => (await onDisks('halted')).every((rows) => rows.includes('198.51.100.77')));
    await servers[3].stop();
    await add(numbered(40, 80));
    await sieve.push();
    expect(await counted(servers[0], 'halted', 'reader')).toBe(80);
    await sieve.forget({ client: '198.51.100.77' });
    await expect(sieve.push()).rejects.toThrow('The replica "server3" is down');
    expect(await counted(servers[1], 'halted')).toBe(70);
    await servers[3].start();
    await until(() => sieve.push());
    expect((await onDisks('halted')).join()).not.toContain('198.51.100.77');
    expect(await counted(servers[3], 'halted')).toBe(70);
  });

  test('a replica that joins later gets its tables from the next push, and then the rows', async () => {
    const { sieve } = await pushed('joined', 'logs');
    await until(async () => (await counted(servers[1], 'joined', 'reader')) === 40);
    await servers[1].ask('DROP TABLE joined.request_rows_local');
    await sieve.push();
    await until(() => counted(servers[1], 'joined', 'reader'));
    expect(await counted(servers[1], 'joined', 'reader')).toBe(40);
    const [first, second] = await onDisks('joined', servers.slice(0, 2));
    expect(second.split('\n').sort()).toEqual(first.split('\n').sort());
  });

  test('replicated tables are exact without internal_replication too', async () => {
    await pushed('fanned', 'fanned');
    for (const server of servers.slice(0, 2)) expect(await counted(server, 'fanned')).toBe(40);
  });

  test('macros that do not fit the cluster are refused before any row is sent', async () => {
    await expect(pushed('crossed', 'crossed')).rejects.toThrow('The macro {shard} must be the same');
    expect(await onDisks('crossed', [servers[0], servers[2]])).toEqual(['', '']);
  });

  test('a load balancer may stand in front of a cluster, but not of single servers', async () => {
    const balancer = await proxyTo(servers.map(({ url }) => url));
    await pushed('balanced', 'logs', undefined, balancer.url);
    expect(await counted(balancer, 'balanced', 'reader')).toBe(40);
    await expect(pushed('single', undefined, undefined, balancer.url)).rejects.toThrow('is a load balancer');
    await pushed('single');
    await expect(counted(balancer, 'single')).rejects.toThrow('is a load balancer');
  });

  test('without the coordinator no replica can vouch for its rows', async () => {
    await fleet.keeper.stop();
    await expect(counted(servers[0], 'logsieve')).rejects.toThrow(/coordinator|ZooKeeper/);
  });
});
