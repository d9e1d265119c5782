import fc from 'fast-check';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { SqliteEngine } from '../../../src/engines/sqlite/engine.js';
import { PackedCounter } from '../../../src/engines/sqlite/packed/counter.js';
import { PackedScanner } from '../../../src/engines/sqlite/packed/scanner.js';
import { Logsieve } from '../../../src/index.js';
import { selectionOf } from '../../../src/query/filters.js';
import { LocalTime } from '../../../src/query/intervals.js';
import { MEASURE_NAMES } from '../../../src/query/measures.js';
import { changes } from '../../../src/reports/changes/changes.js';
import { requests } from '../../../src/reports/requests/request-list.js';
import { overview } from '../../../src/reports/traffic/overview.js';
import { timeline } from '../../../src/reports/traffic/timeline.js';
import { countTop, top } from '../../../src/reports/traffic/top.js';
import { Zone } from '../../../src/time/zone.js';
import { routePatterns } from '../../../src/url/route.js';
import { seededRandom } from '../../bench/generate.js';
import { collect, sharedWorkspace } from '../../support/fixtures.js';
import { logLine, T0, TRAFFIC_FORMAT } from '../../support/logs.js';

/* Where most values are rare, most groups never reach SQL. The answers must still be those of the rows. */

const space = sharedWorkspace();
const LINES = 900;
const SPELLINGS = ['/p%d', '/p%d', '/%70%d', '/p%d-b', '/p%d/17', '/k%F6%d', '/k%C3%B6%d', '/s%d.css'];

function longTailed(seed) {
  const random = seededRandom(seed);
  const tailed = (count) => Math.floor(count * random() ** 2);
  return Array.from({ length: LINES }, (_, i) => {
    const query = ['', '', '?', `?q=${tailed(30)}`, `?q=%3${tailed(9)}&s=${seed}x${i}`][tailed(5)];
    const seconds = random() < 0.2 ? '-' : (tailed(20) / 100).toFixed(3);
    return logLine({
      client: random() < 0.02 ? '-' : `10.0.${tailed(4)}.${tailed(100)}`,
      time: T0 + (seed * 600 + i) * 100_000,
      target: SPELLINGS[tailed(8)].replace(/%d(?![\da-f])|%d$/, tailed(150)) + query,
      request: random() < 0.02 ? '-' : undefined,
      status: [200, 404, 500, 301][tailed(4)],
      bytes: [100, 0, 7000][tailed(3)],
      referer: random() < 0.5 ? '-' : `https://r${tailed(200)}.example/`,
      tail: ` www.example.com ${seconds} ${random() < 0.5 ? '-' : `c${tailed(300)}`} "-"`,
    });
  }).join('');
}

let engines: SqliteEngine[];
beforeAll(async () => {
  // Each import numbers its queries anew, so one query has several ids.
  for (const seed of [0, 1, 2])
    await new Logsieve({ db: space.db }).import([space.write(`${seed}.log`, longTailed(seed))], {
      logFormat: TRAFFIC_FORMAT,
    });
  engines = await Promise.all([false, true].map((plain) => SqliteEngine.open(space.db, { plain })));
});
afterAll(() => Promise.all(engines.map((engine) => engine.close())));

const name = fc.constantFrom(
  ...['target', 'target', 'path', 'client', 'route', 'query', 'param:q', 'param:s', 'referer', 'referer-site'],
  ...['network', 'prefix', 'extension', 'extra:cache', 'status', 'hour', 'file'],
);
const names = fc.uniqueArray(name, { minLength: 1, maxLength: 3 });
const ranking = fc.record({
  sort: fc.constantFrom('requests', 'requests', 'bytes', ...MEASURE_NAMES),
  ascending: fc.constantFrom(false, false, false, true),
  measures: fc.subarray(MEASURE_NAMES, { maxLength: 2 }),
  minRequests: fc.constantFrom(0, 0, 2, 8),
  limit: fc.constantFrom(1, 2, 5, 20, 300),
});
const filters = fc.constantFrom(
  {},
  {},
  { status: 301 },
  { status: 301, client: '10.0.0.0/24', search: 'q=' },
  { 'not-status': 500, static: false },
  { since: new Date(T0 + 70_000_000), until: new Date(T0 + 72_000_000) },
  { where: ['target=/p0', 'target=/p0?', 'target=/p1?q=0', 'target=-'] },
  { 'not-where': ['target=/p0', 'route=/p1/:id', 'param:q=0'] },
  { contains: ['target=0?Q', 'target=%70'] },
  { search: 'no such word' },
  { search: '????' },
  { path: '/p?', 'slower-than': '100ms' },
);

function agreeOn(report, numRuns) {
  const zone = new Zone('UTC');
  const patterns = fc.constantFrom([], [], routePatterns(['/p1:rest', '/p2/:name']));
  const property = fc.asyncProperty(report, filters, patterns, async (run, chosen, routes) => {
    const context = { zone, local: new LocalTime(zone), routes, note() {} };
    const ask = (engine) => run({ ...context, engine, selection: selectionOf(chosen, context) });
    expect(await ask(engines[0])).toEqual(await ask(engines[1]));
  });
  return fc.assert(property, { seed: 19, numRuns });
}

test('the leading groups are those of the rows, whatever ties', async () => {
  const counting = vi.spyOn(PackedCounter.prototype, 'compile');
  await agreeOn(
    fc.tuple(names, ranking).map(
      ([chosen, options]) =>
        (scope) =>
          top(scope, chosen, options),
    ),
    200,
  );
  expect(counting.mock.results.filter(({ value }) => value).length).toBeGreaterThan(0.8 * counting.mock.calls.length);
  counting.mockRestore();
});

test('the busiest pairs are found among the requests of the busiest values', async () => {
  const narrowing = vi.spyOn(PackedScanner.prototype, 'withIds');
  const pairs = fc.constantFrom(['target'], ['client', 'path'], ['query', 'client'], ['hour', 'referer', 'route']);
  await agreeOn(
    fc.tuple(pairs, fc.integer({ min: 1, max: 8 }), fc.constantFrom('requests', 'bytes'), fc.nat(3)).map(
      ([chosen, limit, sort, minRequests]) =>
        (scope) =>
          top(scope, chosen, { limit, sort, minRequests, measures: ['p50'] }),
    ),
    80,
  );
  expect(narrowing.mock.calls.length).toBeGreaterThan(15);
  narrowing.mockRestore();
});

test('the other reports are those of the rows', async () => {
  await agreeOn(
    fc.oneof(
      names.map((chosen) => (scope) => countTop(scope, chosen)),
      name.map((by) => (scope) => timeline(scope, { interval: '6h', by, limit: 3 })),
      fc.constantFrom(overview, (scope) => changes(scope, { explain: true })),
      fc
        .constantFrom(undefined, 'bytes')
        .map((sort) => (scope) => collect(requests(scope, { sort, limit: 30 })).then((all) => all.flat())),
    ),
    80,
  );
});
