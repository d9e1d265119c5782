import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../../src/formats/catalog/built-in.js';
import { LineReader } from '../../src/formats/reader/line-reader.js';
import { WRAPPERS } from '../../src/formats/wrappers/wrappers.js';
import { parseLog } from '../../src/index.js';
import { collect } from '../support/fixtures.js';
import { logLine } from '../support/logs.js';

const parse = (text, options) => collect(parseLog([Buffer.from(text, 'latin1')], { logTimezone: 'UTC', ...options }));
const last = async (text, options) => (await parse(text, options)).map((line) => line.request ?? line).at(-1);
const SAMPLE = { time: '2026-03-01T10:00:00Z', client: '192.0.2.7', bytes: 612 };

describe.each(FORMATS)('$name', ({ name, sample }) => {
  test('reads its sample, detected and by name', async () => {
    const method = name === 'bunny' ? null : 'GET';
    const request = name === 'nlb' ? SAMPLE : { ...SAMPLE, status: 200, method, path: '/a', query: 'b=c' };
    for (const logFormat of [undefined, name])
      expect((await parse(`${sample.join('\n')}\n`, { logFormat })).at(-1)).toMatchObject({ format: name, request });
  });

  test('is the only format to claim its sample', () => {
    const reader = new LineReader(undefined, 'UTC');
    reader.preview(sample.join('\n'));
    for (const line of sample) reader.read(line);
    const claimants = FORMATS.filter(({ parse: read, claims }) => {
      reader.context.fields.clear(sample.at(-1));
      return !read(sample.at(-1), reader.context) && !reader.context.fields.cut && (claims?.(reader.context) ?? true);
    });
    expect(claimants.map((format) => format.name)).toEqual([name]);
  });

  const edit = fc.tuple(
    fc.nat(),
    fc.nat(3),
    fc.constantFrom('', ' ', '"', '\\', '[', ']', '-', ',', ':', '{', '}', '9', '.', '\xff', '\0', ' : '),
  );
  const mutated = fc
    .tuple(fc.array(edit, { maxLength: 3 }), fc.nat(600))
    .map(([edits, length]) =>
      edits
        .reduce(
          (line, [at, cut, text]) => line.slice(0, at % line.length) + text + line.slice((at % line.length) + cut),
          sample.at(-1),
        )
        .slice(0, length + 1),
    );

  test('accounts for every mutated line', () => {
    const reader = new LineReader(undefined, 'UTC');
    fc.assert(
      fc.property(mutated, (line) => {
        const outcome = [...sample, line].map((each) => reader.read(each)).at(-1);
        if (outcome === 'request') expect(reader.context.fields.time).toBeGreaterThanOrEqual(0);
        else if (outcome !== 'skipped') expect(outcome.reason).not.toBe('');
      }),
      { seed: 4, numRuns: 200 },
    );
  });

  test('gets through long hostile lines', async () => {
    const line = sample.at(-1);
    const long = ['"', ' ', '\\', ' [', '" "', ', ', '{"a":', '1'].flatMap((unit) =>
      [0.2, 0.7].map(
        (at) => line.slice(0, line.length * at) + unit.repeat(100_000 / unit.length) + line.slice(line.length * at),
      ),
    );
    const lines = await parse([...sample, ...long].join('\n'));
    expect(lines.at(-1).line).toBe(sample.length + long.length);
  });
});

test.each(WRAPPERS)('finds a line inside $name', async ({ name, sample }) => {
  const line = logLine({ target: '/a\\x22b' }).trim();
  const json = JSON.stringify({ time: 1772359200, remote_addr: '192.0.2.1', url: '/a"b', status: 200 });
  const [found] = await parse(
    sample.replace('$JSON', json).replace('$LINE', sample.includes('{') ? JSON.stringify(line).slice(1, -1) : line),
  );
  const format = `${sample.includes('$JSON') ? 'json' : 'combined'} in ${name}`;
  expect(found).toMatchObject({ format, request: { path: '/a"b', client: '192.0.2.1' } });
});

const WHEN = '[01/Mar/2026:10:00:00 +0000]';

test.each([
  [
    String.raw`LogFormat "%h %t \"%r\" %>s %D" timed`,
    `192.0.2.7 ${WHEN} "GET /a HTTP/1.1" 200 1500`,
    { duration_ms: 1.5, status: 200 },
  ],
  [
    `log_format x '$remote_addr [$time_local] '\n  '"$request" $status $request_time';`,
    `192.0.2.7 ${WHEN} "GET /a HTTP/1.1" 200 0.25`,
    { duration_ms: 250 },
  ],
  [
    '%{%d.%m.%Y %T}t.%{msec_frac}t %a %m %U%q %s',
    '01.03.2026 10:00:00.250 192.0.2.7 GET /a?b=c 200',
    { time_ms: 1772359200250, target: '/a?b=c' },
  ],
  [
    '$msec $remote_addr:$remote_port $scheme://$host$request_uri $status',
    '1772359200.5 2001:DB8:0::1:443 https://example.com/a 200',
    { client: '2001:db8::1', host: 'example.com', path: '/a' },
  ],
  [
    '%t "%r" %s "%{Cookie}i" "%{Authorization}i" %{X-Cache}o',
    `${WHEN} "GET /a HTTP/1.1" 200 "id=1" "Basic eA==" HIT`,
    { extra: { sent_http_x_cache: 'HIT' } },
  ],
  [
    'json:time=at,client=who.ip,target=u,duration_ms=took',
    '{"at":1772359200,"who":{"ip":"192.0.2.7"},"u":"/\\u00f6","took":7}',
    { client: '192.0.2.7', path: '/ö', duration_ms: 7 },
  ],
  [
    '#Fields: date time c-ip cs-uri-stem sc-status',
    '2026-03-01 10:00:00 192.0.2.7 /a 200',
    { path: '/a', time: SAMPLE.time },
  ],
])('reads the custom format %s', async (logFormat, line, values) => {
  const request = await last(line, { logFormat });
  expect(request).toMatchObject(values);
  if (values.extra) expect(request.extra).toEqual(values.extra);
});

test.each([
  ['%h %s', 'no time'],
  ['%t %r %J', '%J is not'],
  ['$time_local $request$status', 'Nothing separates'],
  ['combnied', 'Did you mean "combined"'],
])('refuses the format %s', async (logFormat, message) => {
  await expect(parse('x', { logFormat })).rejects.toThrow(message);
});

test.each([
  ['a month in capitals', logLine().replace('Mar', 'MAR'), { time: SAMPLE.time }],
  ['an offset', logLine().replace('+0000', '-0330'), { time: '2026-03-01T13:30:00Z' }],
  ['an impossible date', logLine().replace('01/Mar', '30/Feb'), { reason: expect.stringContaining('impossible') }],
  ['a line cut in its agent', logLine().slice(0, -6), { status: 200, user_agent: 'Agent' }],
  ['a line cut before its status', logLine().split(' 200')[0], { kind: 'rejected' }],
  ['two lines run together', logLine().slice(0, 52) + logLine(), { kind: 'rejected' }],
  [
    'a request that is not HTTP',
    logLine({ request: '\\x16\\x03' }),
    { method: null, target: null, extra: { request: '%16%03' } },
  ],
  [
    'a change of format',
    `${logLine()}example.com:80 ${logLine({ client: '192.0.2.9' })}`,
    { host: 'example.com', client: '192.0.2.9' },
  ],
  ['a coloured Compose prefix', `\x1b[36mweb-1  | \x1b[0m${logLine()}`, { client: '192.0.2.1' }],
  ['a coloured line', `\x1b[1m\x1b[32m${logLine().trim()}\x1b[0m`, { client: '192.0.2.1', extra: null }],
  [
    'coloured lines behind a coloured prefix with a time',
    `\x1b[36mweb-1  | \x1b[0m2026-03-01T10:00:00.123456789Z \x1b[32m${logLine().trim()}\x1b[m\n`.repeat(2),
    { client: '192.0.2.1', extra: null },
  ],
  ...[
    ['a plain line', '', ''],
    ['a coloured line', '\x1b[32m', '\x1b[0m'],
    ['a line behind a coloured prefix', '\x1b[36mweb-1  | \x1b[0m', ''],
  ].map(([name, before, after]) => [
    `colour codes in the values of ${name} as evidence`,
    before + logLine({ target: '/\x1b[0m', agent: '\x1b[31mx\x1b[0m' }).trim() + after,
    { client: '192.0.2.1', target: '/%1B[0m', user_agent: '%1B[31mx%1B[0m' },
  ]),
  ['an older coloured Compose prefix', `\x1b[33;1mweb_1  |\x1b[0m ${logLine()}`, { client: '192.0.2.1' }],
  ['whole numbers with a point', '{"time":1772359200,"uri":"/","status":404.0,"bytes":7.0}', { status: 404, bytes: 7 }],
  ...['GET /a  HTTP/1.1', 'GET   /a HTTP/1.1', 'POST  /a   HTTP/1.1', 'GET /a  '].map((request) => [
    `the spaces in "${request}" as one`,
    logLine().repeat(30) + logLine({ request }) + logLine({ request }),
    { target: '/a' },
  ]),
  ['a trailing cookie', logLine({ tail: ' "sid=abc; x=1"' }), { extra: null }],
  [
    'an IIS path with letters',
    '#Software: Microsoft IIS\n#Fields: date time cs-uri-stem sc-status\n2026-03-01 10:00:00 /k\xe4se/\xc3\xb6 200',
    { path: '/käse/ö', flags: [] },
  ],
  [
    "CloudFront's extra layer",
    '#Fields: date time x-edge-location cs-uri-stem sc-status\n2026-03-01\t10:00:00\tFRA\t/%25C3%25B6\t200',
    { target: '/%C3%B6', flags: [] },
  ],
])('reads %s', async (_, text, values) => {
  expect(await last(text)).toMatchObject(values);
});

test('places times without an offset in the zone, through the hour that repeats', async () => {
  const lines = ['02:50', '02:10', '03:00'].map((clock) => `2026-10-25 ${clock}:00 /a`).join('\n');
  const parsed = await parse(lines, { logFormat: '%{%F %T}t %U', logTimezone: 'Europe/Berlin' });
  expect(parsed.map(({ request }) => request.time.slice(11, 16))).toEqual(['00:50', '01:10', '02:00']);
});

test.each([
  ['10.0.0.1', '192.0.2.66, 203.0.113.5, 10.0.0.2', { client: '203.0.113.5', extra: { peer: '10.0.0.1' } }],
  ['198.51.100.1', '203.0.113.5', { client: '198.51.100.1', extra: null }],
  ['10.0.0.1', '-', { client: '10.0.0.1' }],
])('behind a trusted proxy, %s with %s', async (client, list, values) => {
  expect(await last(logLine({ client, tail: ` "${list}"` }), { trustedProxies: ['10.0.0.0/8'] })).toMatchObject(values);
});
