import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Logsieve } from '../../../dist/index.js';
import { logLine, numbered } from '../../support/logs.js';
import { Workspace } from '../../support/workspace.js';
import { oldDatabase, oldTables, RELEASES } from './releases.js';
import { answerOf, fleetImports, QUERY, REPORTS } from './reports.js';

// Runs pushes, withdrawals and every report on a current ClickHouse: chdb, which is too large to depend on.
//   npm install --prefix DIR chdb && npm run test:chdb -- DIR
const { Session } = createRequire(join(resolve(process.argv[2] ?? '.'), 'package.json'))('chdb');
const space = new Workspace();
// The cluster's one shard is this process itself, so the port is never opened.
const config = space.write(
  'config.xml',
  `<clickhouse><tcp_port>9</tcp_port><remote_servers><logs><shard><replica>
     <host>127.0.0.1</host><port>9</port></replica></shard></logs></remote_servers></clickhouse>`,
);
const session = new Session(space.path('chdb'), { connectionArgs: [`--config-file=${config}`] });

function execute(parameters, body) {
  const { query, query_id, database, readonly, ...settings } = Object.fromEntries(parameters);
  const [, sql, format = 'TabSeparated'] = /^(.*?)(?:\nFORMAT (\w+))?$/s.exec(
    query?.replace(' FORMAT ', ` FROM INFILE '${space.write('rows', body)}' FORMAT `) ?? String(body),
  );
  const set = (value) => Object.keys(settings).map((name) => session.query(`SET ${name} = ${value(name)}`));
  if (database) session.query(`USE ${database}`);
  set((name) => `'${settings[name].replaceAll('\\', '\\\\')}'`);
  try {
    return session.query(sql, format);
  } finally {
    set(() => 'DEFAULT');
  }
}

// chdb cannot listen on a port, so this stands in for the server's HTTP interface.
const server = createServer(async (request, response) => {
  const body = await buffer(request);
  try {
    response.end(execute(new URL(request.url, 'http://127.0.0.1').searchParams, body));
  } catch (error) {
    response.writeHead(500).end(error.message);
  }
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const urlOf = (database) => `http://127.0.0.1:${server.address().port}/${database}`;

async function compareReports(database) {
  for (const args of [...REPORTS, QUERY]) {
    const remote = await answerOf(space, [...args, '--clickhouse', urlOf(database)]);
    assert.deepEqual(remote, await answerOf(space, args), args.join(' '));
  }
}

try {
  for (const args of Object.values(fleetImports(space, 2000))) space.ok(['import', ...args]);
  const years = Array.from({ length: 120 }, (_, month) => logLine({ time: Date.UTC(2010, month, 5) })).join('');
  for (const [database, cluster] of [['single'], ['spread', 'logs']]) {
    const sieve = new Logsieve({ db: space.db, clickhouse: urlOf(database) });
    await sieve.import(space.write('years.log', years));
    await sieve.push({ cluster });
    await sieve.undo('last');
    assert.equal((await sieve.push()).withdrawn, 120);

    await sieve.import(space.write('person.log', logLine({ client: '198.51.100.77', target: `/${database}` })));
    await sieve.push();
    await sieve.forget({ client: '198.51.100.77' });
    assert.equal((await sieve.push()).withdrawn, 1);
    assert.equal(session.query(`SELECT count() FROM ${database}.request_rows WHERE client = '198.51.100.77'`), '0\n');
    await compareReports(database);
  }

  for (const [database, cluster] of [['rebuilt'], ['rebuilt_spread', 'logs']]) {
    for (const [i, log] of [numbered(40, 80) + numbered(0, 40), numbered(0, 80)].entries()) {
      const sieve = new Logsieve({ db: space.path(`${database}${i}.db`), clickhouse: urlOf(database) });
      await sieve.import(space.write('joined.log', log));
      await sieve.push({ cluster });
    }
    assert.equal(session.query(`SELECT count() FROM ${database}.requests`), '80\n');
  }

  const self = { ask: async (sql) => session.query(sql) };
  session.query('SET distributed_foreground_insert = 1');
  for (const [release, { requests }] of Object.entries(RELEASES)) {
    for (const cluster of [undefined, 'logs']) {
      const database = `old_${release.replace('.', '')}_${cluster ?? 'single'}`;
      const sieve = new Logsieve({ db: space.path(`${database}.db`), clickhouse: urlOf(database) });
      await oldTables(release, [self], database, { cluster });
      oldDatabase(release, space.path(`${database}.db`), urlOf(database));
      await sieve.prune({ before: '2030-01-01' });
      await assert.rejects(sieve.top('route'), /no route column yet/);
      await sieve.push();
      assert.equal((await sieve.top('label', { filters: { 'not-absent': 'route' } }))[0].requests, requests);
      assert.doesNotMatch(JSON.stringify(await sieve.top('extra')), /route|bot_kind/);
    }
  }

  // From here on the session refuses any setting.
  session.query('SET readonly = 1');
  await compareReports('spread');
  console.log(
    `${REPORTS.length + 1} reports equal SQLite's on ClickHouse ${session.query('SELECT version()', 'TabSeparated').trim()}`,
  );
} finally {
  server.close();
  session.cleanup();
  space.remove();
}
