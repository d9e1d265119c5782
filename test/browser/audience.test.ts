import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { DAY } from '../../src/time/calendar.js';
import { crawl, logOf, START, visit } from '../history/traffic.js';
import { sharedBrowser } from '../support/browser.js';
import { serve } from '../support/explorer.js';
import { sharedWorkspace } from '../support/fixtures.js';
import { describeWith } from '../support/programs.js';

const HOST = 'a.example';
const HOUR = DAY / 24;

/** `searchers` read two pages each, one more person reads one, and a tool asks once. A page has three assets. */
const day = (n: number, searchers: number) => [
  crawl(HOST, START + n * DAY, '/'),
  ...Array.from({ length: searchers }, (_, person) =>
    visit(HOST, person, START + n * DAY + 9 * HOUR, ['/', '/about/'], 'https://www.google.com/'),
  ).flat(),
  ...visit(HOST, 99, START + n * DAY + 23 * HOUR, ['/prices/']),
];

describeWith(['chromium'], 'the audience in a browser', () => {
  const space = sharedWorkspace();
  const open = sharedBrowser();
  let server: Awaited<ReturnType<typeof serve>>;

  beforeAll(async () => {
    // The first two days are October's, and are pruned.
    space.ok(['import', space.write('a.log', logOf([day(0, 1), day(1, 2), day(2, 3), day(3, 5)].flat()))]);
    space.ok(['prune', '--before', '2025-11-01']);
    server = await serve(space);
  });
  afterAll(() => server?.stop());

  async function openAudience(query = '', options = {}, url = server.url) {
    const opened = await open(`${url}&view=audience&${query}`, options);
    const { page, card, soon } = opened;
    const rows = (name) =>
      card(name)
        .locator('tbody tr')
        .evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent.trim()).join(' | ')));
    return {
      ...opened,
      figures: () => soon(() => page.locator('.figure b').allTextContents()),
      rows: (name) => soon(() => rows(name)),
    };
  }

  test('its figures and lists are those of a count by hand, and a value filters them all', async () => {
    const { page, problems, button, figures, rows, soon } = await openAudience();
    await figures().toEqual(['10', '10', '18', '20.0%', '4m 0s']);
    await rows('Top pages').toEqual(['/ | 8 | 44.4% | 8', '/about/ | 8 | 44.4% | 8', '/prices/ | 2 | 11.1% | 2']);
    await rows('Sources').toEqual(['google.com | 8 | 80.0% | 0.0%', '(direct) | 2 | 20.0% | 100.0%']);
    await rows('All requests').toEqual([
      expect.stringMatching(/^person \| 72 /),
      expect.stringMatching(/^bot .*\| 2 /),
    ]);
    await page.getByText('This needs a GeoIP file.').waitFor();
    const slider = page.getByRole('slider');
    await slider.press('End');
    await soon(() => slider.getAttribute('aria-valuetext')).toMatch(/: People 1, Visits 1, Page views 1$/);
    expect(problems).toEqual([]);
    await button('google.com').click();
    await figures().toEqual(['8', '8', '16', '0.0%', '5m 0s']);
    await rows('Exit pages').toEqual(['/about/ | 8 | 100.0% | 0.0%']);
  });

  test('every number leads to its requests', async () => {
    const { page, card } = await openAudience();
    for (const [number, requests] of [
      [page.locator('.figure.people'), 72],
      [page.locator('.figure.visits'), 10],
      [page.locator('.figure.pageviews'), 18],
      [card('Top pages').locator('td.pageviews button').last(), 2],
      [card('Sources').locator('td.visits button').first(), 8],
      [card('History').locator('td.pageviews button'), 18],
    ] as const) {
      await number.click();
      await page.getByText(`That is all: ${requests} requests.`).waitFor({ state: 'attached' });
      await page.goBack();
    }
  });

  test('a period is held against the one before only if the log has all of that', async () => {
    const { page, figures } = await openAudience('since=2025-11-02&until=2025-11-03');
    await figures().toContain('6');
    expect(await page.locator('.figure.people').textContent()).toBe('People 6▲ 50.0%');
    await page.goto(`${server.url}&view=audience&since=2025-11-01&until=2025-11-03`);
    await figures().toContain('10');
    expect(await page.locator('.figure.people').textContent()).toBe('People 10');
  });

  test('the history has pruned months, also of one host, and says when it cannot', async () => {
    const { page, rows } = await openAudience(`where=host=${HOST}&since=2025-11-02`, {
      viewport: { width: 390, height: 800 },
    });
    await rows('History').toEqual([
      expect.stringMatching(/^Nov 2025 \| 10 \| 10 \| 18 \| 74 /),
      expect.stringMatching(/^Oct 2025 pruned \| 5 \| 5 \| 8 \| 34 /),
    ]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390);
    await page.goto(`${server.url}&view=audience&status=200`);
    await page.getByText('Remove the other filters to see the history.').waitFor();
  });

  test('where people cannot be counted it says why, and shows no count of them', async () => {
    const log = logOf(day(0, 3)).replace(/^\S+ | "[^"]*" "[^"]*"$/gm, '');
    const bare = await serve(space, ['--from', space.write('common.log', log)]);
    onTestFinished(() => bare.stop());
    const { page, card, rows } = await openAudience('', {}, bare.url);
    await rows('History').toEqual([expect.stringMatching(/^Oct 2025 \| 29 \| [\d.]+ KiB$/)]);
    expect(await card('Totals').textContent()).toMatch(/People cannot be counted: .*agent/);
    expect(await page.locator('.figure, [role=slider], [aria-label=Sources]').count()).toBe(0);
  });
});
