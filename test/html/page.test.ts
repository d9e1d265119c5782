import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Logsieve } from '../../src/index.js';
import { findProgram } from '../support/find-program.js';
import { sharedWorkspace, workspace } from '../support/fixtures.js';
import { logLine, TRAFFIC_FORMAT, textOf, traffic } from '../support/logs.js';
import { describeWith } from '../support/programs.js';
import { CLI } from '../support/workspace.js';

test('the page stays under 1 MB however long and many the values are', () => {
  const space = workspace();
  const long = (i) => `/${i}${"'<".repeat(3000)}`;
  const lines = Array.from({ length: 600 }, (_, i) =>
    logLine({
      client: `192.0.2.${i % 200}`,
      target: `${long(i)}/.env`,
      referer: long(i),
      status: [200, 404, 500][i % 3],
    }),
  );
  space.ok(['import', space.write('a.log', lines.join(''))]);
  expect(Buffer.byteLength(space.ok(['report', '--format', 'html']))).toBeLessThan(1_000_000);
});

describeWith(['chromium'], 'the page in a browser', () => {
  const space = sharedWorkspace();
  const records = traffic({ count: 2000 });
  const ATTACK = "</script></style><img/src=//127.0.0.1:9/x/onerror=window.pwned=1><a/href='x'>$(id)";
  const browsers = [];

  beforeAll(async () => {
    const hostile = logLine({
      time: records[1500].time,
      client: '198.51.100.66',
      target: `/${ATTACK}`,
      referer: `javascript:${ATTACK}`,
      agent: `bot ${ATTACK}`,
      status: 404,
    });
    space.ok(['import', space.write('a.log', textOf(records)), '--log-format', TRAFFIC_FORMAT]);
    space.ok(['import', space.write('b.log', hostile)]);
    space.ok(['report', '--format', 'html', '--since', '2026-10-25', '--output', 'report.html']);
    browsers.push(
      await chromium.launch({
        executablePath: findProgram('chromium'),
        args: ['--disable-background-networking', '--disable-component-update'],
      }),
    );
  });
  afterAll(() => browsers[0]?.close());

  async function open(options, name = 'report.html') {
    const page = await browsers[0].newPage(options);
    const problems = [];
    page
      .on('console', (message) => problems.push(message.text()))
      .on('pageerror', (error) => problems.push(error.message));
    page.on('request', (request) => request.url().startsWith('file:') || problems.push(request.url()));
    await page.goto(`file://${space.path(name)}`);
    return { page, problems, firstCells: (id) => page.locator(`#${id} tbody tr:visible summary`).allTextContents() };
  }

  test('shows the figures of the log and of the terminal, and nothing of the log runs or loads', async () => {
    const { page, problems } = await open();
    const { totals } = space.json(['report', '--since', '2026-10-25']);
    expect(totals.requests).toBe(records.filter(({ time }) => time >= Date.UTC(2026, 9, 25)).length + 1);
    for (const name of ['requests', 'visitors', 'bytes', 'flagged'])
      expect(await page.locator(`#total-${name}`).getAttribute('data-value')).toBe(String(totals[name]));
    expect(await page.locator('[aria-label=Traffic] .change, #latency').count()).toBe(6);
    expect(await page.locator('#countries, img, a:not([href^="#"])').count()).toBe(0);
    expect(await page.evaluate(() => globalThis.pwned)).toBeUndefined();
    expect(problems).toEqual([]);
  });

  test('sorts, searches and reads charts by keyboard', async () => {
    const { page, firstCells } = await open();
    await page.locator('#clients th button').first().press('Enter');
    expect((await firstCells('clients')).slice(0, 2)).toEqual(['192.0.2.1', '192.0.2.2']);
    await page.locator('#pages input').fill('GRÖ');
    expect(await firstCells('pages')).toEqual(['/größe']);
    await page.locator('#traffic .points').press('ArrowRight');
    expect(await page.locator('#traffic .readout').textContent()).toMatch(/^2026-10-25 01:00: 2xx \d+/);
  });

  test('opens a client to its marked bytes', async () => {
    const { page } = await open();
    const suspect = page.locator('.suspect', { hasText: '203.0.113.7' });
    await suspect.locator('summary').click();
    expect(await suspect.locator('mark').allInnerTexts()).toContain('..%C0%AF');
  });

  test("a row's command lists exactly its requests", async () => {
    const { page } = await open();
    for (const [id, text] of [
      ['not-found', 'pwned'],
      ['pages', "it's"],
      ['referers', 'köln'],
      ['browsers', 'Firefox'],
    ]) {
      const row = page.locator(`#${id} tbody tr`, { hasText: text });
      const script = `logsieve() { "${process.execPath}" "${CLI}" "$@"; }; ${await row.locator('.command').textContent()} --format json`;
      const listed = JSON.parse(
        spawnSync('sh', ['-c', script], { cwd: space.dir, env: space.env, encoding: 'utf8' }).stdout,
      );
      expect(String(listed.length)).toBe(await row.locator('.requests').getAttribute('data-value'));
    }
  });

  test('a click anywhere in a row opens its command, and a button copies it', async () => {
    const { page, problems } = await open({ permissions: ['clipboard-read', 'clipboard-write'] });
    const row = page.locator('#denied tbody tr').first();
    await row.locator('.bytes').click();
    await row.getByRole('button', { name: 'Copy' }).click();
    await row.getByRole('button', { name: 'Copied' }).waitFor();
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    expect(copied).toBe(await row.locator('.command').innerText());
    expect(copied).toContain(`--db ${space.db} `);
    expect(problems).toEqual([]);
  });

  describe('with more values than rows', () => {
    const RARE = ['/my%20annual%20report.pdf', '/gr%C3%B6%C3%9Fe', '/%EC%E8%F0', '/a%2Fb'];
    beforeAll(async () => {
      const popular = Array.from({ length: 3000 }, (_, i) => logLine({ target: `/it's-${i % 1500}`, bytes: 10 }));
      const rare = RARE.map((target, i) => logLine({ target, bytes: 1e9 - i }));
      const long = Array.from({ length: 1500 }, (_, i) => logLine({ status: 404, target: `/gone/${i}`, bytes: 1 }));
      const sieve = new Logsieve({ db: space.path('many.db') });
      await sieve.import(space.write('many.log', [...popular, ...rare, ...long].join('')), {
        fallback: 'windows-1251',
      });
      writeFileSync(space.path('few.html'), await sieve.page({ limit: 20 }));
      writeFileSync(space.path('many.html'), await sieve.page({ limit: 1500 }));
    });

    test('sorting by bytes finds the largest of all, and other orders say what they leave out', async () => {
      const { page, firstCells } = await open({}, 'few.html');
      expect(await firstCells('pages')).not.toContain('/größe');
      await page.locator('#pages th.bytes button').click();
      expect((await firstCells('pages')).slice(0, 3)).toEqual(['/my annual report.pdf', '/größe', '/мир']);
      expect(await page.locator('#pages footer').innerText()).toContain('Top 20 of 1,504 by bytes');
      await page.locator('#pages th.bytes button').click();
      expect(await page.locator('#pages footer').innerText()).toMatch(/Only these 24 rows are sorted; 1,480 of/);
    });

    test('search takes words and encoded text, and offers a command for the rest', async () => {
      const { page, firstCells } = await open({}, 'few.html');
      const found = async (text) => {
        await page.locator('#pages input').fill(text);
        return firstCells('pages');
      };
      for (const text of ['my annual', ' report  MY ', 'my%20annual', 'my+annual'])
        expect(await found(text), text).toEqual(['/my annual report.pdf']);
      for (const text of ['gr%C3%B6', 'gr%f6%dfe', 'gro\u0308']) expect(await found(text), text).toEqual(['/größe']);
      expect(await found('%EC%E8%F0')).toEqual(['/мир']);
      expect(await found('a/b')).toEqual(['/a%2Fb']);
      expect(await found("it's-1499")).toEqual([]);
      expect(await page.locator('#pages footer').innerText()).toContain('1,480 of the 1,504 are not on this page');
      expect(space.shell(await page.locator('#pages .elsewhere code').innerText()).stdout).toMatch(/^\/it's-1499 +2 /);
    });

    test('a page with no room to spell out its commands makes them when a row opens', async () => {
      const { page } = await open({}, 'many.html');
      expect(await page.locator('#pages .command').count()).toBe(0);
      await page.locator('#pages summary').first().click();
      const { stdout } = space.shell(`${await page.locator('#pages .command').innerText()} --format json`);
      expect(JSON.parse(stdout).map(({ path }) => path)).toEqual(["/it's-0", "/it's-0"]);
    });
  });

  test('fits a phone, and is whole without JavaScript', async () => {
    const { page } = await open({ viewport: { width: 390, height: 800 } });
    await page.locator('#pages summary').first().click();
    await page.locator('#pages .copyable').waitFor();
    const { x, width } = await page.locator('#pages .command').first().boundingBox();
    expect([width > 300, x + width < 390]).toEqual([true, true]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    expect(await (await open({ javaScriptEnabled: false })).firstCells('pages')).toHaveLength(
      new Set(records.filter((r) => !r.static).map(({ path }) => path)).size,
    );
  });
});
