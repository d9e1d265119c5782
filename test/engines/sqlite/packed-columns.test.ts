import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { SqliteEngine } from '../../../src/engines/sqlite/engine.js';
import { PackedCounter } from '../../../src/engines/sqlite/packed/counter.js';
import { Logsieve } from '../../../src/index.js';
import { selectionOf } from '../../../src/query/filters.js';
import { changes } from '../../../src/reports/changes/changes.js';
import { requests } from '../../../src/reports/requests/request-list.js';
import { localTimeOver } from '../../../src/reports/strays.js';
import { overview } from '../../../src/reports/traffic/overview.js';
import { timeline } from '../../../src/reports/traffic/timeline.js';
import { top } from '../../../src/reports/traffic/top.js';
import { Zone } from '../../../src/time/zone.js';
import { collect, sharedWorkspace, workspace } from '../../support/fixtures.js';
import { logLine, TRAFFIC_FORMAT, textOf, traffic } from '../../support/logs.js';

const space = sharedWorkspace();
const sieve = new Logsieve({ db: space.db });
const LOGS = [0, 1, 2].map((seed) => traffic({ count: 1500, seed, days: 2 + 2 * seed }));
/** The time of some request, so that bounds fall exactly on one: often on the first or last of a chunk. */
const moment = (from, to) => {
  const isWithin = (time) => time >= Date.UTC(2026, 9, from) && time < Date.UTC(2026, 9, to);
  const times = LOGS.map((log) => log.map(({ time }) => time).sort((a, b) => a - b));
  const edges = times.flatMap((own) => [own[0], own.at(-1)]);
  return fc
    .oneof(...[times.flat(), edges].map((some) => fc.constantFrom(...some.filter(isWithin))))
    .map((ms) => new Date(ms));
};
/** Requests that lack values, or whose flags and merged spellings change with the charset. */
const oddLines = (time) =>
  [
    { client: '-', status: '-', bytes: '-' },
    { request: '-' },
    { target: '/%81%98' },
    { target: '/%EC%E8%F0' },
    { target: '/%D0%BC%D0%B8%D1%80' },
  ]
    .map((fields) => logLine({ time, tail: ' www.example.com 0.000 - "-"', ...fields }).repeat(40))
    .join('');
/** Two filters at most, since more would leave hardly any request to disagree about. */
const fewOf = (chosen) =>
  fc.subarray(Object.entries(chosen), { maxLength: Math.min(2, Object.keys(chosen).length) }).map(Object.fromEntries);
const filters = fc
  .record(
    {
      since: moment(21, 24),
      until: moment(24, 29),
      status: fc.constantFrom('2xx', 404),
      'not-path': fc.constant('/docs/*'),
      label: fc.constantFrom('a', 'b'),
      search: fc.constantFrom('e', 'd?q', '%f6'),
      'not-search': fc.constant('tea'),
      'slower-than': fc.constantFrom('0ms', '300ms'),
      bots: fc.boolean(),
      'not-where': fc.constantFrom('hour=3', 'weekday=Fri', 'status=-'),
      client: fc.constantFrom('192.0.2.2', '192.0.2.0/24'),
    },
    { requiredKeys: [] },
  )
  .chain(fewOf);
const dimensions = fc.subarray(
  ['client', 'path', 'target', 'hour', 'file', 'flag', 'browser', 'extra:cache', 'param', 'route', 'network'],
  {
    minLength: 1,
    maxLength: 2,
  },
);
const measures = fc.subarray(['visitors', 'error_rate', 'last_seen', 'mean', 'p50', 'p99', 'max']);
const report = fc.oneof(
  fc
    .tuple(
      dimensions,
      fc.nat(4),
      measures,
      fc.constantFrom('requests', 'requests', 'bytes', 'visitors', 'p95', 'total_time'),
    )
    .map(
      ([names, limit, measures, sort]) =>
        (scope) =>
          top(scope, names, { limit, measures, sort }),
    ),
  fc.tuple(fc.constantFrom('hour', 'day', 'month'), measures).map(
    ([interval, measures]) =>
      (scope) =>
        timeline(scope, { interval, by: 'status-class', limit: 2, measures }),
  ),
  fc.tuple(fc.constantFrom('time', 'newest', 'stored'), fc.constantFrom(0, 1, 40, 700)).map(
    ([order, limit]) =>
      (scope) =>
        collect(requests(scope, { order, limit, columns: ['id', 'url'] })).then((batches) => batches.flat()),
  ),
  fc.tuple(fc.constantFrom('bytes', 'duration'), fc.boolean(), fc.constantFrom(1, 40, 700, 4400)).map(
    ([sort, ascending, limit]) =>
      (scope) =>
        collect(requests(scope, { sort, ascending, limit, columns: ['time', 'line', 'bytes', 'duration_ms'] })).then(
          (batches) => batches.flat(),
        ),
  ),
  fc.constantFrom(overview, changes),
);

async function importAll() {
  for (const [seed, label] of ['a', 'b', 'a'].entries()) {
    await new Logsieve({ db: space.db }).import(
      [space.write(`${seed}.log`, textOf(LOGS[seed]) + oddLines(LOGS[seed][1400].time))],
      { label, logFormat: TRAFFIC_FORMAT },
    );
  }
}

test.each([
  ['an import', importAll],
  ['an undo', () => sieve.undo(1)],
  ['a redecode', () => sieve.redecode({ fallback: 'windows-1251' })],
  ['a prune', () => sieve.prune({ before: '2026-10-23T07:31' })],
  ['another import', importAll],
])('packed columns give the answers of the rows after %s', async (name, change) => {
  await change();
  const engines = await Promise.all([false, true].map((plain) => SqliteEngine.open(space.db, { plain })));
  const counting = vi.spyOn(PackedCounter.prototype, 'compile');
  await fc.assert(
    fc.asyncProperty(
      report,
      filters,
      fc.constantFrom('UTC', 'Europe/Berlin', 'Asia/Kathmandu'),
      async (run, chosen, zoneName) => {
        const zone = new Zone(zoneName);
        const local = await localTimeOver(engines[1], zone);
        const context = { zone, local, routes: [], note() {} };
        const ask = (engine) => run({ ...context, engine, selection: selectionOf(chosen, context) });
        const quick = await ask(engines[0]);
        const asked = counting.mock.calls.length;
        expect(quick).toEqual(await ask(engines[1]));
        expect(counting).toHaveBeenCalledTimes(asked);
      },
    ),
    { seed: name.length, numRuns: 60 },
  );
  // Two engines that both read the rows would agree too.
  expect(counting.mock.results.filter(({ value }) => value).length).toBeGreaterThan(0.8 * counting.mock.calls.length);
  counting.mockRestore();
  await Promise.all(engines.map((engine) => engine.close()));
});

test('a path that is among the busiest only with its spellings together is not left out', async () => {
  const own = workspace();
  const spelled = { '/ab': 3, '/%61b': 3, '/a%62': 3, '/k%F6': 4, '/k%C3%B6': 4, '/x': 7, '/y': 6, '/z': 5, '/w': 1 };
  const log = Object.entries(spelled).map(([target, count]) => logLine({ target }).repeat(count));
  await new Logsieve({ db: own.db }).import([own.write('a.log', log.join(''))]);
  expect(await new Logsieve({ db: own.db }).top(['path'], { limit: 3 })).toMatchObject([
    { path: '/ab', requests: 9 },
    { path: '/kö', requests: 8 },
    { path: '/x', requests: 7 },
  ]);
});
