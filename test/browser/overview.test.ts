import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { sharedBrowser } from '../support/browser.js';
import { serve } from '../support/explorer.js';
import { sharedWorkspace } from '../support/fixtures.js';
import { logLine, T0, TRAFFIC_FORMAT, textOf } from '../support/logs.js';
import { describeWith } from '../support/programs.js';
import { count, records, SPIKE } from '../support/spiked-log.js';

describeWith(['chromium'], 'the overview in a browser', () => {
  const space = sharedWorkspace();
  const open = sharedBrowser();
  let server: Awaited<ReturnType<typeof serve>>;

  beforeAll(async () => {
    server = await serve(space, ['--from', space.write('a.log', textOf(records)), '--log-format', TRAFFIC_FORMAT]);
  });
  afterAll(() => server?.stop());

  test('clicks filter and exclude, and the URL holds the state through Back and a reload', async () => {
    const { page, problems, card, button, total, chips, values, soon } = await open(server.url.href);
    await total().toBe(count());
    expect(await page.locator('.panel h2').allTextContents()).toEqual([
      'Routes',
      'Paths',
      'Statuses',
      'Clients',
      'Referring sites',
      'Bots',
      'Hosts',
      'Latency',
      'URL encodings',
    ]);
    await button('404 Not Found').click();
    await total().toBe(count(({ status }) => status === 404));
    await button('Exclude api.example.com').click();
    const both = count(({ status, host }) => status === 404 && host !== 'api.example.com');
    await total().toBe(both);
    await button('Add a panel').click();
    await page.getByLabel('Count by').selectOption('param');
    await page.getByRole('textbox', { name: 'Name' }).fill('q');
    await button('Add').click();
    await page.reload();
    await total().toBe(both);
    expect(await chips()).toEqual(['status 404', 'not host api.example.com']);
    await soon(async () => (await values('param:q')).sort()).toEqual(['green tea', 'Öl&co']);
    await button(/^Remove filter status/).click();
    await total().toBe(count(({ host }) => host !== 'api.example.com'));
    await page.goBack();
    await total().toBe(both);
    // A number leads to the requests that it counts.
    const number = card('Clients').locator('td.requests button').first();
    await soon(() => page.locator('[aria-busy=true]').count()).toBe(0);
    const counted = await number.textContent();
    await number.click();
    await page.getByText(`That is all: ${counted} requests.`).waitFor({ state: 'attached' });
    expect(problems).toEqual([]);
  });

  test('sorting and searching ask all the data, and a view gives its command and its CSV', async () => {
    const { page, card, button, total, values, soon } = await open(server.url.href, {
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    await soon(() => values('Paths')).toHaveLength(8);
    expect(await values('Paths')).not.toContain('/rare/video.iso');
    await button(/Bytes/, card('Paths')).click();
    await soon(async () => (await values('Paths'))[0]).toBe('/rare/video.iso');
    await button('Paths: command line and CSV').click();
    await button('Copy command').click();
    const command = await page.evaluate(() => navigator.clipboard.readText());
    expect(JSON.parse(space.shell(`${command} --format json`).stdout).map(({ path }) => path)).toEqual(
      await values('Paths'),
    );
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download all rows').click()]);
    expect(readFileSync(await download.path(), 'utf8')).toMatch(
      /^path,requests,share,bytes\n\/rare\/video\.iso,1,.*\n\/item\/399,/s,
    );
    expect(download.suggestedFilename()).toBe('logsieve-top-path-bytes.csv');
    await page.keyboard.press('Escape');
    await button('Find in Paths').click();
    await page.keyboard.type('em/399');
    await soon(() => values('Paths')).toEqual(['/item/399']);
    await page.getByLabel('Search URLs').fill('gr%C3%B6');
    await total().toBe(count(({ path }) => path === '/größe'));
    await page.getByLabel('Search URLs').fill('nothing has this');
    await page.getByText('No requests match. Remove a filter').waitFor();
  });

  test('dragging on the timeline zooms, and "What changed?" names the cause', async () => {
    const { page, button, total, card } = await open(server.url.href);
    const { x, y, width } = await page.getByRole('slider').boundingBox();
    // The log covers six days, and the spike is three days and fourteen hours into it.
    await page.mouse.move(x + width * 0.58, y + 20);
    await page.mouse.down();
    await page.mouse.move(x + width * 0.62, y + 20, { steps: 2 });
    await page.mouse.up();
    await page.getByText('Zoom out').waitFor();
    const [since, until] = ['since', 'until'].map((name) => Date.parse(new URL(page.url()).searchParams.get(name)));
    expect(since < SPIKE && until > SPIKE && until - since < 9 * 3_600_000).toBe(true);
    await total().toBe(count(({ time }) => time >= since && time < until));
    await page.getByText('What changed here?').click();
    await button('client 198.51.100.9', card('What changed?')).first().click();
    await total().toBe('400');
  });

  test('a panel’s Find changes no share, keeps within the filters, and goes with "Clear all"', async () => {
    const { page, card, button, values, soon } = await open(`${server.url}&contains=path=/item/3&status=200`);
    const within = records.filter(({ target }) => target.includes('/item/3')).length;
    await button('Find in Paths').click();
    await page.keyboard.type('99\n');
    await soon(() => values('Paths')).toEqual(['/item/399']);
    expect(await card('Paths').locator('td.share').textContent()).toBe(`${(100 / within).toFixed(1)}%`);
    await page.getByText('Clear all').click();
    await soon(() => values('Paths')).toHaveLength(8);
    expect(page.url()).not.toContain('find');
  });

  test('a panel of errors narrows the screen’s statuses, and its numbers lead to their requests', async () => {
    const { page, card, soon } = await open(
      `${server.url}&panel=denied&open=denied&panel=static&status=403&status=404&static=false`,
    );
    const counts = card('Denied').locator('td.requests');
    const denied = records.filter((record) => record.status === 403 && !record.static).length;
    await soon(async () => (await counts.allTextContents()).reduce((sum, text) => sum + Number(text), 0)).toBe(denied);
    expect(await card('Static files').textContent()).toContain('The filters leave out');
    const first = await counts.first().textContent();
    await counts.first().getByRole('button').click();
    await page.getByText(`That is all: ${first} requests.`).waitFor({ state: 'attached' });
  });

  test('the counts do not wait for percentiles', async () => {
    const { page, total, values, soon } = await open(server.url.href);
    await page.route(/measure=p\d/, () => {});
    await page.reload();
    await total().toBe(count());
    await soon(() => values('URL encodings')).not.toEqual([]);
    expect(await page.locator('.figure.p95 b').textContent()).toBe('…');
  });

  test('the timeline tells its values to the keyboard, and zooms by it', async () => {
    const { page, total, soon } = await open(server.url.href);
    const slider = page.getByRole('slider');
    await slider.press('Home');
    const firstHour = ({ time }) => time < Date.UTC(2026, 9, 22, 1);
    await soon(() => slider.getAttribute('aria-valuetext')).toMatch(
      new RegExp(`^22 Oct 2026, 00:00 – 01:00: .*All ${count(firstHour)}$`),
    );
    await page.keyboard.press('Enter');
    await total().toBe(count(firstHour));
    expect(await slider.evaluate((element) => element === document.activeElement)).toBe(true);
  });

  test('"What changed?" says that little did only where that is so, and cuts off no cause on a phone', async () => {
    const steady = Array.from({ length: 144 }, (_, i) => logLine({ time: T0 + i * 300_000, target: `/${i % 5}` }));
    const agent = `Mozilla/5.0 (compatible; ${'A very long name '.repeat(5)}end)`;
    const spike = Array.from({ length: 500 }, (_, i) =>
      logLine({ time: T0 + 9 * 3_600_000 + i * 1000, client: `198.51.${i % 250}.9`, agent }),
    );
    const day = await serve(space, ['--from', space.write('day.log', [...steady, ...spike].join(''))]);
    onTestFinished(() => day.stop());
    const { page, card } = await open(`${day.url}&view=changes`, { viewport: { width: 390, height: 800 } });
    const cause = card('What changed?')
      .getByRole('button', { name: /A very long name/ })
      .first();
    expect(
      await cause.evaluate(
        (element) => element.scrollWidth <= element.clientWidth && element.textContent.endsWith('end)'),
      ),
    ).toBe(true);
    const saysUnder = async (query) => {
      await page.goto(`${day.url}&view=changes&${query}`);
      return card('What changed?').locator('.verdict').first().textContent();
    };
    const between = (...minutes) =>
      ['since', 'until'].map((name, i) => `${name}=${new Date(T0 + minutes[i] * 60_000).toISOString()}`).join('&');
    for (const query of ['against=1d', between(0, 720)]) {
      expect(await saysUnder(query)).toBe('The log cannot show what changed between these two periods.');
      expect(await page.locator('.card.list').count()).toBe(0);
    }
    expect(await saysUnder(between(120, 180))).toBe('Nothing changed by much: requests went from 12 to 12.');
    expect(await saysUnder(`${between(120, 180)}&status=500`)).toBe('No requests match in either period.');
    expect(await saysUnder(`${between(120, 130)}&where=path=/0`)).toMatch(/^Requests went from 0 to 1\. Chance/);
  });
});
