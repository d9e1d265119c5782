import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { Logsieve } from '../../../dist/index.js';
import { collect, sharedWorkspace, workspace } from '../../support/fixtures.js';
import { logLine, numbered } from '../../support/logs.js';
import { describeWith } from '../../support/programs.js';
import { proxyTo, sharedServers } from './fixtures.js';
import { PASSWORD } from './servers.js';

const CUTTING = {
  result_overflow_mode: { max_result_rows: 2, max_block_size: 10 },
  read_overflow_mode: { max_rows_to_read: 500, max_block_size: 10 },
  group_by_overflow_mode: { max_rows_to_group_by: 20, max_block_size: 10 },
  sort_overflow_mode: { max_rows_to_sort: 20, max_block_size: 10 },
};
const PROFILES = {
  reader: { readonly: 1, result_overflow_mode: 'break' },
  adjuster: { readonly: 2 },
  ...Object.fromEntries(
    Object.entries(CUTTING).flatMap(([mode, limits]) => [
      [mode, { ...limits, [mode]: 'break' }],
      [`fixed_${mode}`, { ...limits, [mode]: 'break', readonly: 1 }],
    ]),
  ),
};
const REQUESTS = 1200;

describeWith(['clickhouse-server', 'openssl'], 'ClickHouse accounts, proxies and faults', () => {
  const space = sharedWorkspace();
  const { servers } = sharedServers(space, { profiles: PROFILES });
  const local = new Logsieve({ db: space.db });
  const as = (user) => new Logsieve({ db: space.db, clickhouse: { url: servers[0].url, user, password: PASSWORD } });

  beforeAll(async () => {
    await local.import(space.write('a.log', numbered(0, REQUESTS)));
    await as('writer').push();
  });

  async function behind(intercept, database = '', db = space.db) {
    const { url, seen } = await proxyTo([servers[0].url], { intercept });
    return { sieve: new Logsieve({ db, clickhouse: `${url}/${database}` }), url, seen };
  }

  test.each(['reader', 'adjuster'])('the read-only account %s gets the same answers, and cannot push', async (user) => {
    const sieve = as(user);
    expect(await sieve.report()).toEqual(await as('writer').report());
    expect(await sieve.top('path', { limit: 0 })).toEqual(await local.top('path', { limit: 0 }));
    expect(await sieve.query('SELECT count() AS n FROM requests', { timeout: 5000 })).toEqual([{ n: REQUESTS }]);
    await expect(sieve.push()).rejects.toThrow('may only read');
    const slow = sieve.query(
      'SELECT sum(sleepEachRow(0.00001) + number) FROM (SELECT * FROM system.numbers LIMIT 300000)',
      { timeout: 200 },
    );
    await expect(slow).rejects.toThrow(/timed out|Timeout exceeded/);
  });

  test.each(Object.keys(CUTTING))('%s = break gives no part of an answer', async (mode) => {
    // The server does not check every limit on every query.
    const outcome = await as(mode)
      .top('path', { limit: 0 })
      .then((rows) => `${rows.length} paths`, String);
    expect(outcome).toMatch(new RegExp(`^${REQUESTS} paths$|stopped at a limit`));
    await expect(as(`fixed_${mode}`).top('path', { limit: 0 })).rejects.toThrow(`${mode} = break`);
  });

  test('an exception after the first megabyte fails the command, at once', async () => {
    const { url, seen } = await behind();
    const sql = 'SELECT toString(number + throwIf(number = 400000)) FROM system.numbers';
    const { status, stdout, stderr } = await space.start(['query', sql, '--clickhouse', url, '--format', 'csv']).ended;
    expect({ status, stderr }).toEqual({
      status: 1,
      stderr: expect.stringMatching(/refused the request. \(Code: 395/),
    });
    expect(stdout).toContain('\n1000\n');
    expect(stdout).not.toContain('Code');
    expect(seen.filter((each) => each.sql.startsWith(sql))).toHaveLength(1);
  });

  const OLD = 'Code: 241, e.displayText() = DB::Exception: Memory limit exceeded, e.what() = DB::Exception\n';
  const NEW =
    'Code: 241. DB::Exception: Memory limit exceeded:\nWhile executing. (MEMORY_LIMIT_EXCEEDED) (version 25.3.1.1)\n';
  const FRAMED = `\r\n__exception__\r\nabcdefghijklmnop\r\n${NEW}120 abcdefghijklmnop\r\n__exception__\r\n`;

  test('an exception is noticed at whatever byte of an answer it comes, and is not tried again', async () => {
    let answer = '';
    const sql = 'SELECT answer';
    const { sieve, seen } = await behind((asked, response) => asked.sql.startsWith(sql) && response.end(answer));
    let asked = 0;
    for (const whole of ['a\nString\nx\n', 'a\tb\nString\tUInt8\nx\t12\n']) {
      for (let cut = 0; cut <= whole.length; cut++) {
        answer = whole.slice(0, cut) + [OLD, NEW, FRAMED][asked++ % 3];
        await expect(sieve.query(sql), answer).rejects.toThrow('ran out of memory');
      }
    }
    expect(seen.filter((each) => each.sql.startsWith(sql))).toHaveLength(asked);
    for (answer of ['', 'a\n', 'a\nUInt8\n12', '<html>\n<p>Sign in\n'])
      await expect(sieve.query(sql), answer).rejects.toThrow('did not give a whole ClickHouse answer');
    answer = `a\tb\nString\tString\nx\t${OLD}y\tz\n`;
    expect(await sieve.query(sql)).toHaveLength(2);
  });

  test('a connection that breaks inside a listing fails it', async () => {
    const { sieve } = await behind(async ({ sql }, response) => {
      if (!sql.includes(' AS a0')) return false;
      response.write(`${await servers[0].ask(sql)}\n`, () => response.destroy());
      return true;
    });
    await expect(collect(sieve.requests({ limit: 0 }))).rejects.toThrow('broke off');
  });

  async function pushBehind(intercept, database, lines = numbered(0, REQUESTS)) {
    const own = workspace();
    const proxied = await behind(intercept, database, own.db);
    await proxied.sieve.import(own.write('a.log', lines));
    const stored = async () => Number(await servers[0].ask(`SELECT count() FROM ${database}.requests`));
    return { ...proxied, stored, inserts: () => proxied.seen.filter(({ rows }) => rows) };
  }

  test.each([
    ['refusing', (response) => response.writeHead(413).end('<h1>Request Entity Too Large</h1>')],
    ['closing', (response) => response.destroy()],
  ])('a push gets through a proxy that is %s large bodies', async (name, refuse) => {
    const { sieve, stored } = await pushBehind(({ rows }, response) => rows?.length > 50_000 && refuse(response), name);
    expect(await sieve.push({ waitMs: 0 })).toMatchObject({ sent: REQUESTS });
    expect(await stored()).toBe(REQUESTS);
  });

  test('a proxy that takes no row at all is named', async () => {
    const refuse = ({ rows }, response) => rows && response.writeHead(413).end();
    const { sieve, inserts } = await pushBehind(refuse, 'tiny', numbered(0, 1));
    await expect(sieve.push()).rejects.toThrow('refused the request as too large');
    expect(inserts()).toHaveLength(1);
  });

  test('an insert that fails inside a 200 is not counted as sent', async () => {
    let isFull = true;
    const full = 'Code: 243. DB::Exception: Cannot reserve 1 MiB, not enough space. (NOT_ENOUGH_SPACE)\n';
    const { sieve, inserts } = await pushBehind(({ rows }, response) => rows && isFull && response.end(full), 'full');
    await expect(sieve.push()).rejects.toThrow('not enough space');
    expect(inserts()).toHaveLength(1);
    isFull = false;
    expect(await sieve.push()).toMatchObject({ sent: REQUESTS });
  });

  test('a gateway that is unavailable for a moment is waited for', async () => {
    let refusals = 1;
    const { sieve, stored } = await pushBehind(
      ({ rows }, to) => rows && refusals-- > 0 && to.writeHead(503).end(),
      'late',
    );
    await sieve.push();
    expect(await stored()).toBe(REQUESTS);
  });

  test('requests from more than 100 months are sent and withdrawn in several inserts', async () => {
    const lines = Array.from({ length: 102 }, (_, i) => logLine({ time: Date.UTC(2015, (i * 7) % 102, 5) })).join('');
    const { sieve, stored, seen, inserts } = await pushBehind(undefined, 'years', lines);
    await sieve.push();
    expect([await stored(), inserts().length]).toEqual([102, 2]);
    await sieve.undo('last');
    expect(await sieve.push()).toMatchObject({ withdrawn: 102 });
    expect([await stored(), seen.filter(({ sql }) => sql.startsWith('INSERT')).length]).toEqual([0, 4]);
  });

  test('TLS works with a private CA, and says what is wrong with a certificate', async () => {
    const make = (name, ...more) =>
      execFileSync(
        'openssl',
        `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${more.join(' ')}`
          .trim()
          .split(' '),
        { cwd: space.dir, stdio: 'pipe' },
      );
    const serving = (name, altName) => {
      make(name, '-CA ca.pem -CAkey ca.key', `-addext subjectAltName=${altName}`);
      const [key, cert] = ['key', 'pem'].map((ending) => readFileSync(space.path(`${name}.${ending}`)));
      return proxyTo([servers[0].url], { tls: { key, cert } });
    };
    make('ca');
    const [right, wrong] = [await serving('right', 'IP:127.0.0.1'), await serving('wrong', 'DNS:other.example')];
    const run = (url, ...args) =>
      space.start([...args, '--clickhouse', url], { NODE_EXTRA_CA_CERTS: space.path('ca.pem') }).ended;
    expect(await run(`${right.url}/tls`, 'push')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('1,200'),
    });
    expect((await run(`${right.url}/tls`, 'top', 'path')).stdout).toBe(space.ok(['top', 'path']));
    expect((await run(wrong.url, 'push')).stderr).toContain('has a certificate for another name');
    const ask = (clickhouse) => new Logsieve({ clickhouse }).top('path');
    await expect(ask(right.url)).rejects.toThrow(/not trusted.*NODE_EXTRA_CA_CERTS/);
    await expect(ask(servers[0].url.replace('http', 'https'))).rejects.toThrow('http or https');
  });
});
