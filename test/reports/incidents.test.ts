import { expect, test } from 'vitest';
import { Logsieve } from '../../src/index.js';
import { workspace } from '../support/fixtures.js';
import { logLine, numbered, T0 } from '../support/logs.js';

const HOUR = 3_600_000;
const CRON = ['triage', '--by', 'incident', '--new', '--fail-on', 'incident'];
const SILENCE = { status: 0, stdout: '', stderr: '' };

const sent = (client, hours, target, fields) =>
  logLine({ client, time: T0 + hours * HOUR, target, agent: 'curl/8.5.0', ...fields });
const leak = (client, hours, target = '/.env', bytes = 412) => sent(client, hours, target, { bytes });
const shell = (client, hours) =>
  sent(client, hours, '/wp-content/uploads/2026/03/x.php', { method: 'POST', bytes: 77 });
const miss = (client, hours, target = '/.git/config') => sent(client, hours, target, { status: 404 });

async function site(...lines) {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  let files = 0;
  const add = (...more) => sieve.import(space.write(`${files++}.log`, more.join('')));
  await add(numbered(0, 5), ...lines);
  const clients = async (options) => (await sieve.incidents(options)).map((incident) => incident.clients);
  return { space, sieve, add, clients, verdict: async (options) => (await sieve.verdict(options)).text };
}

const [A, B] = ['203.0.113.1', '203.0.113.2'];

test.each([
  ['one client, weeks apart', [leak(A, 0), leak(A, 500, '/.git/config', 93)], [[A]]],
  ['one leak, whoever fetches it', [leak(A, 0), leak(B, 500)], [[A, B]]],
  ['two leaks', [leak(A, 0), leak(B, 1, '/.git/config', 93)], [[B], [A]]],
  ['a leak, and a web shell within a day', [leak(A, 0), shell(B, 24)], [[A, B]]],
  ['a leak, and a web shell after more than a day', [leak(A, 0), shell(B, 24.1)], [[B], [A]]],
  [
    'two agents behind one proxy',
    [leak('10.0.0.1', 0), sent('10.0.0.1', 1, '/.git/config', { bytes: 93, agent: 'Wget/1.21' })],
    [['10.0.0.1'], ['10.0.0.1']],
  ],
])('joins evidence: %s', async (_, lines, expected) => {
  expect(await (await site(...lines)).clients()).toEqual(expected);
});

test('says who did what, and keeps servers apart', async () => {
  const { space, sieve } = await site(leak(A, 0), shell(B, 2));
  await sieve.import(space.write('other.log', leak(A, 1)), { label: 'other' });
  expect(space.json(['triage', '--by', 'incident'])).toMatchObject([
    {
      id: expect.stringMatching(/^[\da-f]{8}$/),
      state: 'open',
      label: null,
      clients: [A, B],
      paths: ['/.env', '/wp-content/uploads/2026/03/x.php'],
      first_seen: '2026-03-01T10:00:00Z',
      last_seen: '2026-03-01T12:00:00Z',
      summary: expect.stringMatching(/^203.0.113.1 got \/\.env \(412 B\).*\. 203.0.113.2 got answers from .*x\.php/),
      evidence: [
        { rule: 'exposed-file', status: 200, bytes: 412 },
        { rule: 'new-script', method: 'POST' },
      ],
    },
    { label: 'other', clients: [A] },
  ]);
});

test('a walk of any length has twenty paths and the rest', async () => {
  const records = Array.from({ length: 300 }, (_, i) => sent(A, i / 3600, `/orders/${i}`, { bytes: 900 + 7 * i }));
  const [{ paths, requests, evidence }] = await (await site(...records)).sieve.incidents();
  expect([paths.length, requests, evidence.at(-1).path, evidence.at(-1).requests]).toEqual([20, 300, null, 280]);
});

test('filters choose among whole incidents, and the verdict says what they leave out', async () => {
  const { sieve, clients, verdict } = await site(leak(A, 0), leak(B, 30), miss('203.0.113.3', 60));
  expect(await sieve.incidents({ filters: { client: B } })).toEqual(await sieve.incidents());
  expect(await clients({ filters: { rule: 'secret-file' } })).toEqual([[A, B]]);
  expect(await clients({ filters: { rule: 'sql-injection' } })).toEqual([]);
  expect(await verdict({ filters: { since: '2026-03-03T12:00' } })).toBe(
    'Nothing in this part of the log appears to have worked: 1 attack failed. The rest of the log has 1 incident.',
  );
  expect(await verdict({ filters: { status: '418' } })).toMatch(/^There is no request to judge\. The rest/);
});

test('the verdict counts what failed, and says no more than the log shows', async () => {
  const odd = sent(B, 0, "/item?id=1'+or+1=1--", { bytes: 90_000 });
  expect(await (await site()).verdict()).toBe('Nothing in the log appears to have worked: no attack was found.');
  expect(await (await site(miss(A, 0), miss(A, 1, '/.env'), odd)).verdict()).toBe(
    'Nothing in the log appears to have worked: 2 attacks failed, and the outcome of 1 more does not show.',
  );
  const unsized = Array.from({ length: 6 }, (_, i) => sent('192.0.2.1', i, `/page/${i}`, { bytes: '-' }));
  const blind = await site(...unsized, miss(A, 0), leak(B, 0, '/.env', '-'));
  expect(await blind.verdict()).toBe(
    'The log has no sizes, so it cannot show whether an attack worked: 1 attack failed, and the outcome of 1 more does not show.',
  );
  const space = workspace();
  space.write('a.log', `${A} [01/Mar/2026:10:00:00 +0000] "GET /.env HTTP/1.1"\n`);
  const format = ['--log-format', '$remote_addr [$time_local] "$request"'];
  space.ok(['import', 'a.log', ...format]);
  expect(space.ok(['triage'])).toMatch(/^The log has no statuses, so it cannot show whether an attack worked/);
});

test('a suppression hides an incident for good, and the verdict owns up to it', async () => {
  const { clients, verdict } = await site(leak(A, 0), leak(B, 30));
  const suppress = [{ rule: 'exposed-file', path: '/.env' }];
  expect(await clients({ suppress })).toEqual([]);
  expect(await verdict({ suppress })).toContain('The config file suppresses evidence in 2 requests.');
});

test('triage, the overview and the page lead with the same verdict', async () => {
  const { space } = await site(leak(A, 0));
  const verdict = '1 incident: an attack appears to have worked.';
  expect(space.ok(['triage']).split('\n')[0]).toBe(verdict);
  expect(space.ok(['report'])).toContain(verdict);
  expect(space.ok(['report', '--format', 'html'])).toMatch(
    new RegExp(`<main><a id="verdict"[^>]*><span[^>]*>${verdict}`),
  );
});

test('a quiet site fits in 30 lines, however many have tried', async () => {
  const scans = Array.from({ length: 200 }, (_, i) => miss(`198.51.100.${i}`, i, `/${i.toString(36)}x/.env`));
  const lines = (await site(...scans)).space.ok(['triage']).split('\n');
  expect(lines[0]).toBe('Nothing in the log appears to have worked: 200 attacks failed.');
  expect(lines.length).toBeLessThanOrEqual(30);
});

test("cron's line is silent on a night of failed attacks, and mails each new piece of evidence once", async () => {
  const { space, add } = await site(miss(B, 0));
  expect(space.run(CRON)).toEqual(SILENCE);
  expect(space.run([...CRON, '--format', 'json'])).toEqual(SILENCE);
  await add(leak(A, 24));
  // Another reader of new findings does not use up the incident.
  space.ok(['triage', '--new']);
  expect(space.run(CRON)).toMatchObject({ status: 3, stdout: expect.stringContaining(`${A} got /.env`), stderr: '' });
  await add(miss(B, 48));
  expect(space.run(CRON)).toEqual(SILENCE);
  await add(leak(B, 72));
  expect(space.run(CRON)).toMatchObject({ status: 3, stdout: expect.stringContaining(`${A} and ${B} got /.env`) });
  expect(space.column('SELECT count(*) FROM unshown_findings')).toEqual([0]);
});

test('an incident that --limit leaves out stays new', async () => {
  const { space } = await site(leak(A, 0), leak(B, 1, '/.git/config', 93));
  const next = () => space.json(['triage', '--by', 'incident', '--new', '--limit', '1']).map(({ clients }) => clients);
  expect([next(), next()]).toEqual([[[B]], [[A]]]);
  expect(space.run(CRON)).toEqual(SILENCE);
});

test('a review holds until there is new evidence', async () => {
  const { space, sieve, add, verdict } = await site(leak(A, 24));
  const [{ id }] = await sieve.incidents();
  const state = async () => (await sieve.incidents()).map((each) => [each.state, each.note]);
  expect(space.ok(['review', id.toUpperCase(), '--note', 'Keys changed'])).toContain(`Incident ${id} is reviewed`);
  expect(await state()).toEqual([['reviewed', 'Keys changed']]);
  expect(await verdict()).toBe('1 incident, reviewed. No evidence has come since.');
  expect(space.run(CRON)).toEqual(SILENCE);
  expect(space.run(['triage', '--fail-on', 'incident']).status).toBe(0);

  await add(miss(A, 25));
  await sieve.import(space.path('0.log'), { reread: true });
  expect(await state()).toEqual([['reviewed', 'Keys changed']]);

  // One more fetch on the same day, then one that was logged before the first.
  for (const line of [leak(A, 26), leak(B, 0)]) {
    await add(line);
    expect(await state()).toEqual([['reopened', 'Keys changed']]);
    expect(space.run(CRON)).toMatchObject({ status: 3, stdout: expect.stringContaining('new evidence since') });
    await sieve.review(id);
  }
  expect((await sieve.incidents())[0].id).not.toBe(id);
  await sieve.prune({ before: '2026-03-02T11:00' });
  expect(await state()).toEqual([['reviewed', 'Keys changed']]);
  expect(JSON.stringify(space.sql('SELECT * FROM reviews'))).not.toMatch(new RegExp(`${A}|${id}`));
});

test('a review that cannot be made says why', async () => {
  const { space, sieve } = await site(leak(A, 0));
  expect(space.run(['review', '0badc0de'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no incident'),
  });
  expect(space.run(['review']).status).toBe(2);
  const [{ id }] = await sieve.incidents();
  await expect(new Logsieve({ from: space.path('0.log') }).review(id)).rejects.toThrow('--from');
  await expect(new Logsieve({ clickhouse: { url: 'http://127.0.0.1:1' } }).review(id)).rejects.toThrow('--clickhouse');
});

test("an incident's story has its intruders' other requests, and everyone's for what they planted", async () => {
  const target = '/wp-content/uploads/2026/03/x.php';
  const others = [miss('203.0.113.3', 1, target), miss('203.0.113.4', 1, '/.env')];
  const { sieve } = await site(miss(A, -48), leak(A, 0), shell(B, 2), ...others);
  const [incident] = await sieve.incidents();
  const story = await sieve.investigate(incident.id);
  expect(story.steps.map(({ client, status, role }) => [client, status, role === 'evidence'])).toEqual([
    [A, 404, false],
    [A, 200, true],
    ['203.0.113.3', 404, false],
    [B, 200, true],
  ]);
  expect(story.incidents).toEqual([incident]);
});

test('text from the log stays text in an incident', async () => {
  const { space } = await site(leak(A, 0, '/%1B[2J<b>x/.env'));
  expect(space.ok(['triage'])).toContain('/%1B[2J<b>x/.env (412 B)');
  expect(space.ok(['report', '--format', 'html'])).not.toContain('<b>x');
  expect(space.ok(['investigate', A, '--format', 'markdown']).replace(/^```text$.*?^```$/gms, '')).not.toContain(
    '<b>x',
  );
});
