import { afterAll, beforeAll, expect, test } from 'vitest';
import { sharedBrowser } from '../support/browser.js';
import { serve } from '../support/explorer.js';
import { sharedWorkspace } from '../support/fixtures.js';
import { TRAFFIC_FORMAT, textOf } from '../support/logs.js';
import { describeWith } from '../support/programs.js';
import { count, records } from '../support/spiked-log.js';

const PHONE = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };

describeWith(['chromium'], 'filters and finding the way', () => {
  const space = sharedWorkspace();
  const open = sharedBrowser();
  let server: Awaited<ReturnType<typeof serve>>;

  beforeAll(async () => {
    const log = space.write('a.log', textOf(records));
    server = await serve(space, ['--from', log, '--log-format', TRAFFIC_FORMAT, '--timezone', 'Asia/Tokyo']);
  });
  afterAll(() => server?.stop());

  test('the chip has the period that is applied, however it was typed, and a mistake stays at its field', async () => {
    const { page, button, chips, total, soon } = await open(`${server.url}&view=requests`);
    const field = (name) => page.getByRole('textbox', { name });
    const apply = async (since, until) => {
      if (!(await field('Since').isVisible())) await button(/choose the period/).click();
      await field('Since').fill(since);
      await field('Until').fill(until);
      await button('Apply').click();
    };
    // Tokyo is nine hours ahead.
    const inHour = (day) => count(({ time }) => time >= Date.UTC(2026, 9, day, 5) && time < Date.UTC(2026, 9, day, 6));
    for (const [day, since, until] of [
      [23, '2026-10-23 14:00', '15:00'],
      [24, '24 Oct 2026, 14:00', '24 oct 15:00:00'],
      [25, '25 Oct 2026, 14:00 – 15:00', ''],
      [26, '14:00', '2026-10-26T06:00Z'],
    ]) {
      await apply(since, until);
      await soon(chips).toEqual([`${day} Oct 2026, 14:00 – 15:00`]);
      await total().toBe(inHour(day));
    }
    const url = page.url();
    for (const [since, until, name, words] of [
      ['31 Feb 2026', '', 'Since', 'This is no time.'],
      ['23 Oct 14:00', '13:00', 'Until', 'This must be later than 23 Oct 2026, 14:00.'],
    ]) {
      await apply(since, until);
      await soon(() => field(name).getAttribute('aria-invalid')).toBe('true');
      expect(await page.getByRole('alert').textContent()).toContain(words);
    }
    expect(page.url()).toBe(url);

    // In a URL, as on the command line, a time of day alone is today's.
    await page.goto(`${server.url}&view=requests&since=2020-03-12T14:00:30Z&until=15:00`);
    await soon(async () => (await chips())[0]).toMatch(/^12 Mar 2020 23:00:30 – \d+ \w+ 20\d\d 15:00:00$/);
    await button('Add a filter').click();
    await page.getByRole('combobox', { name: 'Filter' }).selectOption('where');
    await field('Value').fill('Firefox');
    await button('Keep these').click();
    expect(await page.getByRole('alert').textContent()).toMatch(/^Write where as DIMENSION=VALUE/);
  });

  test('chips say "or" exactly where one of them is enough', async () => {
    const query =
      'status=404&where=method=GET&status=500,403&where=host=www.example.com&not-client=192.0.2.1&not-client=192.0.2.2';
    const { page, total } = await open(`${server.url}&view=requests&${query}`);
    await total().toBe(
      count(
        ({ status, method = 'GET', host = 'www.example.com', client = '192.0.2.1' }) =>
          status >= 400 && method === 'GET' && host === 'www.example.com' && !/^192\.0\.2\.[12]$/.test(client),
      ),
    );
    expect(await page.getByRole('list', { name: 'Filters' }).getByRole('listitem').allTextContents()).toEqual([
      'status 404 or status 500 or 403',
      'method GET',
      'host www.example.com',
      'not client 192.0.2.1',
      'not client 192.0.2.2',
    ]);
  });

  test('a search is one step of Back, and ignores spaces around it', async () => {
    const { page, chips, total, soon } = await open(`${server.url}&view=requests`);
    const box = page.getByLabel('Search URLs');
    for (const [typed, searched] of [
      [' gre', 'gre'],
      ['en ', 'green'],
      ['tea  ', 'green tea'],
    ]) {
      await box.pressSequentially(typed);
      await soon(chips).toEqual([`search ${searched}`]);
    }
    await total().toBe(count(({ q }) => q === 'green tea'));
    await page.goBack();
    await soon(chips).toEqual([]);
    expect(await box.inputValue()).toBe('');
  });

  test('Back returns to the place in a list, and on the page', async () => {
    const { page, soon } = await open(`${server.url}&view=requests`, { viewport: { width: 1300, height: 600 } });
    const link = (name) => page.getByRole('navigation').getByRole('link', { name });
    const scrolled = (top) =>
      page.locator('.scroller').evaluate((element, to) => {
        if (to) element.scrollTop = to;
        return element.scrollTop;
      }, top);
    // That is beyond the first two pages of rows.
    await soon(() => scrolled(14_000)).toBe(14_000);
    await link('Overview').click();
    await soon(() => page.locator('.panel:not(:has([aria-busy=true]))').count()).toBeGreaterThan(6);
    await page.evaluate(() => scrollTo(0, 400));
    await link('Triage').evaluate((element) => element.click());
    await page.getByRole('region', { name: 'Campaigns' }).waitFor();
    expect(await page.evaluate(() => scrollY)).toBe(0);
    await page.goBack();
    await soon(() => page.evaluate(() => scrollY)).toBe(400);
    await page.goBack();
    await soon(() => scrolled()).toBe(14_000);
  });

  test('the timeline is two keys away, and no action drops the focus', async () => {
    const { page, button, card, soon } = await open(`${server.url}&method=GET`);
    const focused = () =>
      page.evaluate(() => document.activeElement.getAttribute('role') ?? document.activeElement.tagName);
    await page.getByRole('slider').waitFor();
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    expect(await focused()).toBe('slider');
    for (const control of [
      button(/^Remove filter method/),
      button('Exclude api.example.com'),
      button('Clear all'),
      card('Clients').locator('td.requests button').first(),
      page.locator('button.request').first(),
      page.getByRole('link', { name: 'This client’s story' }),
      button('Close'),
      // From the list of requests, this figure leads to the panel that counts them.
      page.locator('.figure.visitors'),
    ]) {
      await control.press('Enter');
      await soon(() => page.locator('[aria-busy=true]').count()).toBe(0);
      expect(await focused(), String(control)).not.toBe('BODY');
    }
    await button('Shrink Clients').waitFor();
  });

  test('on a phone, the slowest requests show their durations', async () => {
    const { page } = await open(`${server.url}&view=requests&sort=duration`, PHONE);
    const slowest = Math.max(...records.map(({ ms = 0 }) => ms));
    const duration = page.locator('button.request .duration').first();
    await duration.waitFor({ state: 'visible' });
    expect(Number.parseFloat(await duration.textContent())).toBeCloseTo(slowest / 1000, 1);
  });
});
