import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { Logsieve } from '../../../dist/index.js';
import { sharedWorkspace, workspace } from '../../support/fixtures.js';
import { startFollower } from '../../support/follower.js';
import { logLine, numbered, T0 } from '../../support/logs.js';
import { describeWith } from '../../support/programs.js';
import { proxyTo, sharedServers } from './fixtures.js';
import { answerOf, fleetImports, ODD_REQUESTS, QUERY, REPORTS } from './reports.js';
import { freePorts, PASSWORD } from './servers.js';

const PER_HOST = 3000;

describeWith(['clickhouse-server'], 'two ClickHouse shards', () => {
  const space = sharedWorkspace();
  const { servers: shards } = sharedServers(space, { count: 2, clusters: { logs: [[0], [1]] } });
  const at = (database = '') => ['--clickhouse', `${shards[0].url}/${database}`];
  const stored = async (database) => Number(await shards[0].ask(`SELECT count() FROM ${database}.requests`));

  test('a fleet pushes through a kill, a stopped shard and a rebuilt database without doubling', async () => {
    const imports = fleetImports(space, PER_HOST);
    for (const [name, args] of Object.entries(imports)) {
      for (const db of [`${name}.db`, 'logsieve.db']) space.ok(['import', ...args, '--db', db]);
    }
    const push = (name) => ['push', '--db', `${name}.db`, ...at(), '--cluster', 'logs'];
    expect(space.run(push('odd'))).toMatchObject({ status: 1, stderr: expect.stringContaining('--shard URL') });
    expect(space.json([...push('odd'), '--shard', shards[1].url]).sent).toBe(ODD_REQUESTS);

    // The proxy has the rows come in several inserts, and the push dies at the second that it takes.
    let [taken, killed] = [0];
    const proxy = await proxyTo([shards[0].url], {
      intercept: ({ rows }, response) =>
        rows && (rows.length > 300_000 ? response.writeHead(413).end() : ++taken === 2 && killed.child.kill('SIGKILL')),
    });
    const throughProxy = ['push', '--db', 'web1.db', '--clickhouse', proxy.url];
    killed = space.start(throughProxy);
    await killed.ended;
    expect(await stored('logsieve')).toBeGreaterThan(ODD_REQUESTS);
    expect(await stored('logsieve')).toBeLessThan(PER_HOST);
    expect((await space.start(throughProxy).ended).stdout).toContain('Pushed 3,000 requests');
    expect((await space.start(throughProxy).ended).stdout).toContain('Pushed 0 requests');

    await shards[1].stop();
    const retrying = space.start(push('web2'));
    expect(space.run(['top', 'path', ...at()])).toMatchObject({ status: 1, stderr: expect.stringContaining('shards') });
    await shards[1].start();
    expect((await retrying.ended).status).toBe(0);

    // The rebuilt database gets the log in two pieces, so its chunks are cut elsewhere.
    rmSync(space.path('web2.db'));
    const start = readFileSync(imports.web2[0], 'latin1').split('\n').slice(0, 777).join('\n');
    for (const file of [space.write('start.log', `${start}\n`), imports.web2[0]])
      space.ok(['import', '-', ...imports.web2.slice(1), '--db', 'web2.db'], { input: readFileSync(file) });
    space.ok(push('web2'));
    expect(await stored('logsieve')).toBe(2 * PER_HOST + ODD_REQUESTS);
    rmSync(space.path('web2.db'));
    space.ok(['import', ...imports.web2, '--db', 'web2.db']);
    space.ok(push('web2'));
    for (const shard of shards)
      expect(Number(await shard.ask('SELECT count() FROM logsieve.request_rows_local FINAL'))).toBeGreaterThan(
        PER_HOST / 2,
      );
  });

  test.each([...REPORTS, QUERY].map((args) => [args.join(' '), args]))('equals SQLite: %s', async (_, args) => {
    expect(await answerOf(space, [...args, ...at()])).toEqual(await answerOf(space, args));
  });

  test('people and visits are refused by name, and the overview says why it has none', () => {
    for (const [name, ...args] of [
      ['--people', 'requests', '--people'],
      ['audience', 'top', 'audience'],
      ['source', 'timeline', '--by', 'source'],
      ['visit_duration', 'top', 'path', '--measure', 'visit_duration'],
      ['people', 'check', '--min', 'people=1'],
    ]) {
      const { status, stdout, stderr } = space.run([...args, ...at()]);
      expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
      expect(stderr).toMatch(new RegExp(`not in ClickHouse.*${name}`, 's'));
    }
    const { totals } = space.json(['report', ...at()]);
    expect(totals).toMatchObject({ people: null, people_note: expect.stringContaining('ClickHouse') });
  });

  test('watch shows the same window', () => {
    const args = ['watch', 'path', 'bot', '--window', '2d', '--count', '1'];
    const local = space.json(args);
    expect(local[0].findings).not.toEqual([]);
    expect(space.json([...args, ...at()])).toEqual(local);
  });

  test('export writes the same requests', async () => {
    const exported = async (source) =>
      (await answerOf(space, ['export', ...source])).json.map(({ id, file, ...row }) => JSON.stringify(row)).sort();
    const local = await exported([]);
    expect(local).toHaveLength(2 * PER_HOST + ODD_REQUESTS);
    expect(await exported(at())).toEqual(local);
  });

  test('the page shows the same figures, but for those about people', () => {
    const figures = (source) =>
      space
        .ok(['report', '--format', 'html', ...source])
        .split('id="rejected"')[0]
        .replace(/id="(?:people|audiences|months)".*?<\/section>|id="audience".*?id="others"/gs, '')
        .match(/data-value="[^"]*"|<title>[^<]*/g);
    expect(figures(at())).toEqual(figures([]));
  });

  test('corrections replace rows, an undo withdraws them, and a prune leaves them', async () => {
    const own = workspace();
    const paths = () =>
      own.json(['requests', ...at('own'), '--columns', 'path,bytes']).map(({ path, bytes }) => `${path} ${bytes}`);
    const log = own.write(
      'a.log',
      logLine({ target: '/%EC%E8%F0' }) + logLine({ target: '/cut', bytes: 1234 }).split('34 ')[0],
    );
    own.ok(['import', log]);
    own.ok(['push', ...at('own')]);
    expect(paths()).toEqual(['/ìèð 100', '/cut 12']);

    appendFileSync(log, '34 "-" "Agent/1.0"\n');
    own.ok(['import', log]);
    own.ok(['redecode', '--fallback', 'windows-1251']);
    own.ok(['import', own.write('b.log', numbered(5, 8))]);
    own.ok(['push', ...at('own')]);
    expect(paths()).toEqual(['/мир 100', '/cut 1234', '/n/5 100', '/n/6 100', '/n/7 100']);

    own.ok(['undo', 'last']);
    expect(own.json(['push', ...at('own')]).withdrawn).toBe(3);
    own.ok(['import', own.write('c.log', numbered(9, 11))]);
    expect(own.run(['prune', '--before', '2030-01-01']).stderr).toContain('2 pruned requests had not been pushed');
    own.ok(['push', ...at('own')]);
    expect(paths()).toEqual(['/мир 100', '/cut 1234']);
  });

  /** Everything that the shards hold of a database, whether readers see it or not. */
  const onDisks = async (database) =>
    (await Promise.all(shards.map((shard) => shard.ask(`SELECT * FROM ${database}.request_rows_local`)))).join('\n');
  const sieveAt = (own, database) => new Logsieve({ db: own.db, clickhouse: { url: `${shards[0].url}/${database}` } });
  const pathsAt = async (database) =>
    (await shards[0].ask(`SELECT path FROM ${database}.requests ORDER BY time_ms`)).split('\n');

  test('forgotten requests leave every shard, pruned ones too, and all others stay', async () => {
    const own = workspace();
    const sieve = sieveAt(own, 'forgotten');
    const clientOf = (n) => (n % 4 === 1 ? '198.51.100.77' : '192.0.2.1');
    const numbers = Array.from({ length: 40 }, (_, n) => n);
    const sender = (n) =>
      n === 5 ? { client: '192.0.2.200', tail: ` "${clientOf(n)}"` } : { client: clientOf(n), tail: ' "-"' };
    const lines = numbers.map((n) => logLine({ ...sender(n), target: `/${n}`, time: T0 + n * 1000 }));
    await sieve.import(own.write('a.log', lines.join('')));
    await sieve.push({ cluster: 'logs', shards: [shards[1].url] });
    await sieve.prune({ before: new Date(T0 + 12_000) });
    expect(await sieve.forget({ client: '198.51.100.64/26' })).toMatchObject({ removed: 7 });
    expect(await onDisks('forgotten')).toContain('198.51.100.77');
    expect(await sieve.push()).toMatchObject({ withdrawn: 10, sent: 0 });
    expect(await pathsAt('forgotten')).toEqual(numbers.filter((n) => n % 4 !== 1).map((n) => `/${n}`));
    expect(await onDisks('forgotten')).not.toContain('198.51.100.77');
    expect(own.sql('SELECT * FROM erasures')).toEqual([]);
  });

  test('a shard that cannot be told to erase fails the push until it is named', async () => {
    const own = workspace();
    const sieve = sieveAt(own, 'unnamed');
    await sieve.import(own.write('a.log', numbered(0, 40)));
    await sieve.push({ cluster: 'logs', shards: [shards[1].url] });
    // As in a database of release 1.0, which did not keep their addresses.
    new Sqlite(own.db).exec("DELETE FROM settings WHERE name LIKE 'shards:%'").close();
    await sieve.forget({ client: '192.0.2.1' });
    await expect(sieve.push()).rejects.toThrow('--shard URL');
    expect(await stored('unnamed')).toBe(0);
    await sieve.push({ shards: [shards[1].url] });
    expect(await onDisks('unnamed')).not.toContain('192.0.2.1');
  });

  test('a reread replaces rows whose time it moved, and leaves pruned ones', async () => {
    const own = workspace();
    const sieve = sieveAt(own, 'reread');
    const log = own.write('a.log', [0, 1, 2, 3].map((n) => `192.0.2.9 2026-03-01T10:00:0${n} /${n} 200\n`).join(''));
    const logFormat = '%h %{%Y-%m-%dT%H:%M:%S}t %U %>s';
    await sieve.import(log, { logFormat, logTimezone: 'UTC' });
    await sieve.push();
    await sieve.prune({ before: '2026-03-01T10:00:01Z' });
    await sieve.import(log, { logFormat, logTimezone: 'America/New_York', anonymize: true, reread: true });
    await sieve.push();
    expect((await shards[0].ask('SELECT time, client FROM reread.requests ORDER BY time')).split('\n')).toEqual([
      '2026-03-01T10:00:00Z\t192.0.2.9',
      ...[1, 2, 3].map((n) => `2026-03-01T15:00:0${n}Z\t192.0.2.0`),
    ]);
    expect(await shards[0].ask("SELECT count() FROM reread.request_rows WHERE client = '192.0.2.9'")).toBe('1');
  });

  test('of a chunk that grows, each request is sent once, and an undo withdraws them all', async () => {
    const own = workspace();
    const sieve = sieveAt(own, 'grown');
    const log = own.write('a.log', '');
    const follower = await startFollower(own, [log]);
    const sent = [];
    for (const text of [numbered(0, 3), numbered(3, 6).slice(0, -4), `.0"\n${numbered(6, 8)}`]) {
      appendFileSync(log, text);
      await follower.poll();
      sent.push((await sieve.push()).sent);
    }
    await follower.stop();
    // The line that was unfinished is sent in both forms.
    expect(sent).toEqual([3, 3, 3]);
    expect(await pathsAt('grown')).toEqual([0, 1, 2, 3, 4, 5, 6, 7].map((n) => `/n/${n}`));
    await sieve.undo('last');
    expect((await sieve.push()).withdrawn).toBe(8);
  });

  test('two logs that start with the same line both count', async () => {
    const own = workspace();
    own.ok(['import', ...['a', 'b'].map((name) => own.write(name, numbered(0, 2) + numbered(2, 4, name)))]);
    own.ok(['push', ...at('twins')]);
    expect(await stored('twins')).toBe(8);
  });

  test('credentials come from the environment or the config file, and are never printed', () => {
    const env = { LOGSIEVE_CLICKHOUSE_USER: 'writer', LOGSIEVE_CLICKHOUSE_PASSWORD: PASSWORD };
    expect(space.json(['top', 'label', ...at()], { env })).toHaveLength(3);
    const config = space.write(
      'wrong.json',
      JSON.stringify({ 'clickhouse-user': 'writer', 'clickhouse-password': 'wrong-secret' }),
    );
    const refused = space.run(['top', 'label', ...at(), '--config', config]);
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('refused the login') });
    const inUrl = space.run(['top', 'label', '--clickhouse', shards[0].url.replace('//', '//writer:wrong-secret@')]);
    expect(inUrl.status).toBe(2);
    expect(refused.stderr + inUrl.stderr).not.toContain('wrong-secret');
  });

  test('query cannot write, and reports a wrong statement', async () => {
    for (const sql of ['DROP TABLE requests', 'SELECT nothing FROM requests'])
      expect(space.run(['query', sql, ...at()]).status).toBe(1);
    expect(
      space.json([
        'query',
        "SELECT count() AS n FROM findings WHERE rule = 'scanning' AND request_id IN (SELECT id FROM requests WHERE path LIKE '/scan%')",
        ...at(),
      ]),
    ).toEqual([{ n: 25 }]);
  });

  test.each([
    ['triage', '--new'],
    ['top', 'path', '--geoip', 'x.mmdb'],
    ['query', 'SELECT 1', '--param', 'a=1'],
  ])('refuses by name: %s %s', (...args) => {
    const option = args.find((word) => word.startsWith('--'));
    expect(space.run([...args, ...at()])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`${option} cannot be used with --clickhouse`),
    });
  });
});

test('a server that is down gives a clear message, and there is no default address', async () => {
  const space = workspace();
  space.ok(['import', space.write('a.log', numbered(0, 3))]);
  const [port] = await freePorts(1);
  expect(space.run(['push', '--clickhouse', `http://127.0.0.1:${port}`, '--wait', '1s'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('cannot be reached'),
  });
  expect(space.run(['push']).status).toBe(2);
});
