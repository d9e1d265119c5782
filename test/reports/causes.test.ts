import { expect, test } from 'vitest';
import { Logsieve } from '../../src/index.js';
import { API_FORMAT, apiLog, apiTraffic } from '../support/api-traffic.js';
import { crowd, DAY, logOf } from '../support/audience.js';
import { workspace } from '../support/fixtures.js';

const MINUTE = 60_000;
const ONSET = Date.UTC(2026, 2, 2, 14, 5);
const filters = { since: '2026-03-02 14:05', until: '2026-03-02 14:20' };
const isDuring = ({ time }) => time >= ONSET && time < ONSET + 15 * MINUTE;
const altered = (records, isHit, change) =>
  records.map((record) => (isDuring(record) && isHit(record) ? { ...record, ...change(record) } : record));
const added = (records, share, change) => [
  ...records,
  ...records
    .filter((record, i) => isDuring(record) && i % 10 < share * 10)
    .map((record, i) => ({ ...record, ...change(i) })),
];

/** Each incident: what it does to ordinary traffic, the measure that it moves, and the cause to be named first. */
const INCIDENTS = {
  'a scraper': [
    (all) => added(all, 0.8, () => ({ client: '203.0.113.9', agent: 'Scrapy/2.11' })),
    'requests',
    'client',
    '203.0.113.9',
  ],
  'a scraper on a whole network': [
    (all) => added(all, 0.8, (i) => ({ client: `203.0.113.${i % 200}` })),
    'requests',
    'network',
    '203.0.113.0/24',
  ],
  'a scraper on many networks': [
    (all) => added(all, 0.8, (i) => ({ client: `10.${i % 200}.0.1`, agent: 'Scrapy/2.11' })),
    'requests',
    'user-agent',
    'Scrapy/2.11',
  ],
  'a bad deploy of one route': [
    (all) =>
      altered(
        all,
        ({ route }) => route === '/v2/users/:id/orders',
        () => ({ status: 500 }),
      ),
    'errors',
    'route',
    '/v2/users/:id/orders',
  ],
  'a slow route': [
    (all) =>
      altered(
        all,
        ({ route }) => route === '/products/:id',
        ({ ms }) => ({ ms: ms + 2000 }),
      ),
    'time',
    'route',
    '/products/:id',
  ],
  'a slow upstream behind one host': [
    (all) =>
      altered(
        all,
        ({ host }) => host === 'pay.example.com',
        ({ ms }) => ({ ms: ms * 10 }),
      ),
    'time',
    'host',
    'pay.example.com',
  ],
  'a broken link': [
    (all) => added(all, 0.1, () => ({ target: '/old-sale', status: 404, referer: 'https://news.example.net/' })),
    'errors',
    'route',
    '/old-sale',
  ],
  'a small scraper': [
    (all) =>
      added(all, 0.2, () => ({ client: '203.0.113.9', ms: 0, status: 200 })).filter(({ ms }, i) => ms > 0 || i % 5 > 0),
    'requests',
    'client',
    '203.0.113.9',
  ],
  'a scraper with no agent': [
    (all) => added([...all, { ...all[100], agent: '-' }], 0.8, (i) => ({ client: `10.${i % 200}.0.1`, agent: '-' })),
    'requests',
    'user-agent',
    null,
  ],
  'a bad deploy among many 404s': [
    (all) =>
      altered(
        all.map((record, i) => (i % 2 && record.host !== 'pay.example.com' ? { ...record, status: 404 } : record)),
        ({ route, bytes }) => route === '/checkout/:id' && bytes < 3000,
        () => ({ status: 500 }),
      ),
    'errors',
    'route',
    '/checkout/:id',
  ],
  'a large download': [
    (all) => added(all, 0.1, () => ({ target: '/film.iso', bytes: 5e7, ms: 0 })),
    'bytes',
    'route',
    '/film.iso',
  ],
  'a host that went dark': [
    (all) => all.filter((record) => !(isDuring(record) && record.host === 'api.example.com')),
    'requests',
    'host',
    'api.example.com',
  ],
};

function over(records) {
  const log = apiLog(records.toSorted((a, b) => a.time - b.time));
  return new Logsieve({ from: { paths: workspace().write('a.log', log), logFormat: API_FORMAT } });
}

const usual = (seed, back = 0) => apiTraffic({ start: ONSET - 16 * MINUTE - back, seconds: 32 * 60, seed });

test.each(Object.entries(INCIDENTS).flatMap((entry) => [1, 2].map((seed) => [...entry, seed])))(
  '%s is named first',
  async (_, [cause, measure, dimension, value], seed) => {
    const { explanations } = await over(cause(usual(seed))).changes({ explain: true, filters });
    expect(explanations[0]).toMatchObject({ measure });
    expect(explanations[0].causes[0]).toMatchObject({ dimension, value });
  },
);

test('an outage of everything is blamed on nothing', async () => {
  const { explanations } = await over(usual(3).filter((record) => !isDuring(record))).changes({
    explain: true,
    filters,
  });
  expect(explanations).toMatchObject([{ measure: 'requests', after: 0, causes: [] }]);
});

test('the end of an outage is blamed on nothing', async () => {
  const { explanations } = await over(usual(3).filter((record) => !isDuring(record))).changes({
    measure: 'requests',
    filters: { since: '2026-03-02 14:20', until: '2026-03-02 14:35' },
  });
  expect(explanations).toMatchObject([{ measure: 'requests', before: 0, causes: [] }]);
});

test('the many names of one scraper do not crowd out a second', async () => {
  const all = usual(3);
  const scraper = (share, client, agent) =>
    added(all, share, () => ({ client, agent, target: `/${agent}`, host: `${agent}.example` })).slice(all.length);
  const records = [...all, ...scraper(0.8, '203.0.113.9', 'one'), ...scraper(0.3, '192.0.2.9', 'two')];
  const [{ causes }] = (await over(records).changes({ measure: 'requests', filters })).explanations;
  expect(causes.map(({ value }) => value)).toEqual(expect.arrayContaining(['203.0.113.9', '192.0.2.9']));
});

test('a client is not repeated as its network, but a network of several is named', async () => {
  const networksOf = async (client) => {
    const [{ causes }] = (
      await over(added(usual(3), 0.8, (i) => ({ client: client(i) }))).changes({
        measure: 'requests',
        limit: 0,
        filters,
      })
    ).explanations;
    return causes.filter(({ dimension }) => dimension === 'network').map(({ value }) => value);
  };
  expect(await networksOf(() => '203.0.113.9')).toEqual([]);
  expect(await networksOf((i) => `203.0.113.${i % 2}`)).toEqual(['203.0.113.0/24']);
});

test.each([
  ['a host', (record) => record.host === 'api.example.com', ['203.0.113.9', 'api.example.com']],
  ['all traffic alike', (_, i) => i % 3 === 0, ['203.0.113.9']],
])('a scraper that makes up for a drop in %s is named', async (_, isLost, values) => {
  const taken = { client: '203.0.113.9', host: 'www.example.com' };
  const records = usual(3).map((record, i) =>
    isDuring(record) && isLost(record, i) ? { ...record, ...taken } : record,
  );
  const moved = records.filter(({ client }) => client === taken.client).length;
  const { explanations } = await over(records).changes({ explain: true, filters });
  const { before, after, cancelling, causes } = explanations.find(({ measure }) => measure === 'requests');
  expect(Math.abs(after / before - 1)).toBeLessThan(0.1);
  expect(cancelling.rise - cancelling.drop).toBe(after - before);
  expect(cancelling.rise / moved).toBeCloseTo(1, 0);
  expect(causes.map(({ value }) => value)).toEqual(expect.arrayContaining(values));
  expect(causes.find(({ value }) => value === taken.client)).toMatchObject({ before: 0, after: moved });
});

test('more people are traced to their source, and a log without people is refused', async () => {
  const time = Date.UTC(2026, 2, 1);
  const linked = crowd(40, { time: time + DAY, network: '203.0', referer: 'https://news.example.net/' });
  const log = logOf([...crowd(30, { time }), ...crowd(30, { time: time + DAY }), ...linked]);
  const options = { measure: 'people', filters: { since: '2026-03-02', until: '2026-03-02 00:00:40' }, against: '1d' };
  const [found] = (await new Logsieve({ from: { paths: workspace().write('a.log', log) } }).changes(options))
    .explanations;
  expect(found).toMatchObject({ before: 30, after: 70 });
  expect(found.causes[0]).toEqual({
    dimension: 'source',
    value: 'news.example.net',
    before: 0,
    after: 40,
    explains: 1,
  });
  await expect(over(usual(3)).changes({ measure: 'people', filters })).rejects.toThrow('cannot be counted');
});

test('what chance can do is neither a cause nor a drop that cancels', async () => {
  const day = (n, counts) =>
    Object.entries(counts).flatMap(([target, count]) => Array(count).fill({ target, time: Date.UTC(2026, 2, n) }));
  const explained = async (after) => {
    const paths = workspace().write(
      'a.log',
      logOf([...day(1, { '/a': 12, '/b': 8 }), ...day(2, after), ...day(3, { '/': 1 })]),
    );
    const options = { measure: 'requests', by: 'path', filters: { since: '2026-03-02', until: '2026-03-02 00:00:01' } };
    return (await new Logsieve({ from: { paths } }).changes({ ...options, against: '1d' })).explanations[0];
  };
  expect(await explained({ '/a': 12, '/b': 15 })).toEqual({ measure: 'requests', before: 20, after: 27, causes: [] });
  expect(await explained({ '/a': 7, '/b': 4, '/new': 27 })).not.toHaveProperty('cancelling');
});

test('steady traffic has nothing to explain', async () => {
  expect((await over(usual(3)).changes({ explain: true, filters })).explanations).toEqual([]);
});

test.each(['1d', '2026-03-01', '2026-03-01 14:05', '2026-03-01T14:05..2026-03-01T14:20'])(
  '--against %s gives the sums of the records',
  async (against) => {
    const records = [...usual(4, 24 * 60 * MINUTE), ...INCIDENTS['a slow route'][0](usual(5))];
    const windows = [
      records.filter(({ time }) => isDuring({ time: time + 24 * 60 * MINUTE })),
      records.filter(isDuring),
    ];
    const timeOf = (some) => some.reduce((sum, { ms }) => sum + ms, 0);
    const [before, after] = windows.map((some) => timeOf(some.filter(({ route }) => route === '/products/:id')));
    const found = await over(records).changes({ against, measure: 'time', filters });
    expect(found).toMatchObject({ start: '2026-03-01T14:05:00Z', before_end: '2026-03-01T14:20:00Z', caveats: [] });
    expect(found.rows[0]).toMatchObject({ before: windows[0].length, after: windows[1].length });
    expect(found.explanations[0].causes[0]).toMatchObject({
      before,
      after,
      explains: expect.closeTo((after - before) / (timeOf(windows[1]) - timeOf(windows[0])), 5),
    });
  },
);

test('a window that the log does not cover is said to be so, and gets no causes', async () => {
  const found = await over(usual(6)).changes({ against: '1w', filters });
  expect(found.caveats.at(-1)).toContain('cannot be compared');
  expect(found.explanations).toEqual([]);
});

test.each([
  [[8, 4], []],
  [
    [800, 400],
    ['bytes', 'requests', 'time'],
  ],
])('from %j alike requests, bytes and time are explained only if the count is: %j', async (counts, measures) => {
  const [like] = usual(1);
  const records = counts.flatMap((length, period) =>
    Array.from({ length }, (_, i) => ({
      ...like,
      time: ONSET + (period - 1 + i / length) * 15 * MINUTE,
      client: `10.${i % 200}.0.1`,
    })),
  );
  const around = [ONSET - 60 * MINUTE, ONSET + 60 * MINUTE].map((time) => ({ ...like, time }));
  const { explanations } = await over([around[0], ...records, around[1]]).changes({ filters, explain: true });
  expect(explanations.map(({ measure }) => measure).sort()).toEqual(measures);
});
