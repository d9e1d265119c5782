import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../../src/formats/catalog/built-in.js';
import { clientWords } from '../../src/parse/subject.js';
import { saltedHash } from '../../src/text/salted-hash.js';
import { GOACCESS_CASES } from '../support/goaccess-cases.js';
import { layoutsIn, makeRequests, seeded, writeLine } from '../support/layouts.js';
import { logLine, T0 } from '../support/logs.js';
import { parseChunks } from '../support/parsed-rows.js';
import { randomLayout } from '../support/random-layouts.js';
import { ROOT } from '../support/workspace.js';

/* Whatever the kernel reads, the plain parser must read in the same way. */

const SEED = Number(process.env.KERNEL_SEED ?? 1);
const LAYOUTS = Number(process.env.KERNEL_LAYOUTS ?? 30);

/** Returns the share of the lines that the kernel has read. */
function compare(chunks, options) {
  const [plain, fast] = [true, false].map((isPlain) => parseChunks(chunks, { ...options, isPlain }));
  const different = plain.rows.findIndex((row, i) => row !== fast.rows[i]);
  expect(fast.rows[different]).toBe(plain.rows[different]);
  expect(fast.rows).toHaveLength(plain.rows.length);
  expect(fast.facts).toEqual(plain.facts);
  expect(fast.unusedValues).toBe(0);
  return (plain.plainLines - fast.plainLines) / plain.plainLines;
}

// biome-ignore format: a list
const INSERTS = ['', '', ' ', ' ', '"', '\\', '[', ']', '-', ',', ', ', ':', '{', '}', '9', '0', 'a', 'F', '.', '?', '/', '%', '+', '|', '\t', '=', '\xff', '\xa0', '\0', ' : ', '#'];

/** Each line, twice over, and then copies of them with up to two small changes. */
function withDamage(lines, copies, { below, pick }) {
  const damage = (line) => {
    const at = below(line.length);
    return line.slice(0, at) + pick(INSERTS) + line.slice(at + pick([0, 1, 1, 2, 5]));
  };
  const damaged = Array.from({ length: copies }, (_, i) => damage(i % 3 === 0 ? damage(pick(lines)) : pick(lines)));
  return [lines, [...lines, ...damaged.flatMap((line) => [line, line])]];
}

function logIn({ layout, header, wrap = (line) => line }, random) {
  const lines = makeRequests(24, random).map((request) => wrap(writeLine(layout, request), request));
  const [first, second] = withDamage(
    lines.map((line) => Buffer.from(line).toString('latin1')),
    120,
    random,
  );
  return [[...(header?.split('\n') ?? []), ...first, ...first], second];
}

test.each(FORMATS)('the sample of $name, damaged', ({ name, sample }) => {
  const line = name === 'combined' ? sample[0] : sample.at(-1);
  const [, damaged] = withDamage([line], 200, seeded(SEED));
  const share = compare([[...sample, ...Array(60).fill(line)], damaged], { logFormat: name });
  if (['combined', 'common', 'vhost-combined', 'json', 'caddy', 'traefik-json'].includes(name))
    expect(share).toBeGreaterThan(0.03);
});

test.each(['[$host] [$remote_user] $status', '[$request_id]-[$remote_addr]$status', '$status [$http_user_agent]'])(
  'fields in brackets, as in %s, damaged',
  (fields) => {
    const line = `1772359200 /a ${fields.replace('$status', '200').replace('$remote_addr', '192.0.2.7').replace(/\$\w+/g, 'ab')}`;
    const [, damaged] = withDamage([line], 1500, seeded(SEED));
    const logFormat = `$msec $request_uri ${fields}`;
    expect(compare([Array(1001).fill(line), damaged], { logFormat })).toBeGreaterThan(0.2);
  },
);

test.each(GOACCESS_CASES)('%s by its GoAccess string, damaged', (layout, logFormat, times) => {
  compare(logIn({ layout }, seeded(SEED)), { logFormat, ...times });
});

test('inferred layouts, damaged', () => {
  const random = seeded(SEED);
  const known = layoutsIn(readFileSync(`${ROOT}/test/fixtures/layouts.txt`, 'utf8'));
  const layouts = Array.from({ length: LAYOUTS }, (_, i) => (i % 2 === 0 ? random.pick(known) : randomLayout(random)));
  const shares = layouts.map((layout) => {
    const [whole, damaged] = logIn(layout, random);
    // Damaged lines would start one contest after another, so they are read by the winner's string.
    const { logFormat, formats } = parseChunks([whole]).facts[0].report;
    return compare([whole, damaged], { logFormat: logFormat ?? formats[0]?.split(' ')[0] });
  });
  expect(shares.filter((share) => share > 0.1).length).toBeGreaterThan(LAYOUTS / 10);
}, 600_000);

/** Enough lines that the reader has settled, and takes no more samples. */
const settled = (line) => Array(1001).fill(line);
const trimmed = (fields) => logLine(fields).trimEnd();

describe('values that the kernel reads itself', () => {
  const digits = (random, pattern) => pattern.replace(/_/g, () => random.pick([...'00111223456789']));

  test.each([
    [
      '$time_local',
      '01/Mar/2026:10:00:00 +0000',
      [
        '__/Feb/20__:__:__:__ +__00',
        '3_/Apr/19__:0_:__:__ -0_3_',
        '2_/Dec/_100:23:59:6_ +0000',
        '0_/mar/2026:1_:00:00 +0100',
      ],
    ],
    [
      '$time_iso8601',
      '2026-03-01T10:00:00+00:00',
      [
        '20__-0_-__T__:__:__+0_:__',
        '202_-1_-3_ 1_:00:00._Z',
        '202_-02-2_T10:00:00._____-0_00',
        '1970-01-01T00:__:00+0_:00',
        '2026-03-01T10:00:00.__________Z',
      ],
    ],
    [
      '$msec',
      '1772359200.000',
      [
        '1_________.___',
        '1_________._',
        '1____________',
        '1_______________',
        '1__________________',
        '1___________',
        '2_________',
      ],
    ],
  ])('times as in %s', (variable, usual, patterns) => {
    const random = seeded(SEED);
    const lineAt = (time) => `[${time}] /a 200`;
    const lines = Array.from({ length: 2000 }, () => lineAt(digits(random, random.pick(patterns))));
    expect(
      compare([settled(lineAt(usual)), lines], { logFormat: `[${variable}] $request_uri $status` }),
    ).toBeGreaterThan(0.3);
  });

  test('sizes and durations', () => {
    const random = seeded(SEED);
    const number = () =>
      digits(
        random,
        random.pick(['_', '___', '_._', '_.___', '_.______5', '__.', '._', '-', '-_', '_'.repeat(15), '_'.repeat(16)]),
      );
    const lines = Array.from({ length: 2000 }, () => `1772359200 /a 200 ${number()} ${number()}`);
    for (const unit of ['request_time', 'duration_ms', 'duration_ns'])
      expect(compare([lines], { logFormat: `$msec $request_uri $status $bytes_sent $${unit}` })).toBeGreaterThan(0.15);
  });

  test('clients, in a format that must tell an address from a word', () => {
    const random = seeded(SEED);
    const parts = [
      '1',
      '12',
      '255',
      '256',
      '01',
      'db8',
      'ffff',
      'FE80',
      '12345',
      '.',
      '.',
      '.',
      ':',
      ':',
      ':',
      '::',
      '1.2.3.4',
      '1:2:3:4',
    ];
    const clients = Array.from({ length: 3000 }, () =>
      Array.from({ length: 1 + random.below(7) }, () => random.pick(parts)).join(''),
    );
    const lineOf = (client) => trimmed({ client }).replace(' - ', ' example.com ');
    compare([settled(lineOf('192.0.2.7')), clients.map(lineOf)], { logFormat: 'lighttpd' });
  });
});

test.each([
  [
    'a forwarded client',
    (i) => trimmed({ client: ['10.0.0.1', '198.51.100.9'][i % 2], tail: ` "203.0.113.${i % 7}"` }),
  ],
  ['further fields', (i) => trimmed({ client: `192.0.2.${i % 200}`, tail: ` rt=0.00${i % 7} ${i % 3}` })],
  [
    'the fields of ingress-nginx',
    (i) => trimmed({ tail: ` ${i} 0.${i} [shop-80] [${i % 9 ? '' : 'b'}] 10.1.0.4:80 ${i} 0.${i} 200 ${i}f3a` }),
  ],
  ['no client', (i) => trimmed({ client: i % 5 ? '192.0.2.7' : '-', target: `/${i}?a=${i % 3}` })],
])('lines with %s', (_, lineAt) => {
  const lines = Array.from({ length: 2400 }, (_, i) => lineAt(i));
  expect(compare([lines.slice(0, 1200), lines.slice(1200)])).toBeGreaterThan(0.9);
});

describe('further fields', () => {
  // biome-ignore format: a list
  const NAMES = ['', '', '', 'rt=', 'rt=', 'request_time=', 'urt=', 'duration=', 'host=', 'xff=', 'token=', 'a=b=', 'id=', '='];
  // biome-ignore format: a list
  const VALUES = ['_.___', '_.___', '_.___', '0.00_', '________.___', '_________.___', '_._', '_', '_____', '_'.repeat(15), `a${'_'.repeat(31)}`, `_e${'_'.repeat(30)}`, '_'.repeat(32), '_ms', '-', '', 'HIT', '0.00_, 0.00_', 'a _ b', '192.0.2._'];

  test('of any kind are read as the plain parser reads them', () => {
    const { pick, below } = seeded(SEED);
    const fieldOf = (quote) => ` ${pick(NAMES)}${quote}${pick(VALUES)}${quote}`;
    const tails = Array.from({ length: 600 }, () =>
      Array.from({ length: 1 + below(4) }, () => fieldOf(pick(['', '', '"']))).join(''),
    );
    const lines = tails.flatMap((tail) =>
      Array.from({ length: 8 }, () => trimmed({ tail: tail.replace(/_/g, () => pick([...'001259'])) })),
    );
    for (const anonymize of [false, true]) compare([settled(trimmed()), lines], { logFormat: 'combined', anonymize });
  });

  test.each([
    (i) => ` rt=${(i / 7).toFixed(3)} uct="0.000" urt="${(i / 7).toFixed(3)}"`,
    (i) => ` "198.18.${i >> 8}.${i & 255}" ${(i / 1000).toFixed(3)} ${i} ${i.toString(16).padStart(32, 'a')} HIT`,
  ])('whose numbers never repeat are read by the kernel: %#', (tailAt) => {
    const lines = Array.from({ length: 3000 }, (_, i) => trimmed({ client: '10.0.0.1', tail: tailAt(i) }));
    expect(compare([lines.slice(0, 1500), lines.slice(1500)])).toBeGreaterThan(0.9);
  });

  test('that never repeat stop the learning until the next chunk', () => {
    const lineWith = (word) => trimmed({ tail: ` note=x${word}` });
    const chunk = [...Array.from({ length: 1000 }, (_, i) => lineWith(i)), ...Array(1000).fill(lineWith('y'))];
    expect(parseChunks([chunk, Array(1000).fill(lineWith('y'))]).plainLines).toBe(2001);
  });
});

describe('forwarding lists', () => {
  // biome-ignore format: a list
  const HOPS = ['10.0.0.1', '10.0.0.2', '127.0.0.1', '162.158.0.9', '35.191.0.7', '198.51.100.9', '203.0.113.5', '203.0.113.50', '2001:db8::5', '2001:db8:0:0:0:0:0:5', '::ffff:10.0.0.1', '0:0:0:0:0:ffff:a00:1', '::1', '203.0.113.5:80', 'unknown'];
  const LINES = {
    'after the combined format': [(client, list) => trimmed({ client, tail: ` "${list}"` })],
    'before a named list': [(client, list, other) => trimmed({ client, tail: ` "${list}" xff="${other}"` })],
    'before a header': [(client, list, other) => trimmed({ client, tail: ` "${list}" x_real_ip=${other}` })],
    'after an id': [
      (client, list, other) => `1772359200 /a 200 ${client} ${other.length} "${list}" 7`,
      '$msec $request_uri $status $remote_addr $request_id "$http_x_forwarded_for" $connection',
    ],
    'in JSON': [
      (client, list, other) =>
        JSON.stringify({ time: T0, remote_addr: client, request: 'GET / HTTP/1.1', status: 200, a: other, xff: list }),
      'json',
    ],
  };

  test.each(Object.entries(LINES))('of any hops, %s', (_, [lineOf, logFormat]) => {
    const { pick } = seeded(SEED);
    const list = () => Array.from({ length: pick([1, 1, 1, 2, 2, 3]) }, () => pick(HOPS)).join(', ');
    const lines = Array.from({ length: 5000 }, () => lineOf(pick(HOPS), list(), pick(HOPS)));
    for (const options of [{}, { anonymize: true }, { trustedProxies: ['none', '198.51.100.9'] }])
      compare([settled(lineOf('10.0.0.1', '192.0.2.1', '192.0.2.2')), lines], { logFormat, ...options });
  });

  test.each(['after the combined format', 'after an id', 'in JSON'])('of ever new clients, %s', (name) => {
    const [lineOf, logFormat] = LINES[name];
    const clientAt = (i) => (i % 3 ? `198.18.${i >> 8}.${i & 255}` : `2001:db8::${(i + 1).toString(16)}`);
    const lines = Array.from({ length: 3000 }, (_, i) =>
      lineOf(`10.0.0.${i % 3}`, `${clientAt(i)}${i % 2 ? '' : ', 162.158.0.9'}`, 'ab'),
    );
    expect(compare([lines.slice(0, 1500), lines.slice(1500)], { logFormat })).toBeGreaterThan(0.9);
  });
});

test("a forgotten person's lines are found up to their time, and the kernel reads only later ones", () => {
  const lines = Array.from({ length: 3000 }, (_, i) => trimmed({ client: `192.0.2.${i % 2}`, time: T0 + 1000 * i }));
  const people = [{ digest: saltedHash('salt', clientWords('192.0.2.1', ['1'])[0]), size: '1', until: T0 + 1_999_000 }];
  const { facts, plainLines } = parseChunks([lines], { forgotten: { salt: 'salt', people } });
  expect(facts[0].forgotten).toEqual(Array.from({ length: 1000 }, (_, i) => 2 * i + 1));
  expect(plainLines).toBeLessThan(2050);
});

test('details that stop being unique are numbered once again', () => {
  const lineWith = (id) => `1772359200 /a 200 ${id}`;
  const unique = Array.from({ length: 6000 }, (_, i) => lineWith(i));
  const chunks = [unique, Array(6000).fill(lineWith('a1'))];
  const logFormat = '$msec $request_uri $status $request_id';
  compare(chunks, { logFormat });
  // Without the samples there would be 12,000, and if all were looked up 6,001.
  expect(parseChunks(chunks, { logFormat }).details).toSatisfy((count) => count > 6001 && count < 6040);
});

test('lines without a host get that of their log', () => {
  expect(compare([settled(trimmed())], { state: { host: 'c.example' } })).toBeGreaterThan(0.9);
});

test('a JSON log whose first lines have many different keys is read by the kernel once they are alike', () => {
  const lineWith = (key) =>
    JSON.stringify({ time: '2026-03-01T10:00:00Z', request: 'GET / HTTP/1.1', status: 200, [key]: 'a' });
  const varied = Array.from({ length: 1200 }, (_, i) => lineWith(`k${i % 300}`));
  expect(compare([varied, Array(1200).fill(lineWith('last'))], { logFormat: 'json' })).toBeGreaterThan(0.49);
});

test('a layout that was inferred', () => {
  const lines = makeRequests(1500, seeded(SEED)).map((request) =>
    writeLine('<iso>|<client>|<status>|<request>|<agent>|<id>', request),
  );
  expect(compare([lines.slice(0, 1100), lines.slice(1100)])).toBeGreaterThan(0.8);
});

describe('a JSON log with ids', () => {
  const lines = Array.from({ length: 2400 }, (_, i) =>
    JSON.stringify({
      time: '2026-03-01T10:00:00Z',
      remote_addr: ['10.0.0.1', '198.51.100.9'][i % 2],
      host: ['a.example', 'b.example'][i % 3 ? 0 : 1],
      request: `GET /gr%F6%DFe/${i} HTTP/1.1`,
      status: 200,
      x_real_ip: `203.0.113.${i % 5}`,
      request_id: i % 100 ? (i * 2654435761).toString(16) : '4'.repeat(32),
      upstream_addr: `10.1.0.${i % 3}:80`,
      ...(i % 4 === 0 && { cache: 'HIT', cookie: `sid=${i}` }),
    }),
  );
  const chunks = [lines.slice(0, 1200), lines.slice(1200)];

  test('is read by the kernel', () => expect(compare(chunks)).toBeGreaterThan(0.85));

  test.each([
    { anonymize: true },
    { redactParams: ['request_id'] },
    { trustedProxies: ['none'] },
    { fallbacks: [{ host: 'b.example', charset: 'windows-1251' }] },
    { state: { host: 'c.example' } },
  ])('is read the same with %j', (options) => {
    compare(chunks, options);
  });
});

test('rows keep their values when frames and values outnumber what is kept of them', () => {
  const lineAt = (i) =>
    trimmed({
      client: `10.${i % 2 ? 0 : i >> 16}.${i % 2 ? 0 : (i >> 8) & 255}.${i & 255}`,
      tail: ` id=${i % 4 ? i % 50 : i}${'x'.repeat(400)}`,
    });
  const chunks = Array.from({ length: 45 }, (_, n) => Array.from({ length: 1800 }, (_, i) => lineAt(1800 * n + i)));
  expect(compare(chunks)).toBeGreaterThan(0.7);
}, 120_000);
