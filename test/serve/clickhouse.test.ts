import { expect, onTestFinished, test } from 'vitest';
import { Logsieve } from '../../src/index.js';
import { PASSWORD, startServers } from '../engines/clickhouse/servers.js';
import { serve } from '../support/explorer.js';
import { workspace } from '../support/fixtures.js';
import { logLine, TRAFFIC_FORMAT, textOf, traffic } from '../support/logs.js';
import { describeWith } from '../support/programs.js';

describeWith(['clickhouse-server'], 'the explorer on ClickHouse', () => {
  test('gives the answers that it gives on the database', async () => {
    const space = workspace();
    const [clickHouse] = (await startServers(space)).servers;
    onTestFinished(() => clickHouse.stop());
    const sieve = new Logsieve({ db: space.db, clickhouse: clickHouse.url });
    await sieve.import(space.write('a.log', textOf(traffic({ count: 600, days: 0.003 }))), {
      logFormat: TRAFFIC_FORMAT,
    });
    await sieve.push();
    const account = { LOGSIEVE_CLICKHOUSE_USER: 'writer', LOGSIEVE_CLICKHOUSE_PASSWORD: PASSWORD };
    const [local, remote] = await Promise.all([serve(space), serve(space, ['--clickhouse', clickHouse.url], account)]);
    onTestFinished(() => Promise.all([local.stop(), remote.stop()]));

    /** Ids and sources differ. */
    const comparable = (answer) =>
      JSON.parse(
        JSON.stringify(answer, (name, value) => (['command', 'key', 'id'].includes(name) ? undefined : value)),
      );
    const agreed = async (name, ...queries) => {
      const answers = await Promise.all([local, remote].map((server, i) => server.ask(name, queries[i] ?? queries[0])));
      expect(comparable(answers[1]), `${name}?${queries[0]}`).toEqual(comparable(answers[0]));
      expect(JSON.stringify(answers[1])).not.toContain(PASSWORD);
      return answers;
    };
    for (const q of ['gr%F6', '?q=%c3%96', 'd?q=green', 'docs?']) await agreed('totals', { q, measure: 'p95' });
    await agreed('timeline', 'by=status-class&where=host=api.example.com');
    await agreed('top', 'dimension=route&find=DOC&sort=total_time');
    const triaged = await agreed('triage', '');
    const listed = await agreed('campaign', ...triaged.map(({ campaigns }) => ({ key: campaigns[0].key })));
    await agreed('request', ...listed.map(({ findings }) => ({ key: findings[0].key })));
    const stories = await Promise.all([local, remote].map((server) => server.ask('investigate', 'address=192.0.2.1')));
    await agreed('request', ...stories.map(({ steps }) => ({ key: steps[0].key })));
    await agreed('changes', 'since=2026-10-22T00:02&until=2026-10-22T00:04');
    for (const sort of ['time', 'duration']) {
      const [{ next }] = await agreed('requests', { sort, limit: 560 });
      expect((await agreed('requests', { sort, after: next }))[1].rows).toHaveLength(40);
    }
    const pages = await agreed('requests', 'flag=overlong&limit=1');
    expect((await agreed('request', ...pages.map(({ rows }) => ({ key: rows[0].key }))))[1].findings).not.toEqual([]);

    const { revision } = await remote.ask('revision');
    await sieve.import(space.write('b.log', logLine()));
    await sieve.push();
    expect((await remote.ask('revision')).revision).not.toBe(revision);
  });
});
