import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Logsieve } from '../../src/index.js';
import { parseNetwork } from '../../src/net/address.js';
import { cdnOf } from '../../src/net/address-owner.js';
import { CDN_RANGES } from '../../src/net/cdn-ranges.js';
import { BLOCK_LIST_FORMATS, enforcementNotes } from '../../src/output/firewall.js';
import { startServers } from '../engines/clickhouse/servers.js';
import { workspace } from '../support/fixtures.js';
import { logLine, T0 } from '../support/logs.js';
import { describeWith } from '../support/programs.js';
import { browser, DAY, logOf, SITES } from '../support/sites.js';
import { FIXTURES } from '../support/workspace.js';

const probe = (client) => logLine({ client, target: '/.env', status: 404 });

test('only single hosts on the internet are listed', async () => {
  const reasons = {
    '10.1.2.3': 'private',
    '127.0.0.1': 'private',
    '::1': 'private',
    'fd00::7': 'private',
    '::ffff:192.168.0.9': 'private',
    '100.64.0.9': 'private',
    '162.158.88.115': 'cdn',
    '2606:4700::1111': 'cdn',
    '151.101.3.4': 'cdn',
    '198.51.100.200': 'cdn',
    '2600:2d00:1:1::5': 'cdn',
    '2600:2d00:1:b029::5': 'cdn',
    '34.96.3.4': 'cdn',
    '66.249.66.1': 'crawler',
    '157.55.39.7': 'crawler',
    '192.0.2.10': 'trusted-proxy',
    '192.0.2.20': 'trusted-proxy',
    '192.0.2.130': 'allowed',
    'host.example.net': 'not-an-address',
  };
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  const clients = [...Object.keys(reasons), '203.0.113.7', '::ffff:203.0.113.7', '2001:db8::5'];
  await sieve.import(space.write('a.log', clients.map(probe).join('')), { trustedProxies: ['192.0.2.10'] });
  const list = await sieve.blockList({
    allow: ['192.0.2.128/25'],
    trustedProxies: ['192.0.2.20'],
    cdnRanges: ['198.51.100.0/24'],
  });
  expect(list.addresses.toSorted()).toEqual(['2001:db8::5', '203.0.113.7']);
  expect(
    Object.fromEntries(
      list.spared.map(({ address, reason }) => [address.replace('192.168', '::ffff:192.168'), reason]),
    ),
  ).toEqual(reasons);
  expect(await sieve.blockList({ limit: 1 })).toMatchObject({ addresses: [expect.any(String)], more: 4 });
});

test.each([
  ['a CDN', (record) => record.client, 'behind Cloudflare', false],
  ['a load balancer with a public address', () => '192.0.2.80', 'behind a proxy at 192.0.2.80', false],
  ['the same, where agents are not logged', () => '192.0.2.80', undefined, true],
])('%s is noticed and not listed', async (_, clientOf, notice, bare) => {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  const records = SITES.behindCdn(1).map((record) => ({ ...record, client: clientOf(record) }));
  const { notes, suspicious } = await sieve.import(space.write('a.log', logOf(records, bare) + probe('203.0.113.7')));
  expect(notes).toEqual(notice ? [expect.stringContaining(notice)] : []);
  expect(suspicious).toBe((await sieve.triage()).requests);
  const { addresses, spared } = await sieve.blockList();
  expect(addresses).toEqual(['203.0.113.7']);
  expect(spared.length).toBeGreaterThan(0);
});

test('the command says on stderr what it left out, and how to log the real client', () => {
  const space = workspace();
  space.ok(['import', space.write('a.log', logOf(SITES.behindCdn(1)) + probe('203.0.113.7') + probe('203.0.113.8'))]);
  const config = space.write('c.json', JSON.stringify({ allow: ['203.0.113.8'] }));
  const { stdout, stderr } = space.run(['triage', '--format', 'nginx-deny', '--config', config]);
  expect(stdout).toBe('deny 203.0.113.7;\n');
  expect(stderr).toMatch(/Left out 8 clients \(Cloudflare[\s\S]*allow list\): 203\.0\.113\.8[\s\S]*--trusted-proxy/);
  expect(space.run(['triage']).stderr).toContain('behind Cloudflare');
});

test('both ends of every CDN range are known', () => {
  const spelled = (key) =>
    key.startsWith('0000') ? [...Buffer.from(key.slice(-8), 'hex')].join('.') : key.match(/..../g).join(':');
  for (const [name, list] of Object.entries(CDN_RANGES)) {
    for (const { first, last } of list.split(/\s+/).map(parseNetwork))
      expect([first, last].map((key) => cdnOf(spelled(key)))).toEqual([name, name]);
  }
});

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const [ATTACKER, VICTIM] = ['203.0.113.7', '192.0.2.99'];
const SITE = 'https://www.example.com/';
const GOOGLEBOT = 'Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)';
const poisoned = (i) => ({ target: `/find?q=${i}%27+UNION+SELECT+password+FROM+users--`, status: 404 });
const page = (i) => ({ target: `/notes/${i}`, bytes: 3000 + 97 * i });
const style = () => ({ target: '/site.css', referer: SITE });
const SECRET = { target: '/.env', status: 404 };
/** Visitors who each read a page with its style. */
const visitors = (count, way = (client) => ({ client }), first = 1) =>
  times(count, (i) =>
    [page(i), style()].map((request) => ({ ...request, agent: browser(i), ...way(`198.18.0.${first + i}`) })),
  ).flat();

/** A database with these requests, a second apart. */
async function holding(requests, options = {}, line = logLine) {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  const lines = requests.map((request, i) => line({ time: T0 + i * 1000, agent: browser(0), ...request }));
  await sieve.import(space.write('a.log', lines.join('')), options);
  return { sieve, space };
}

/** `listed`, or the reason, for each suspect. */
async function verdicts(sieve, options) {
  const { addresses, spared } = await sieve.blockList(options);
  return Object.fromEntries([
    ...addresses.map((address) => [address, 'listed']),
    ...spared.map(({ address, reason }) => [address, reason]),
  ]);
}

describe('conduct', () => {
  const as = (fields, requests) => requests.map((request) => ({ ...request, ...fields }));
  const bot = (requests, client = ATTACKER) => as({ agent: GOOGLEBOT, client }, requests);
  const from = (referer, count) => as({ referer }, times(count, poisoned));
  const guess = () => ({ method: 'POST', target: '/login', status: 401 });
  const users = (count, each) => times(count, (i) => as({ agent: browser(i + 1) }, times(each, page))).flat();

  test.each([
    ['a reader who follows a poisoned link', 'visitor', [...times(200, page), poisoned(0)]],
    ['a reader who follows five', 'visitor', [...times(200, page), ...times(5, poisoned)]],
    ['a reader who reloads one', 'visitor', [...times(9, page), ...times(40, () => poisoned(0))]],
    ['one page with its parts, and a link', 'visitor', [page(0), style(), style(), poisoned(0)]],
    ['a browser that loads the pictures of a hostile page', 'visitor', from('https://forum.example.org/', 5)],
    [
      'a reader who meets a page with many',
      'visitor',
      [...times(200, page), ...from('https://forum.example.org/', 40)],
    ],
    ['a crawler', 'crawler', bot([...times(20, page), poisoned(0)])],
    [
      'one address of a crawler',
      'crawler',
      [...bot([poisoned(0)]), ...times(4, (i) => bot([page(i)], `203.0.${i}.9`)[0])],
    ],
    ['an office with one scanner', 'shared', [...users(10, 5), ...as({ agent: 'curl/8' }, times(300, poisoned))]],
    ['a small office', 'shared', [...users(3, 5), ...times(10, poisoned)]],
    ['a single probe', 'listed', [SECRET]],
    ['a probe after the home page and its icon', 'listed', [{ target: '/' }, { target: '/favicon.ico' }, SECRET]],
    ['a probe that is its own referer', 'listed', [{ ...SECRET, referer: 'https://example.net/.env' }]],
    ['a probe with the site as its referer', 'listed', [{ ...SECRET, referer: 'https://example.com/' }]],
    ['a probe with a bare name as its referer', 'listed', [{ ...SECRET, referer: 'www.google.com' }]],
    ['a probe with an address as its referer', 'listed', [{ ...SECRET, referer: 'http://192.0.2.1/' }]],
    ['a script with a referer', 'listed', [{ ...SECRET, referer: 'https://example.net/', agent: 'curl/8' }]],
    [
      'an attack in the agent',
      'listed',
      [{ referer: 'https://example.net/', agent: `${browser(0)} \${jndi:ldap://x/a}` }],
    ],
    ['a scan with a referer', 'listed', from('https://www.google.com/', 6)],
    ['a scan with padding', 'listed', [...times(100, page), style(), ...times(10, poisoned)]],
    ['a scan that poses as three users', 'listed', [...users(3, 5), ...times(40, poisoned)]],
    ['guessing with padding', 'listed', [...times(100, page), ...times(20, guess)]],
    ['a scraper without an agent', 'listed', as({ agent: '-' }, [...times(14, page), SECRET])],
    ['a probe in the name of a crawler', 'listed', [...bot([SECRET]), ...bot(times(50, page), '198.51.100.9')]],
    ['a scan in its name and network', 'listed', [...bot(times(6, poisoned)), ...bot(times(500, page), '203.0.113.9')]],
  ])('%s: %s', async (_, verdict, requests) => {
    const { sieve } = await holding([...visitors(20), ...requests.map((each) => ({ client: ATTACKER, ...each }))]);
    expect(await verdicts(sieve)).toEqual({ [ATTACKER]: verdict });
  });

  test('what lies outside the filters counts too, for a client and against it', async () => {
    const later = { time: T0 + 9 * DAY, ...poisoned(99) };
    const reader = as({ client: VICTIM }, [...times(20, page), later]);
    const { sieve } = await holding([
      ...reader,
      ...as({ client: ATTACKER }, [...times(20, page), ...times(9, poisoned), later]),
    ]);
    expect(await verdicts(sieve, { filters: { since: T0 + DAY } })).toEqual({
      [VICTIM]: 'visitor',
      [ATTACKER]: 'listed',
    });
  });
});

describe('addresses that end in zeros', () => {
  const masked = (count, fields) => times(count, (i) => ({ client: `198.18.${i}.0`, ...fields }));
  const probes = ['203.0.113.0', '2001:db8:7::'].map((client) => ({ ...SECRET, client }));

  test.each([
    ['among others', 'listed', visitors(20), {}],
    ['alone', 'listed', [], {}],
    ['after --anonymize', 'anonymized', [], { anonymize: true }],
    ['from a server that masks', 'anonymized', masked(3), {}],
    [
      'from a server that has begun to mask',
      'anonymized',
      [...visitors(50).map((each) => ({ ...each, time: T0 - 5 * DAY })), ...masked(3)],
      {},
    ],
  ])('%s: %s', async (_, verdict, others, options) => {
    const { sieve } = await holding([...others, ...probes], options);
    expect(await verdicts(sieve)).toEqual({ '203.0.113.0': verdict, '2001:db8:7::': verdict });
  });

  test('another label that was anonymized does not count, but redact does', async () => {
    const { sieve, space } = await holding([probes[0]]);
    await sieve.import(space.write('b.log', logOf(visitors(20))), { label: 'b', anonymize: true });
    expect(await verdicts(sieve)).toEqual({ '203.0.113.0': 'listed' });
    space.ok(['redact', '--anonymize']);
    expect(await verdicts(sieve)).toEqual({ '203.0.113.0': 'anonymized' });
  });
});

describe('--new with --output', () => {
  test.each(['addresses', 'nft', 'nginx', 'nginx-deny'])('%s keeps what the file blocked', (format) => {
    const space = workspace();
    const night = (...more) => {
      const { status, stderr } = space.run(['triage', '--new', '--format', format, '--output', 'list', ...more]);
      expect(status, stderr).toBe(0);
      return [
        readFileSync(space.path('list'), 'utf8')
          .match(/203\.0\.113\.\d+|2001:db8::5/g)
          .sort(),
        stderr,
      ];
    };
    space.ok(['import', space.write('a.log', probe('203.0.113.1') + probe('2001:db8::5') + probe('10.0.0.1'))]);
    expect(night()[0]).toEqual(['2001:db8::5', '203.0.113.1']);
    expect(night()).toEqual([['2001:db8::5', '203.0.113.1'], '']);
    space.ok(['prune', '--before', '2026-03-02']);
    space.ok(['import', space.write('b.log', logLine({ ...SECRET, client: '203.0.113.2', time: T0 + 2 * DAY }))]);
    expect(night()[0]).toEqual(['2001:db8::5', '203.0.113.1', '203.0.113.2']);
    expect(night('--allow', '203.0.113.1')[0]).toEqual(['2001:db8::5', '203.0.113.2']);
  });

  test('a file that was emptied is filled again, and entries added by hand stay', () => {
    const space = workspace();
    space.ok(['import', space.write('a.log', probe(ATTACKER))]);
    const args = ['triage', '--new', '--format', 'nginx-deny'];
    expect([space.ok(args), space.ok(args)]).toEqual([`deny ${ATTACKER};\n`, '']);
    const file = space.write('deny.conf', 'deny 198.51.100.0/24; # deny 192.0.2.1;\n');
    space.ok([...args, '--output', file]);
    expect(readFileSync(file, 'utf8')).toBe(`deny 198.51.100.0/24;\ndeny ${ATTACKER};\n`);
    expect(space.run(['triage', '--new', '--format', 'nginx'])).toMatchObject({ status: 2, stdout: '' });
  });
});

describe('addresses that the sender could have chosen', () => {
  const [BALANCER, DOCKER, CLOUDFLARE, FASTLY] = ['10.0.0.2', '172.17.0.1', '162.158.1.1', '151.101.1.1'];
  const via = (peer, list = '-') => ({ client: peer, tail: ` "${list}"` });
  const attack = (peer, list) => ({ ...SECRET, ...via(peer, list) });
  const direct = (count) => visitors(count, (client) => via(client), 100);
  const behind = (peer, count = 20, hops = '') => visitors(count, (client) => via(peer, client + hops));
  const unnamed = (count, fields) => times(count, (i) => ({ ...via(DOCKER), ...fields(i) }));
  const flood = (peer) => behind(peer, 90);
  const checks = (fields) => times(50, () => ({ ...via(BALANCER), ...fields }));
  const [CAUGHT, FRAMED] = [{ [ATTACKER]: 'listed' }, { [VICTIM]: 'forgeable' }];

  test.each([
    ['one line from a load balancer', [attack(BALANCER, `${VICTIM}, ${ATTACKER}`)], CAUGHT],
    ['one line from a CDN', [attack(CLOUDFLARE, ATTACKER)], CAUGHT],
    [
      'health checks',
      [...checks({ agent: '-' }), ...checks({ target: '/healthz' }), attack(BALANCER, ATTACKER)],
      CAUGHT,
    ],
    ['a look by the staff', [...behind(BALANCER), via(BALANCER), attack(BALANCER, ATTACKER)], CAUGHT],
    ['a header that was not logged last week', [...checks({ time: T0 - 7 * DAY }), attack(BALANCER, ATTACKER)], CAUGHT],
    [
      'scanners that go around a CDN',
      [...behind(CLOUDFLARE), ...times(9, (i) => via(`198.51.100.${i + 1}`)), attack(CLOUDFLARE, ATTACKER)],
      CAUGHT,
    ],
    [
      'a CDN before a load balancer',
      [...behind(BALANCER, 20, `, ${CLOUDFLARE}`), attack(BALANCER, `${ATTACKER}, ${CLOUDFLARE}`)],
      CAUGHT,
    ],
    ["Google's load balancer", [attack('35.191.1.1', `${VICTIM}, ${ATTACKER}, 198.51.100.80`)], CAUGHT],
    ['a direct client that poses as a victim', [...direct(5), attack(ATTACKER, `${ATTACKER}, ${VICTIM}`)], CAUGHT],
    ["Docker's proxy", [...unnamed(3, page), attack(DOCKER, VICTIM)], FRAMED],
    [
      'the same, for an API',
      [...unnamed(9, (i) => ({ ...page(i), agent: 'okhttp/4' })), attack(DOCKER, VICTIM)],
      FRAMED,
    ],
    ['the same, the day after', [...unnamed(3, () => ({ time: T0 - DAY })), attack(DOCKER, VICTIM)], FRAMED],
    [
      'the same, with forged visitors',
      [...unnamed(5, (i) => ({ agent: browser(i) })), ...flood(DOCKER), attack(DOCKER, VICTIM)],
      FRAMED,
    ],
    [
      'the same, before another proxy',
      [...times(3, () => via(BALANCER, DOCKER)), attack(BALANCER, `${VICTIM}, ${DOCKER}`)],
      FRAMED,
    ],
    ['a CDN that the site is not behind', [...direct(1), attack(CLOUDFLARE, VICTIM)], FRAMED],
    ['the same, with forged visitors', [...direct(5), ...flood(FASTLY), attack(FASTLY, VICTIM)], FRAMED],
    ['the same, before a load balancer', [...behind(BALANCER), attack(BALANCER, `${VICTIM}, ${FASTLY}`)], FRAMED],
    ["the same, before the site's CDN", [...behind(CLOUDFLARE), attack(CLOUDFLARE, `${VICTIM}, ${FASTLY}`)], FRAMED],
    [
      'a server that takes the leftmost address',
      [...visitors(5, (client) => via(client, client)), attack(VICTIM, `${VICTIM}, ${ATTACKER}`)],
      FRAMED,
    ],
  ])('%s', async (_, requests, expected) => {
    expect(await verdicts((await holding(requests)).sieve)).toEqual(expected);
  });

  test('a proxy that is named is believed', async () => {
    const requests = [...unnamed(3, page), attack(DOCKER, ATTACKER)];
    expect(await verdicts((await holding(requests)).sieve, { trustedProxies: ['none', DOCKER] })).toEqual(CAUGHT);
    expect(await verdicts((await holding(requests, { trustedProxies: [DOCKER] })).sieve)).toEqual(CAUGHT);
  });

  test.each([
    ['http_cf_connecting_ip', CLOUDFLARE, 'listed'],
    ['http_fastly_client_ip', FASTLY, 'forgeable'],
  ])('$%s from %s: %s', async (variable, peer, verdict) => {
    const logFormat = `$remote_addr - - [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent" "$${variable}"`;
    const { sieve } = await holding([...behind(peer), attack(peer, ATTACKER)], { logFormat });
    expect(await verdicts(sieve)).toEqual({ [ATTACKER]: verdict });
  });

  const envoy = ({ time, target = '/', status = 200, client, agent }) =>
    `[${new Date(time).toISOString()}] "GET ${target} HTTP/1.1" ${status} - 0 612 12 11 "${client}" "${agent}" "5f1c" "example.com" "10.0.0.4:80"\n`;
  const framing = { ...SECRET, client: `${VICTIM},${ATTACKER}` };

  describe.each([
    ['Envoy', envoy],
    ['the list in place of $remote_addr', logLine],
  ])('%s', (_, line) => {
    const throughProxy = visitors(4, (client) => ({ client: `${client},${ATTACKER}` }));
    test.each([
      ['a forged list', [...visitors(5), framing], { ...FRAMED, ...CAUGHT }],
      [
        "the site's public proxy",
        [...throughProxy, ...times(30, (i) => ({ ...framing, ...poisoned(i) }))],
        { ...FRAMED, [ATTACKER]: 'shared' },
      ],
      [
        'a server that adds nothing to the list',
        [...visitors(5, () => ({ client: '-' })), { ...SECRET, client: VICTIM }],
        FRAMED,
      ],
      [
        'a forged scan beside a poisoned link',
        [
          ...times(9, (i) => ({ ...framing, ...poisoned(i) })),
          ...[page(0), page(1), page(2), poisoned(9)].map((each) => ({ ...each, client: VICTIM })),
        ],
        { [VICTIM]: 'visitor', ...CAUGHT },
      ],
    ])('%s', async (_, requests, expected) => {
      expect(await verdicts((await holding(requests, {}, line)).sieve)).toEqual(expected);
    });
  });

  // Release 1.1.0 imported each log of this fixture, with its name as the label. It stored no `sent_by`.
  test.each(['envoy', 'combined'])('a forged list that release 1.1 stored from %s.log', async (label) => {
    const { db } = workspace();
    writeFileSync(db, gunzipSync(readFileSync(join(FIXTURES, 'release-2/forwarded/logsieve.db.gz'))));
    expect(await verdicts(new Logsieve({ db }), { filters: { label } })).toEqual({
      ...FRAMED,
      '203.0.113.0': 'listed',
    });
  });

  test.each([
    [attack(ATTACKER), []],
    [attack(ATTACKER, ATTACKER), ['addresses', 'nft']],
    [attack(BALANCER, ATTACKER), ['addresses', 'nft', 'nginx-deny']],
    [attack('unix:', ATTACKER), ['addresses', 'nft', 'nginx', 'nginx-deny']],
    [attack(BALANCER, `for=${ATTACKER}`), ['addresses', 'nft', 'nginx', 'nginx-deny']],
  ])('the formats that cannot block %j say so', async (request, formats) => {
    const { sieve, space } = await holding([request]);
    const list = await sieve.blockList();
    expect(BLOCK_LIST_FORMATS.filter((format) => enforcementNotes(format, list).length > 0)).toEqual(formats);
    expect(space.run(['triage', '--format', 'nft']).stderr.includes('Use --format nginx')).toBe(formats.length > 0);
  });

  describeWith(['clickhouse-server'], 'on ClickHouse', () => {
    test('the list is the same', async () => {
      const { sieve, space } = await holding([
        ...behind(BALANCER),
        ...unnamed(3, page),
        ...[page(0), page(1), page(2), poisoned(0)].map((each) => ({ ...each, ...via(BALANCER, '198.51.100.1') })),
        { ...poisoned(1), ...via(BALANCER, '198.51.100.2'), agent: GOOGLEBOT },
        ...times(3, (i) => ({ ...page(i), ...via(BALANCER, '198.51.100.3'), agent: GOOGLEBOT })),
        attack(BALANCER, '203.0.113.0'),
        attack(DOCKER, VICTIM),
        attack(FASTLY, VICTIM),
      ]);
      await sieve.import(space.write('b.log', envoy({ ...framing, time: T0, agent: 'curl/8' })), { label: 'envoy' });
      await sieve.import(space.write('c.log', probe('198.19.0.1')), { label: 'masked', anonymize: true });
      const [server] = (await startServers(space)).servers;
      onTestFinished(() => server.stop());
      const remote = new Logsieve({ db: space.db, clickhouse: server.url });
      await remote.push();
      const spared = { '198.51.100.1': 'visitor', '198.51.100.2': 'crawler', '198.19.0.0': 'anonymized' };
      expect(await verdicts(sieve)).toEqual({ ...FRAMED, ...CAUGHT, ...spared, '203.0.113.0': 'listed' });
      expect(await remote.blockList()).toEqual(await sieve.blockList());
    });
  });

  test("a growing list for nginx keeps the site's own proxies", async () => {
    const { space } = await holding([attack('35.191.1.1', `${ATTACKER}, 198.51.100.80`)]);
    for (const since of ['2026-03-01', '2026-03-02']) {
      space.ok(['triage', '--new', '--since', since, '--format', 'nginx', '--output', 'list']);
      expect(readFileSync(space.path('list'), 'utf8')).toMatch(/203\.0\.113\.7 1;.*proxy 198\.51\.100\.80;/s);
    }
  });
});
