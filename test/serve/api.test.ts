import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { DIMENSIONS } from '../../src/query/dimensions.js';
import { ROUTES } from '../../src/serve/api/routes.js';
import { serve } from '../support/explorer.js';
import { sharedWorkspace } from '../support/fixtures.js';
import { logLine, TRAFFIC_FORMAT, textOf, traffic } from '../support/logs.js';
import { ROOT } from '../support/workspace.js';

const space = sharedWorkspace();
const records = traffic({ count: 3000 });
const count = (holds) => records.filter(holds).length;
let server: Awaited<ReturnType<typeof serve>>;

beforeAll(async () => {
  const probes = ['93.184.216.34', '93.184.216.35', '104.16.0.1'].map((client) =>
    logLine({ client, target: '/.git/config', status: 404, time: records[9].time }),
  );
  space.ok(['import', space.write('a.log', textOf(records)), '--log-format', TRAFFIC_FORMAT, '--label', 'site']);
  space.ok(['import', space.write('b.log', probes.join('')), '--label', 'probes']);
  const config = space.write('config.json', JSON.stringify({ triage: { allow: '93.184.216.35' } }));
  server = await serve(space, ['--timezone', 'Europe/Berlin', '--config', config]);
});
afterAll(() => server?.stop());

test('the manual lists every route with its parameters, and no other', () => {
  const page = readFileSync(join(ROOT, 'docs/explorer.md'), 'utf8');
  const listed = [...page.matchAll(/^\| `\/api\/([\w-]+)` \|(.*?)\|(.*?)\|/gm)].map(([, name, parameters, takes]) => ({
    name,
    parameters: [...parameters.matchAll(/`([\w-]+)`/g)].map(([, each]) => each),
    isFiltered: /filters/i.test(takes),
    hasCsv: takes.includes('CSV'),
  }));
  expect(listed).toEqual(
    Object.entries(ROUTES).map(([name, { parameters, isFiltered, table }]) => ({
      name,
      parameters,
      isFiltered,
      hasCsv: Boolean(table),
    })),
  );
});

test('totals are those of an independent count', async () => {
  const chosen = records.filter(({ host, status }) => host === 'api.example.com' && status !== 304);
  const timed = chosen.flatMap(({ ms }) => ms ?? []).sort((a, b) => a - b);
  const { totals } = await server.ask('totals', 'where=host=api.example.com&not-status=3xx&measure=p95');
  expect(totals).toMatchObject({
    requests: chosen.length,
    visitors: new Set(chosen.map(({ client }) => client)).size,
    bytes: chosen.reduce((sum, { bytes }) => sum + bytes, 0),
    flagged: chosen.filter(({ flags }) => flags.length > 0).length,
    p95: timed[Math.ceil(0.95 * timed.length) - 1],
  });
});

test('every dimension can be a panel, and its first row leads to that many requests', async () => {
  const { dimensions } = await server.ask('about');
  expect(dimensions.map(({ name }) => name)).toEqual(Object.keys(DIMENSIONS));
  expect(dimensions.filter(({ is_available }) => !is_available).map(({ name }) => name)).toEqual(['country', 'asn']);
  for (const { name } of dimensions.filter(({ is_available }) => is_available)) {
    const [row] = (await server.ask('top', { dimension: name, label: 'site' })).rows;
    const own = row[name] === null ? { absent: name } : { where: `${name}=${row[name]}` };
    expect((await server.ask('totals', { ...own, label: 'site' })).totals.requests, name).toBe(row.requests);
  }
});

test.each(['größe', 'gr%C3%B6%C3%9Fe', 'gr%f6%dfe'])('a search for %s finds every spelling', async (q) => {
  const expected = count(({ path }) => path === '/größe');
  expect((await server.ask('totals', { q })).totals.requests).toBe(expected);
  expect((await server.ask('top', { dimension: 'path', find: q, limit: 1 })).rows).toMatchObject([
    { path: '/größe', requests: expected },
  ]);
});

test.each(['green tea', 'green+tea', 'green%20tea'])('a search for %s finds a space in a query', async (q) => {
  expect((await server.ask('totals', { q })).totals.requests).toBe(count((record) => record.q === 'green tea'));
});

const FILTERS = "label=site&not-where=path=/it's[1]*&where=method=GET&where=method=HEAD&since=2026-10-23";

test.each([
  ['top', 'dimension=user-agent&sort=p95&measure=visitors&reverse=true'],
  ['timeline', 'by=status-class&q=gr%25F6'],
  ['requests', 'sort=bytes'],
  ['changes', 'until=2026-10-25&against=1d'],
  ['triage', 'min-severity=high&limit=5000'],
  ['findings', 'rule=secret-file'],
  ['investigate', 'address=203.0.113.7'],
])('the command line of %s gives its CSV, from any directory', async (name, query) => {
  const { command } = await server.ask(name, `${query}&${FILTERS}`);
  const response = await server.get(name, `${query}&${FILTERS}&format=csv`);
  const csv = await response.text();
  expect(response.headers.get('content-disposition')).toMatch(
    new RegExp(`^attachment; filename="logsieve-${name}-[\\w.-]+\\.csv"$`),
  );
  expect(csv.split('\n').length).toBeGreaterThan(2);
  expect(csv).toBe(space.shell(`cd / && ${command} --format csv`).stdout);
});

test("one request's command line gives its CSV", async () => {
  const [{ key }] = (await server.ask('requests', 'flag=overlong&limit=1')).rows;
  const csv = await (await server.get('request', { key, format: 'csv' })).text();
  expect(csv).toContain('/..%C0%AFetc');
  expect(space.shell(`${(await server.ask('request', { key })).command} --format csv`).stdout).toBe(csv);
});

test("each of a campaign's counts leads to that many requests", async () => {
  const { campaigns } = await server.ask('triage');
  expect(campaigns.length).toBeGreaterThan(1);
  for (const { key, requests, unusual_2xx, may_have_worked, rules } of campaigns) {
    const counts = { '': requests, unusual: unusual_2xx, worked: may_have_worked, ...rules };
    for (const [only, expected] of Object.entries(counts)) {
      const { findings } = await server.ask('campaign', { key, only, limit: 5000 });
      expect(new Set(findings.map((finding) => finding.key)).size, only).toBe(expected);
    }
  }
});

test('the block list leaves out a CDN, and what the config file allows for triage', async () => {
  const list = await server.ask('block-list', 'label=probes&syntax=nginx-deny');
  expect(list.text).toBe('deny 93.184.216.34;\n');
  expect(list.left_out.join()).toContain('Cloudflare');
  expect(space.shell(list.command).stdout).toBe(list.text);
});

test.each([
  ['top', 'dimension=paht', 400, 'Did you mean "path"?'],
  ['top', 'dimension=path&stauts=404', 400, 'Did you mean "status"?'],
  ['top', 'dimension=path&limit=99999999', 400, 'from 1 to 5000'],
  ['top', '', 400, 'Give the parameter "dimension"'],
  ['totals', 'since=soon', 400, 'is no time'],
  ['requests', 'after=nonsense', 400, '"after" must be'],
  ['campaign', 'key=0', 404, 'no findings'],
  ['filters', 'status=teapot', 400, 'is no status'],
  ['request', 'key=1-1', 404, 'not stored'],
  ['about', 'format=csv', 400, 'Choose from: json'],
  ['query', 'sql=SELECT+1', 404, 'nothing at this path'],
])('%s?%s is refused with a reason', async (name, query, status, reason) => {
  const response = await server.get(name, query);
  expect([response.status, (await response.json()).error]).toEqual([status, expect.stringContaining(reason)]);
});

test('no parameter names a file', async () => {
  const list = space.write('clients.txt', '203.0.113.7\n');
  expect((await server.get('totals', { client: `@${list}` })).status).toBe(400);
  expect((await server.ask('totals', { search: `@${space.write('words.txt', 'docs\n')}` })).totals.requests).toBe(0);
  for (const name of ['db', 'from', 'config', 'geoip', 'output', 'clickhouse'])
    expect((await server.get('totals', { [name]: space.db })).status, name).toBe(400);
});
