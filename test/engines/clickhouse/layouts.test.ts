import { expect, test } from 'vitest';
import { Logsieve } from '../../../dist/index.js';
import { sharedWorkspace, workspace } from '../../support/fixtures.js';
import { logLine, numbered, T0 } from '../../support/logs.js';
import { describeWith } from '../../support/programs.js';
import { proxyTo, sharedServers } from './fixtures.js';
import { oldDatabase, oldTables } from './releases.js';
import { PASSWORD } from './servers.js';

const TWO_SHARDS = [[0], [1]];
const CLUSTERS = {
  logs: TWO_SHARDS,
  mirrored: [[0, 1]],
  fanned: [{ replicas: [0, 1], internal_replication: false }],
  swapped: [[1], [0]],
  weighted: [{ replicas: [0], weight: 3 }, [1]],
  halved: [[0]],
  doubled: [[0], [0]],
  limited: [[0], { replicas: [1], user: 'cutting' }],
};

describeWith(['clickhouse-server'], 'ClickHouse layouts that were set up earlier, or have changed', () => {
  const profiles = {
    reader: { readonly: 1 },
    cutting: { max_rows_to_group_by: 2, group_by_overflow_mode: 'any', max_block_size: 2 },
    skipping: { skip_unavailable_shards: 1 },
    fixed: { readonly: 1, skip_unavailable_shards: 1 },
  };
  const { servers } = sharedServers(sharedWorkspace(), { count: 2, clusters: CLUSTERS, profiles });
  const urlOf = (database) => `${servers[0].url}/${database}`;
  const as = (user, url) => new Logsieve({ clickhouse: { url, user, password: PASSWORD } });
  const requests = async (sieve) => (await sieve.top('label'))[0].requests;

  /** The tables and rows of release 1.0, and its database as that push left it. */
  async function fromFirstRelease(database, cluster) {
    await oldTables('1.0', servers, database, { cluster, fronts: [servers[0]] });
    const space = workspace();
    oldDatabase('1.0', space.db, urlOf(database));
    const notes = [];
    const sieve = new Logsieve({ db: space.db, clickhouse: urlOf(database), onNote: (note) => notes.push(note) });
    return { space, sieve, notes };
  }

  async function pushed(database) {
    const space = workspace();
    const sieve = new Logsieve({ db: space.db, clickhouse: urlOf(database) });
    await sieve.import(space.write('a.log', numbered(0, 40)));
    await sieve.push({ cluster: 'logs', shards: [servers[1].url] });
    return { space, sieve };
  }

  /** To the table, this is the same as an edit of remote_servers, for which a server would take seconds. */
  async function changeCluster(database, cluster) {
    await servers[0].ask(`DROP TABLE ${database}.request_rows`);
    await servers[0].ask(
      `CREATE TABLE ${database}.request_rows AS ${database}.request_rows_local ENGINE = Distributed('${cluster}', '${database}', 'request_rows_local', id)`,
    );
  }

  test('tables of the first release answer at once, and are upgraded by the next push', async () => {
    const { space, sieve, notes } = await fromFirstRelease('first', 'logs');
    await expect(sieve.top('route')).rejects.toThrow('no route column yet');
    expect(await sieve.report()).toMatchObject({ totals: { requests: 7 }, bot_kinds: [] });
    expect(await sieve.push({ shards: [servers[1].url] })).toMatchObject({ sent: 7, withdrawn: 0 });
    notes.length = 0;
    const local = new Logsieve({ db: space.db });
    expect(await sieve.top('route')).toEqual(await local.top('route'));
    await sieve.report();
    expect(await sieve.triage()).toEqual(await local.triage());
    expect(notes).toEqual([]);
    await changeCluster('first', 'halved');
    await expect(sieve.top('path')).rejects.toThrow('have changed since the first push');
  });

  test('changes leaves out the causes that rows of the first release cannot show', async () => {
    const space = workspace();
    const notes = [];
    const sieve = new Logsieve({ db: space.db, clickhouse: urlOf('routeless'), onNote: (note) => notes.push(note) });
    const nextDay = logLine({ time: T0 + 86_400_000, client: '192.0.2.9' }).repeat(60);
    await sieve.import(space.write('a.log', logLine({ time: T0 - 36_000_000 }) + logLine() + nextDay));
    await sieve.push();
    await servers[0].ask(`ALTER TABLE routeless.request_rows CLEAR COLUMN schema_version IN PARTITION 202603`);
    const { explanations } = await sieve.changes({ explain: true });
    expect(explanations[0].causes[0]).toMatchObject({ dimension: 'client', value: '192.0.2.9' });
    expect(notes.join()).toContain('Causes by route are left out');
  });

  test.each(['mirrored', 'fanned'])('replicas over tables of the first release are refused: %s', async (cluster) => {
    const { sieve } = await fromFirstRelease(cluster, cluster);
    await expect(sieve.top('path')).rejects.toThrow('has tables that are not replicated');
    await expect(sieve.push()).rejects.toThrow('has tables that are not replicated');
  });

  test('tables of the first release are not adopted if their cluster has changed', async () => {
    const { sieve } = await fromFirstRelease('moved', 'logs');
    await changeCluster('moved', 'swapped');
    await expect(sieve.push({ shards: [servers[1].url] })).rejects.toThrow('rows are on other shards');
  });

  test('a shard that has only its own table is not set up as a single server', async () => {
    const { space } = await fromFirstRelease('partial', 'logs');
    const sieve = new Logsieve({ db: space.db, clickhouse: `${servers[1].url}/partial` });
    await expect(sieve.push()).rejects.toThrow('is only a shard of a cluster');
    await sieve.push({ cluster: 'logs', shards: [servers[0].url] });
    expect(await requests(sieve)).toBe(7);
  });

  test('replicas without a coordinator are refused', async () => {
    const space = workspace();
    const sieve = new Logsieve({ db: space.db, clickhouse: urlOf('uncoordinated') });
    await sieve.import(space.write('a.log', numbered(0, 3)));
    await expect(sieve.push({ cluster: 'mirrored' })).rejects.toThrow('Replicas need ZooKeeper or Keeper');
  });

  test.each([
    ['swapped', 'rows are on other shards'],
    ['weighted', 'their weights were 1, 1, and are now 3, 1'],
    ['halved', 'their weights were 1, 1, and are now 1'],
    ['doubled', 'two of them hold the same rows'],
  ])('a cluster that was %s is refused until it is put back', async (cluster, message) => {
    const { sieve } = await pushed(cluster);
    await changeCluster(cluster, cluster);
    await expect(sieve.top('path')).rejects.toThrow(message);
    await expect(sieve.push({ all: true })).rejects.toThrow(message);
    await changeCluster(cluster, 'logs');
    expect(await requests(sieve)).toBe(40);
  });

  test('old rows can be copied to a new layout, where forget still finds them', async () => {
    const { space, sieve } = await pushed('before');
    await sieve.prune({ before: new Date(T0 + 40_000) });
    await sieve.import(space.write('b.log', logLine({ client: '192.0.2.9', time: T0 + 50_000 })));
    const moved = new Logsieve({ db: space.db, clickhouse: urlOf('after') });
    await moved.push({ cluster: 'weighted', shards: [servers[1].url] });
    for (const server of servers)
      await server.ask("INSERT INTO after.request_rows SELECT * FROM before.request_rows_local WHERE origin != ''");
    expect(await requests(moved)).toBe(41);
    await moved.forget({ client: '192.0.2.1' });
    expect(await moved.push()).toMatchObject({ withdrawn: 40 });
  });

  test('a shard that lost its rows is named until they are sent again', async () => {
    const { sieve } = await pushed('lost');
    await servers[1].ask('TRUNCATE TABLE lost.request_rows_local');
    await expect(sieve.top('path')).rejects.toThrow('Shard 2 of the cluster "logs" has lost the rows');
    await expect(sieve.push()).rejects.toThrow('push --all');
    await sieve.push({ all: true });
    expect(await requests(sieve)).toBe(40);
  });

  /** The servers of these tests are older than some engines, so they are made to say the name. */
  const pretending = (expression, pretence) =>
    proxyTo([servers[0].url], {
      intercept: async ({ sql }, response) =>
        sql.includes('system.tables') && response.end(`${await servers[0].ask(sql.replace(expression, pretence))}\n`),
    });

  test('a Replicated database is refused, and shared storage is read only with sequential consistency', async () => {
    const space = workspace();
    const sieve = new Logsieve({ db: space.db, clickhouse: urlOf('newer') });
    await sieve.import(space.write('a.log', numbered(0, 3)));
    await sieve.push();
    const replicated = await pretending('groupArray(engine)', "groupArray('Replicated')");
    await expect(as('writer', `${replicated.url}/newer`).top('path')).rejects.toThrow('is a Replicated database');
    const shared = await pretending('engine_full', "'Shared', engine_full");
    expect(await requests(as('writer', `${shared.url}/newer`))).toBe(3);
    expect(shared.seen.at(-1).url).toContain('select_sequential_consistency=1');
    await expect(as('reader', `${shared.url}/newer`).top('path')).rejects.toThrow('select_sequential_consistency = 0');
  });

  test("a limit in another shard's profile gives no part of an answer", async () => {
    await pushed('limited');
    expect(await requests(as('reader', urlOf('limited')))).toBe(40);
    await changeCluster('limited', 'limited');
    for (const user of ['writer', 'reader'])
      await expect(as(user, urlOf('limited')).top('path')).rejects.toThrow('answers under a profile');
  });

  test('skip_unavailable_shards does not hide a shard that is down', async () => {
    await pushed('skipped');
    await servers[1].stop();
    await expect(as('skipping', urlOf('skipped')).top('path')).rejects.toThrow('cannot reach one of its shards');
    await expect(as('fixed', urlOf('skipped')).top('path')).rejects.toThrow('skip_unavailable_shards = 1');
  });
});
