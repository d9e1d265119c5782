import { pathToFileURL } from 'node:url';
import axe from 'axe-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ATTACKED_LOG } from '../support/attacked-log.js';
import { sharedBrowser } from '../support/browser.js';
import { serve } from '../support/explorer.js';
import { sharedWorkspace } from '../support/fixtures.js';
import { TRAFFIC_FORMAT, textOf, traffic } from '../support/logs.js';
import { describeWith } from '../support/programs.js';

const SCREENS = [
  ['a light desktop', { colorScheme: 'light' }],
  ['a dark phone', { colorScheme: 'dark', viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true }],
];

/** What axe-core finds, by its usual rules: WCAG 2.1 at level AA, and good practice. */
async function faultsOf(page) {
  if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'], preload: false }));
  return violations.map(({ id, nodes }) => `${id} (${nodes.length}): ${nodes[0].html.slice(0, 200)}`);
}

describeWith(['chromium'], 'accessibility', () => {
  const space = sharedWorkspace();
  const open = sharedBrowser();
  let server: Awaited<ReturnType<typeof serve>>;

  beforeAll(async () => {
    const usual = textOf(traffic({ count: 60, start: Date.UTC(2026, 1, 26), days: 3 }));
    space.ok(['import', space.write('usual.log', usual), '--log-format', TRAFFIC_FORMAT, '--label', 'usual']);
    space.ok(['import', space.write('attacked.log', ATTACKED_LOG)]);
    space.ok(['report', '--format', 'html', '--output', space.path('page.html')]);
    server = await serve(space);
  });
  afterAll(() => server?.stop());

  test.each(SCREENS)('no view, menu or drawer has a fault on %s', async (_, options) => {
    const { page, button, card, soon } = await open(`${server.url}&not-status=418&method=GET&method=HEAD`, options);
    const check = async (opener) => {
      await opener.click();
      await soon(() => page.locator('[aria-busy=true]').count()).toBe(0);
      expect.soft(await faultsOf(page), String(opener)).toEqual([]);
    };
    const views = page.getByRole('navigation').getByRole('link');
    await views.first().waitFor();
    for (const view of await views.all()) await check(view);
    await check(views.getByText('Triage'));
    await check(button('Timeline and report').first());
    await check(page.getByRole('dialog').getByTitle('Open this request').first());
    await button('Close').last().click();
    await button('Close').click();
    await check(button('Evidence', card('Campaigns')).first());
    await button('Close').click();
    await check(button('Evidence', page.getByRole('group')));
    await check(button('Block list'));
    for (const menu of [/choose the period/, 'Add a filter', /^Block list: command/]) {
      await check(button(menu));
      await page.keyboard.press('Escape');
    }
  });

  test.each(SCREENS)('the static page has no fault on %s', async (_, options) => {
    const { page } = await open(pathToFileURL(space.path('page.html')).href, options);
    expect(await faultsOf(page)).toEqual([]);
    // The checker is at work: it finds a fault that is put there.
    await page.evaluate(() => document.querySelector('main').append(document.createElement('button')));
    expect(await faultsOf(page)).toEqual([expect.stringContaining('button-name')]);
  });
});
