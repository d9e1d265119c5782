import { describe, expect, test } from 'vitest';
import { Logsieve } from '../../src/index.js';
import { SWITCH_NAMES } from '../../src/query/filters.js';
import { DAY } from '../../src/time/calendar.js';
import { crawl, logOf, START, visit } from '../history/traffic.js';
import { collect, workspace } from '../support/fixtures.js';
import { logLine, T0, TRAFFIC_FORMAT, textOf, traffic } from '../support/logs.js';

async function imported(lines, options, settings) {
  const space = workspace();
  const notes = [];
  const sieve = new Logsieve({ db: space.db, onNote: (note) => notes.push(note), ...settings });
  await sieve.import(space.write('a.log', lines.join('')), options);
  return { sieve, notes, space };
}

const times = (length, line) => Array.from({ length }, (_, i) => logLine(line(i)));
const section = (page, id) => page.split(` id="${id}"`)[1]?.split('</section>')[0] ?? '';
const unescaped = (text) => text.replaceAll('&lt;', '<').replaceAll('&quot;', '"').replaceAll('&amp;', '&');
const shownValues = (page, id) =>
  [...section(page, id).matchAll(/<tr><th scope="row">.*?<bdi>(.*?)</g)].map(([, value]) => value);

test('a path is in one list, whatever its status', async () => {
  const statuses = [101, 200, 304, 400, 401, 402, 403, 404, 405, 429, 499, 500, 599, 600, 999, '-'];
  const { sieve } = await imported(statuses.map((status) => logLine({ status, target: `/s${status}` })));
  const page = await sieve.page();
  const lists = ['pages', 'static', 'not-found', 'denied', 'server-errors', 'other-errors'];
  expect(lists.flatMap((id) => shownValues(page, id)).sort()).toEqual(statuses.map((status) => `/s${status}`).sort());
  expect(shownValues(page, 'denied')).toEqual(['/s401', '/s403']);
});

test('--limit 500 gives 500 rows in every list, and a limit that cannot fit is reported', async () => {
  const { sieve, notes } = await imported(
    times(9000, (i) => ({
      client: `10.0.${i >> 8}.${i & 255}`,
      target: `/articles/2026/some-ordinary-title-${i}${['.png', '/.env', ''][i % 3]}`,
      referer: `https://www.example.${i % 3 === 0 ? 'com' : 'org'}/search/results?q=${i}`,
      status: i % 3 === 1 ? 404 : 200,
      bytes: i,
    })),
  );
  const page = await sieve.page({ limit: 500 });
  for (const id of ['pages', 'static', 'not-found', 'referers', 'clients'])
    expect(shownValues(page, id), id).toHaveLength(500);
  expect(notes).toEqual([]);
  const full = await sieve.page({ limit: 3000 });
  expect(Buffer.byteLength(full)).toBeLessThan(1_000_000);
  expect(shownValues(full, 'pages').length).toBeGreaterThan(500);
  expect(notes).toEqual([expect.stringContaining(`lists stop at ${shownValues(full, 'pages').length} rows`)]);
});

describe('triage', () => {
  test('lists the one high client before any number that got a 2xx', async () => {
    const rules = [{ id: 'peek', severity: 'medium', summary: 'Peeks.', pattern: 'peek' }];
    const mild = times(150, (i) => ({ client: `198.51.100.${i}`, target: '/peek' }));
    const high = logLine({ client: '203.0.113.9', target: '/a?f=$%7Bjndi:ldap://a.example/a%7D', status: 404 });
    const triage = section(await (await imported([...mild, high], {}, { rules })).sieve.page({ limit: 5 }), 'suspects');
    expect(/class="who"><bdi>(.*?)</.exec(triage)[1]).toBe('203.0.113.9');
    expect(triage).toContain('51 more clients left out, none of high severity');
  });

  test('shows first the request that got the 2xx, however many failed before it', async () => {
    const tries = times(60, (i) => ({ time: T0 + i * 1000, target: `/${i}?f=../../../etc/passwd`, status: 404 }));
    const worked = logLine({ time: T0 + 99_000, target: '/worked?f=../../../etc/passwd' });
    const triage = section(await (await imported([...tries, worked])).sieve.page(), 'suspects');
    const [first, second] = triage.split('<li ').slice(1);
    expect(first).toMatch(/>200<.*\/worked/);
    expect(second).toContain('>404<');
  });

  test('puts a secret that was served before the 2xx of failed logins', async () => {
    const logins = times(60, (i) => ({ time: T0 + i * 1000, method: 'POST', target: '/wp-login.php' }));
    const secret = logLine({ time: T0 + 99_000, target: '/.env', bytes: 777 });
    const triage = section(await (await imported([...logins, secret])).sieve.page(), 'suspects');
    expect(triage).toContain('may have worked');
    expect(triage.split('<li ')[1]).toMatch(/>200<.*\/.*\.env/);
  });

  test('says so when there is nothing', async () => {
    expect(await (await imported([logLine()])).sieve.page()).toContain('No suspicious requests');
  });
});

test('the busiest hour is one of the chosen zone, also where the chart is by day', async () => {
  const rush = times(5, (i) => ({ time: Date.UTC(2026, 2, 9, 13, 35 + i * 10) }));
  const daily = times(20, (i) => ({ time: T0 + i * 86_400_000 }));
  const { sieve } = await imported([...daily, ...rush], {}, { timezone: 'Asia/Kolkata' });
  const page = await sieve.page();
  expect(page).toMatch(/Busiest hour.*?>19:00<.*?2026-03-09.*?>5 requests/);
  expect(page).toContain('title="Mon 19:00: 5 requests"');
});

test('the site is named by its hosts, its label or its own referers, and never by a stray probe', async () => {
  const title = async (...args) => /<title>(.*?)</.exec(await (await imported(...args)).sieve.page())[1];
  const assets = times(12, (i) => ({ target: `/${i}.css`, referer: 'https://shop.example/' }));
  const probe = logLine({ target: 'http://stranger.example/' });
  expect(await title([textOf(traffic({ count: 50 }))], { logFormat: TRAFFIC_FORMAT })).toMatch(
    /for www.example.com, api.example.com$/,
  );
  expect(await title([...assets, probe], { label: 'blog' })).toMatch(/for blog$/);
  expect(await title([...assets, probe])).toMatch(/for shop.example$/);
  expect(await title([...times(12, (i) => ({ target: `/${i}` })), probe])).toBe('Access log report');
});

test('the slowest routes and the kinds of bot are those of a count by hand', async () => {
  const logFormat =
    '$remote_addr - - [$time_local] "$request" $status $body_bytes_sent "-" "$http_user_agent" $request_time';
  const users = times(200, (i) => ({
    target: `/users/${i}`,
    tail: ` ${(i + 1) / 100}`,
    agent: 'curl/8.5.0',
    bytes: 30,
  }));
  const homes = times(200, () => ({ tail: ' 0.005', agent: '-', bytes: 10 }));
  const once = logLine({ target: '/export', tail: ' 60', agent: '-', bytes: 0 });
  const page = await (await imported([...users, ...homes, once], { logFormat })).sieve.page();
  expect(shownValues(page, 'slowest')).toEqual(['/users/:id', '/']);
  expect(section(page, 'slowest')).toContain('class="p95" data-value="1900"');
  expect(section(page, 'bot-kinds')).toMatch(/data-value="200".*49\.9%.*75\.0%/);
});

test('commands name the logs of --from and the config that holds the routes, and a pipe has none', () => {
  const space = workspace();
  space.write('a.log', logLine({ target: '/u/ann', tail: ' 0.5' }));
  space.write('c.json', JSON.stringify({ routes: ['/u/:name'] }));
  const format =
    '$remote_addr - - [$time_local] "$request" $status $body_bytes_sent "-" "$http_user_agent" $request_time';
  const args = ['report', '--format', 'html', '--config', 'c.json', '--log-format', format, '--from'];
  const [, command] = /class="command">(.*?)</.exec(section(space.ok([...args, 'a.log']), 'slowest'));
  expect(space.shell(`cd /; ${unescaped(command)}`).stdout).toContain('/u/ann');
  expect(space.ok([...args, '-'], { input: logLine({ tail: ' 0.5' }) })).not.toContain('logsieve requests');
});

/** The filters of a command whose words are plain or in single quotes. */
function filtersIn(command) {
  const words = command.match(/(?:'[^']*'|\\'|\S)+/g).map((word) => word.replace(/'([^']*)'|\\(')/g, '$1$2'));
  const filters = {};
  for (let i = 4; i < words.length; i++) {
    const [, negated, name] = /^--(no-)?(.*)/.exec(words[i]);
    filters[name] = SWITCH_NAMES.includes(name) ? !negated : [...(filters[name] ?? []), words[++i]];
  }
  return filters;
}

/** Each row's command, and the first number of the row. */
const countedRows = (page) =>
  page.split('<tr').flatMap((row) => {
    const found = /class="command">(.*?)<.*?<td class="(?:requests|visits|pageviews)" data-value="(\d+)"/.exec(
      row.split('</table>')[0],
    );
    return found ? [found] : [];
  });

test.each([
  { where: ['browser=Firefox', 'browser=Chrome'] },
  { where: ['status=403', 'status=500', 'path=/', 'path=/größe', 'client=192.0.2.1', 'client=192.0.2.2'] },
  { status: ['403', '404', '500'], where: ['class=4xx', 'encoding=fallback', 'encoding=ascii'] },
  { where: ['flag=overlong', 'flag=fallback'], path: '/*e*' },
  { flag: 'overlong,fallback', 'not-status': 304 },
  { static: false },
])("under %j, every row's command lists the requests that the row counts", async (filters) => {
  const { sieve, space } = await imported([textOf(traffic({ count: 300 }))], { logFormat: TRAFFIC_FORMAT });
  const rows = countedRows(await sieve.page({ filters, limit: 3 }));
  expect(rows.length).toBeGreaterThan(10);
  for (const [, command, requests] of rows) {
    expect(command.startsWith(`logsieve requests --db ${space.db} `)).toBe(true);
    const listed = await collect(sieve.requests({ columns: ['id'], filters: filtersIn(unescaped(command)) }));
    expect(listed.length, command).toBe(Number(requests));
  }
});

test('the largest responses and the failing routes are those of a count by hand', async () => {
  const failures = times(6, (i) => ({ target: i < 4 ? `/orders/${i}` : '/cart', status: 500 + i, bytes: 10 }));
  const downloads = times(12, (i) => ({ target: `/file?n=${i}`, bytes: 1000 * (i + 1) }));
  const { sieve } = await imported([...failures, ...downloads]);
  const page = await sieve.page();
  expect(shownValues(page, 'failing-routes')).toEqual(['/orders/:id', '/cart']);
  expect(section(page, 'failing-routes')).toMatch(/data-value="4".*66\.7%/);
  expect(shownValues(page, 'largest')).toEqual([11, 10, 9, 8, 7, 6, 5, 4, 3, 2].map((n) => `/file?n=${n}`));
  expect(await sieve.page({ public: true })).not.toContain('n=11');
});

test('a character that shows as nothing is spelled out', async () => {
  const { sieve } = await imported([logLine({ target: '/a%E3%85%A4b' })]);
  expect(shownValues(await sieve.page(), 'pages')).toEqual(['/a%E3%85%A4b']);
});

describe('the audience', () => {
  const HOST = 'a.example';
  const readers = (time) => [
    ...[0, 1, 2].flatMap((person) => visit(HOST, person, time, ['/', '/about/'], 'https://www.google.com/')),
    ...visit(HOST, 3, time, ['/prices/']),
    crawl(HOST, time, '/'),
  ];
  const numbers = (page, id) =>
    [...section(page, id).matchAll(/<td class="(?:people|visits|pageviews|requests)" data-value="(\d+)"/g)].map(
      ([, n]) => Number(n),
    );

  test("has each list by its own measure, and each row's command lists what it counts", async () => {
    const { sieve } = await imported([logOf(readers(START))]);
    const page = await sieve.page();
    const listed = (id) => [shownValues(page, id), numbers(page, id)];
    expect(listed('top-pages')).toEqual([
      ['/', '/about/', '/prices/'],
      [3, 3, 3, 3, 1, 1],
    ]);
    expect(listed('sources')).toEqual([
      ['google.com', '(direct)'],
      [3, 1],
    ]);
    expect(listed('landings')).toEqual([
      ['/', '/prices/'],
      [3, 1],
    ]);
    expect(listed('audiences')).toEqual([
      ['person', 'bot'],
      [28, 1],
    ]);
    expect(page).not.toContain('id="history"');
    for (const [, command, count] of countedRows(page.split('id="others"')[0]))
      expect(
        await collect(sieve.requests({ columns: ['id'], filters: filtersIn(unescaped(command)) })),
        command,
      ).toHaveLength(Number(count));
  });

  test('shows on a public page no campaign or page of a suspicious request', async () => {
    const attack = visit(HOST, 9, START, ['/hidden?utm_source=%3Cscript%3Ealert(1)%3C/script%3E']);
    const { sieve } = await imported([
      logOf([...readers(START), ...attack.map((each) => ({ ...each, referer: each.referer.split('?')[0] }))]),
    ]);
    const page = await sieve.page();
    expect(section(page, 'sources')).toContain('alert(1)');
    expect(shownValues(page, 'landings')).toContain('/hidden');
    expect(await sieve.page({ public: true })).not.toMatch(/alert\(1\)|\/hidden/);
  });

  test('has a history that outlasts pruning', async () => {
    const { sieve } = await imported([logOf([0, 1, 3].flatMap((day) => readers(START + day * DAY)))]);
    await sieve.prune({ before: new Date(START + 2 * DAY) });
    const page = await sieve.page();
    expect(numbers(page, 'months')).toEqual([4, 4, 7, 29, 8, 8, 14, 58]);
    expect(section(page, 'months')).toMatch(/Nov 2025 *<\/span>.*Oct 2025 <span class="tag">pruned</);
    expect(await sieve.page({ filters: { status: 200 } })).not.toContain('id="history"');
  });

  test('says why people cannot be counted, but not on a public page', async () => {
    const { sieve, notes } = await imported([logOf(readers(START).map((request) => ({ ...request, status: 404 })))]);
    const reason = (await sieve.report()).totals.people_note;
    expect(reason).toMatch(/^People cannot be counted: /);
    const [own, shared] = [await sieve.page(), await sieve.page({ public: true })];
    expect([own, shared].map((page) => [unescaped(page).includes(reason), page.includes('id="audience"')])).toEqual([
      [true, false],
      [false, false],
    ]);
    expect(notes).toEqual([]);
  });
});
