import { expect, test } from 'vitest';
import { Logsieve } from '../../src/index.js';
import { withSnapshot } from '../../src/library/source/snapshot.js';
import { widthOf } from '../../src/output/terminal-text.js';
import { frameLines } from '../../src/output/watch/frame.js';
import { windowEnd } from '../../src/reports/monitoring/activity.js';
import { workspace } from '../support/fixtures.js';
import { logLine, T0, TRAFFIC_FORMAT, textOf, traffic } from '../support/logs.js';

const MINUTE = 60_000;
const iso = (time) => new Date(time).toISOString().replace('.000', '');

async function imported(text, options) {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  await sieve.import(space.write('a.log', text), options);
  return { space, sieve };
}

async function first(sieve, dimensions, options) {
  for await (const activity of sieve.watch(dimensions, options)) return activity;
}

test('the window of an old log ends with its last request, and its figures are those of a count by hand', async () => {
  const records = traffic({ count: 900, start: Date.UTC(2020, 0, 1), days: 0.05 });
  const stray = records[0].line.replace('/2020:', '/2099:');
  const { sieve } = await imported(textOf(records) + stray, { logFormat: TRAFFIC_FORMAT });
  const activity = await first(sieve, 'client', { window: '20m', filters: { method: 'GET' } });
  const end = Math.max(...records.map(({ time }) => time)) + 1000;
  const inside = records.filter(({ time, method }) => time >= end - 20 * MINUTE && method === 'GET');
  const share = (holds) => expect.closeTo(inside.filter(holds).length / inside.length, 5);
  const durations = inside.flatMap(({ ms }) => ms ?? []).sort((a, b) => a - b);
  expect(activity).toMatchObject({
    anchor: 'log',
    until: iso(end),
    requests: inside.length,
    per_second: expect.closeTo(inside.length / 1200, 5),
    error_rate: share(({ status }) => status >= 400),
    server_error_rate: share(({ status }) => status >= 500),
    p95: durations[Math.ceil(durations.length * 0.95) - 1],
  });
  for (const { client, requests } of activity.top.client)
    expect(requests).toBe(inside.filter((record) => record.client === client).length);
  for (const [i, { time, requests }] of activity.steps.entries()) {
    const [since, until] = [time, activity.steps[i + 1]?.time ?? activity.until].map(Date.parse);
    expect(requests).toBe(inside.filter((record) => record.time >= since && record.time < until).length);
  }
  const times = activity.findings.map(({ time }) => time);
  expect(times).toHaveLength(10);
  expect(times).toEqual(times.toSorted().reverse());
});

test('the window of a live log keeps to the clock, so an outage shows and a wrong date does not move it', async () => {
  const { space } = await imported(logLine() + logLine({ time: T0 + 120 * MINUTE }));
  const endAt = (now, wasLive) =>
    withSnapshot({ db: space.db }, {}, (scope) => windowEnd(scope, 5 * MINUTE, now, wasLive));
  expect(await endAt(T0 + MINUTE, false)).toEqual({ anchor: 'clock', until: T0 + MINUTE + 1000, lastRequest: T0 });
  expect(await endAt(T0 + 30 * MINUTE, true)).toMatchObject({ anchor: 'clock', until: T0 + 30 * MINUTE + 1000 });
  expect(await endAt(T0 - 20_000, false)).toMatchObject({ anchor: 'clock', until: T0 + 1000 });
  expect(await endAt(T0 - 30 * MINUTE, false)).toMatchObject({ anchor: 'log', until: T0 + 120 * MINUTE + 1000 });
});

test('requests leave the window as time passes', async () => {
  const { sieve } = await imported(logLine({ time: Date.now() + 3000 }));
  const counts = [];
  for await (const { requests, anchor } of sieve.watch([], { window: '1s', every: '0.2s' }))
    if (counts.push(`${requests} ${anchor}`) && requests === 0) break;
  expect(counts.at(-1)).toBe('0 clock');
});

test('since and until choose the window', async () => {
  const { sieve } = await imported([0, 10, 20, 30].map((minutes) => logLine({ time: T0 + minutes * MINUTE })).join(''));
  const requests = async (filters, window) => (await first(sieve, [], { filters, window })).requests;
  expect(await requests({})).toBe(1);
  expect(await requests({ since: '25m' })).toBe(3);
  expect(await requests({ since: iso(T0) })).toBe(4);
  expect(await requests({ since: iso(T0 + 15 * MINUTE) }, '1h')).toBe(2);
  expect(await requests({ until: iso(T0 + 20 * MINUTE) }, '1h')).toBe(2);
  await expect(requests({}, 'soon')).rejects.toThrow('--window takes a length');
});

test('a picture fits any size, and shows log text as text', async () => {
  const hostile = [
    '/%1b[2J%0a',
    `/${'%E6%9D%B1'.repeat(2000)}`,
    '/%E2%80%AEa',
    '/%F0%9F%91%A9e%CC%81',
    '/.env\\x1b[31m',
  ];
  const lines = hostile.map((target) => logLine({ target, agent: `\\x1b]0;x\\x07${target}`, status: 404 }));
  const activity = await first((await imported(lines.join(''))).sieve, ['path', 'agent', 'status', 'client']);
  for (const width of [0, 1, 2, 9, 20, 39, 40, 79, 131, 400]) {
    for (const height of [1, 2, 5, 7, 12, 18, 24, 70]) {
      const shown = frameLines(activity, { width, height, colour: false, filters: '--x \x1b[2J', footer: '\x07' });
      expect(shown.length).toBeLessThanOrEqual(height);
      expect(Math.max(...shown.map(widthOf))).toBeLessThanOrEqual(width);
      expect(shown.join('')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
      if (width >= 79 && height >= 24) expect(shown.join('\n')).toMatch(/5 requests.*東東…東東/s);
    }
  }
});
