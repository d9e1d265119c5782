import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { Logsieve } from '../../src/index.js';
import { FINDINGS_AT_ONCE } from '../../src/reports/investigation/judged-requests.js';
import { MOST_COMPARED_PATHS } from '../../src/reports/investigation/shared-campaigns.js';
import { MOST_KINDS } from '../../src/reports/investigation/step-choice.js';
import {
  LONGEST_PAUSE_MS,
  MOST_LINES_OF_STEP,
  MOST_OPEN_STEPS,
  MOST_OTHER_PATHS,
  SIZE_TOLERANCE,
} from '../../src/reports/investigation/steps.js';
import { MOST_CLIENTS } from '../../src/reports/investigation/story-clients.js';
import { LARGE_ANSWER } from '../../src/triage/site/notable.js';
import { workspace } from '../support/fixtures.js';
import { logLine, T0 } from '../support/logs.js';

const INTRUDER = '203.0.113.66';
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const post = (target, status, bytes) => ({ method: 'POST', target, status, bytes });
const sum = (items, key) => items.reduce((total, item) => total + item[key], 0);
/** A name that is no identifier, so that each makes a route of its own. */
const word = (i) => String(i).replace(/\d/g, (digit) => 'ghijklmnop'[digit]);

/** By default the requests are the intruder's, a second apart. */
const logOf = (requests) =>
  requests.map((fields, i) => logLine({ client: INTRUDER, time: T0 + i * 1000, ...fields })).join('');

async function stored(requests, options) {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  await sieve.import(space.write('a.log', logOf(requests)), options);
  return { space, sieve };
}

async function storyOf(requests, options, subjects = INTRUDER) {
  return (await stored(requests)).sieve.investigate(subjects, options);
}

const BREAK_IN = [
  post('/wp-login.php', 302, 0),
  post('/wp-admin/update.php?action=upload-plugin', 200, 9000),
  post('/wp-admin/user-new.php', 302, 0),
  post('/wp-admin/theme-editor.php', 302, 0),
  ...['id', 'whoami', 'hostname'].map((command) => ({ target: `/tools?run=${command}`, bytes: 40 })),
  { target: '/files/all.iso', bytes: 870 * 2 ** 20 },
];

describe('steps', () => {
  test('a break-in keeps its writes, commands and download among hundreds of pages', async () => {
    const browsing = times(60, (i) => ({ target: `/page/${word(i)}`, status: i % 2 ? 200 : 302 }));
    const { space } = await stored([...BREAK_IN.flatMap((act) => [...browsing, act]), ...browsing]);
    const text = space.ok(['investigate', INTRUDER]);
    for (const { method = 'GET', target } of BREAK_IN) expect(text).toContain(`  ${method} ${target}  `);
    expect(text).toContain('200   870.0 MiB  GET /files/all.iso  [large answer]');
    expect(text).toContain('(40 of 548 steps)');
    expect(text).toMatch(/Left out; --limit 0 shows all\n {2}508 ordinary requests .*\n\n/);
  });

  test.each([
    ['sizes within the tolerance', [post('/a', 200, 1000), post('/a', 200, 1000 * (1 + SIZE_TOLERANCE))], [2]],
    ['sizes beyond it', [post('/a', 200, 1000), post('/a', 200, 1001 + 1000 * SIZE_TOLERANCE)], [1, 1]],
    ['another status', [post('/a', 200, 10), post('/a', 302, 10)], [1, 1]],
    ['refused writes to two paths', [post('/a', 403, 10), post('/b', 403, 10)], [1, 1]],
    ['the longest pause', [{}, { time: T0 + LONGEST_PAUSE_MS }], [2]],
    ['a longer pause', [{}, { time: T0 + LONGEST_PAUSE_MS + 1000 }], [1, 1]],
    ['an answer that is nearly large', [{}, { bytes: LARGE_ANSWER - 1 }, {}], [3]],
    ['a large answer', [{}, { bytes: LARGE_ANSWER }, {}], [1, 1, 1]],
    ['a page with its assets', [{}, { target: '/a.css?v=1', status: 304 }, { target: '/b.js?v=2' }], [3]],
    ['a page and a redirect', [{}, { status: 302 }], [1, 1]],
    [
      'two payloads in the agent',
      ['id', 'ls'].map((command) => ({ agent: `() { :; }; /bin/sh -c ${command}` })),
      [1, 1],
    ],
  ])('%s', async (_, requests, expected) => {
    expect((await storyOf(requests)).steps.map((step) => step.requests)).toEqual(expected);
  });

  test('an ordinary run names its first other pages, and adds up its sizes', async () => {
    const pages = times(9, (i) => `/${word(i)}`);
    const { steps } = await storyOf(pages.flatMap((target) => [{ target }, { target: '/a.css' }]));
    expect(steps).toMatchObject([
      { requests: 18, total_bytes: 1800, other_paths: pages.slice(1, MOST_OTHER_PATHS + 1) },
    ]);
  });

  test("evidence is never folded, and has its rule's summary", async () => {
    const { space, sieve } = await stored([{ bytes: 5000 }, ...times(2, () => ({ target: '/.env', bytes: 412 }))]);
    const { summary } = (await sieve.rules()).find(({ rule }) => rule === 'exposed-file');
    const evidence = { role: 'evidence', requests: 1, reason: summary };
    expect((await sieve.investigate(INTRUDER)).steps).toMatchObject([{ reason: null }, evidence, evidence]);
    const report = space.ok(['investigate', INTRUDER, '--format', 'markdown']);
    expect(report.split(`| GET /.env | ${summary} |`)).toHaveLength(3);
  });
});

describe('floods', () => {
  const injection = (i) => ({ target: `/item?id=1+AND+ASCII(SUBSTR(user(),${i},1))>64`, bytes: i % 3 ? 7903 : 29611 });

  test.each([
    ['blind injection', times(5000, injection)],
    [
      'guessing between loads of the form',
      times(3000, (i) => (i % 2 ? post('/login', 200, 900) : { target: '/login' })),
    ],
    ['writes to record after record', times(3000, (i) => post(`/api/items/${i}`, 200, 20))],
    ['downloads', times(300, (i) => ({ target: `/films/${word(i)}`, bytes: 3 * LARGE_ANSWER }))],
    ['more kinds than are told apart', times(MOST_KINDS + 50, (i) => ({ target: `/${word(i)}?page=2` }))],
  ])('%s does not push out a break-in, and every request is accounted for', async (_, flood) => {
    const requests = [...flood, ...BREAK_IN.slice(0, 4), BREAK_IN[7], ...flood.slice(0, 100)];
    const { steps, omitted, total_steps } = await storyOf(requests, { limit: 40 });
    expect(steps).toHaveLength(40);
    for (const { target } of [...BREAK_IN.slice(0, 4), BREAK_IN[7]])
      expect(steps.map((step) => step.target)).toContain(target);
    expect(sum(steps, 'requests') + sum(omitted, 'requests')).toBe(requests.length);
    expect(40 + sum(omitted, 'steps')).toBe(total_steps);
    expect(sum(steps, 'total_bytes') + sum(omitted, 'bytes')).toBe(
      requests.reduce((total, { bytes = 100 }) => total + bytes, 0),
    );
  });

  test('the one payload with an answer of another size is shown', async () => {
    const requests = times(2000, (i) => ({ ...injection(i), ...(i === 1500 && { bytes: 300_000 }) }));
    expect((await storyOf(requests, { limit: 10 })).steps.map((step) => step.bytes)).toContain(300_000);
  });

  test('3,000 equal guesses are one step', async () => {
    const { steps } = await storyOf([...times(3000, () => post('/login', 401, 90)), post('/login', 302, 0)]);
    expect(steps.map((step) => step.requests)).toEqual([3000, 1]);
  });

  test('a large scan is told in a small heap, with every finding', async () => {
    const count = Math.max(MOST_COMPARED_PATHS, 3 * FINDINGS_AT_ONCE) + 1;
    const probe = (i) => ({ target: `/${word(i)}/.env`, status: 404, time: T0 + Math.floor(i / 7) * 1000 });
    const { space } = await stored(times(count, probe));
    const env = { NODE_OPTIONS: '--max-old-space-size=64' };
    const { stdout, stderr } = space.run(['investigate', INTRUDER, '--format', 'json', '--limit', '40'], { env });
    expect(stderr).toContain('Campaigns are left out, because there are 60,001 suspicious paths');
    expect(JSON.parse(stdout).roles).toEqual({ probe: count });
  }, 120_000);

  test('a path with more clients than are tracked keeps every request, and lists its suspect first', async () => {
    const visitors = times(MOST_OPEN_STEPS + 1, (i) => ({ client: `10.0.${i >> 8}.${i & 255}`, time: T0 }));
    const requests = [...visitors, { ...visitors[0], time: T0 + 1000 }, { target: "/?id=1'+OR+'1'='1" }];
    const story = await storyOf(requests, { limit: 5 }, '/');
    expect(story).toMatchObject({ total_steps: requests.length, total_clients: visitors.length + 1 });
    expect(story.clients).toHaveLength(MOST_CLIENTS);
    expect(story.clients[0]).toMatchObject({ client: INTRUDER, suspicious: 1 });
  });
});

describe('subjects', () => {
  const REQUESTS = [
    ['192.0.2.1', '/a'],
    ['198.51.100.9', '/b'],
    ['192.0.2.1', '/a'],
    ['2001:db8::7', '/up/x.php'],
    ['203.0.113.5', '/up/x.php?c=1'],
    ['203.0.113.5', '/c'],
  ].map(([client, target]) => ({ client, target }));

  test.each([
    [['192.0.2.1', '198.51.100.0/24'], '192.0.2.1×2 198.51.100.9×1'],
    [['198.51.100.9,2001:DB8::/32'], '198.51.100.9×1 2001:db8::7×1'],
    [['192.0.2.1', '192.0.2.0/24', '/a'], '192.0.2.1×2'],
    [['/up/x.php?c=2'], '2001:db8::7×1 203.0.113.5×1'],
    [['/up/*', '@list.txt'], '198.51.100.9×1 2001:db8::7×1 203.0.113.5×1'],
  ])('%j', async (subjects, expected) => {
    const { space } = await stored(REQUESTS);
    space.write('list.txt', '# seen elsewhere\n198.51.100.9\n');
    const story = space.json(['investigate', ...subjects]);
    expect(story.steps.map((step) => `${step.client}×${step.requests}`).join(' ')).toBe(expected);
    expect(story.client).toBeNull();
  });
});

describe('the report', () => {
  const MARKDOWN = ['investigate', INTRUDER, '--format', 'markdown'];

  test('has the original lines without their secrets, wherever the log is now', async () => {
    const requests = [
      { target: '/in?password=hunter2&email=ann&page=2', referer: 'https://example.com/?token=hunter3' },
      ...times(MOST_LINES_OF_STEP + 2, () => post('/login', 401, 9)),
    ];
    const { space } = await stored(requests, { redactParams: ['email'] });
    space.write('old/a.log.1.gz', gzipSync(logOf(requests)));
    const report = space.ok([...MARKDOWN, '--logs', 'old']);
    const blanked = logOf(requests)
      .replace(/hunter\d|ann/g, '')
      .split('\n')
      .slice(0, MOST_LINES_OF_STEP + 1);
    expect(report).toContain(`\n${blanked.map((line, i) => `${i + 1}: ${line}\n`).join('')}\`\`\`\n`);
    expect(report).toContain('11 of 13 lines');
    expect(report).not.toMatch(/hunter|=ann/);
  });

  test('takes the lines from --from, but not from a pipe', async () => {
    const { space } = await stored(BREAK_IN);
    expect(space.ok([...MARKDOWN, '--from', 'a.log'])).toContain('8 of 8 lines');
    expect(space.ok([...MARKDOWN, '--from', '-'], { input: logOf(BREAK_IN) })).not.toContain('Original lines');
    expect(
      space.ok([...MARKDOWN, '--from', 'a.log', '--anonymize', '203.0.113.0']).split('## Summary')[1],
    ).not.toContain(INTRUDER);
  });

  test('says which lines it did not find', async () => {
    const { space } = await stored(BREAK_IN);
    const { status, stdout, stderr } = space.run([
      ...MARKDOWN,
      '--logs',
      space.write('b.log', logOf(BREAK_IN.slice(0, 5))),
    ]);
    expect(status).toBe(1);
    expect(stdout).toContain('Not found in the logs that were named: 3 lines.');
    expect(stderr).toContain('Not found: 3 original lines.');
  });

  test('keeps log content as text', async () => {
    const hostile = '<img/src=x>[a](http://evil.example)|````~~~**b**www.evil.example';
    const { space } = await stored([
      { ...post(`/${hostile}?q=${hostile}%0A%23`, 200, 5), agent: '````' },
      { agent: `<script>alert(1)</script>\x1b[2J\r${hostile}` },
      { target: '/plain' },
      { target: `/b/${hostile}%1B[2J%E2%80%AE` },
    ]);
    const report = space.ok([...MARKDOWN, '--logs', 'a.log']);
    expect(report.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
    // A fence ends at the first line that has at least as many backticks.
    const prose = report.replace(/^(`{3,})text\n.*?^\1`*\n/gms, '');
    expect(prose).toContain('&lt;img/src=x&gt;');
    const unescaped = prose.replace(/\\./g, '');
    expect(unescaped).not.toMatch(/[<>[\]`*~]|:\/\/|www\./);
    for (const row of unescaped.match(/^\|.*/gm)) expect(row.split('|')).toHaveLength(8);
  });
});

test("a report's lines lose the secrets that only the log's format names, and keep the rest", () => {
  const space = workspace();
  const start = String.raw`${INTRUDER} [01/Mar/2026:10:00:00 +0000] "GET /search?query=\x22quoted\x22%20phrase HTTP/1.1" 200 123456`;
  space.write('a.log', `${start} "hunter" "request-of-today" upstream=backend_one\n`);
  const format =
    '$remote_addr [$time_local] "$request" $status $bytes_sent "$http_x_api_key" "$request_id" upstream=$upstream_name';
  space.ok(['import', 'a.log', '--log-format', format]);
  expect(space.json(['investigate', INTRUDER, '--logs', 'a.log']).lines.map(({ content }) => content)).toEqual([
    `${start} "" "request-of-today" upstream=backend_one`,
  ]);
});
