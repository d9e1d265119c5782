import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { sharedBrowser } from '../support/browser.js';
import { serve } from '../support/explorer.js';
import { sharedWorkspace } from '../support/fixtures.js';
import { TRAFFIC_FORMAT, textOf } from '../support/logs.js';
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
      'Referers',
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
    await page.getByLabel('Dimension').selectOption('param');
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
});
