import { readFileSync } from 'node:fs';
import { type Browser, firefox, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ATTACKED_LOG, INTRUDERS, SCANNERS } from '../support/attacked-log.js';
import { serve } from '../support/explorer.js';
import { findProgram } from '../support/find-program.js';
import { sharedWorkspace } from '../support/fixtures.js';
import { T0 } from '../support/logs.js';
import { describeWith } from '../support/programs.js';

/** Firefox then asks nothing of any server by itself, and could not look one up. */
const OFFLINE = {
  'network.dns.disabled': true,
  'network.proxy.type': 0,
  'network.trr.mode': 5,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'dom.push.connection.enabled': false,
  'services.settings.server': 'data:,#remote-settings-dummy/v1',
};

describeWith(['firefox-esr'], 'the explorer in Firefox', () => {
  const space = sharedWorkspace();
  const lines = ATTACKED_LOG.trimEnd().split('\n');
  const errors = [];
  let server: Awaited<ReturnType<typeof serve>>;
  let browser: Browser;
  let page: Page;

  beforeAll(async () => {
    space.ok(['import', space.write('a.log', ATTACKED_LOG)]);
    server = await serve(space);
    // This channel drives an ordinary Firefox, by WebDriver BiDi.
    browser = await firefox.launch({
      channel: 'moz-firefox',
      executablePath: findProgram('firefox-esr'),
      firefoxUserPrefs: OFFLINE,
      downloadsPath: space.path('downloads'),
    });
    page = await browser.newPage({ viewport: { width: 1300, height: 900 } });
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => errors.push(error.message));
  });
  afterAll(() => Promise.all([browser?.close(), server?.stop()]));

  const soon = (read) => expect.poll(read, { timeout: 60_000 });
  const button = (name) => page.getByRole('button', { name, exact: typeof name === 'string' });
  const total = () => soon(() => page.locator('.figure.requests b').textContent());

  test('a click filters, Back undoes it, and dragging on the timeline zooms', async () => {
    await page.goto(server.url.href);
    await total().toBe(String(lines.length));
    await button('404 Not Found').click();
    await total().toBe(String(lines.filter((line) => line.includes('" 404 ')).length));
    await page.evaluate(() => history.back());
    await total().toBe(String(lines.length));
    await soon(() => page.locator('[aria-busy=true]').count()).toBe(0);
    await page.getByRole('slider').scrollIntoViewIfNeeded();
    const { x, y, width } = await page.getByRole('slider').boundingBox();
    // The log covers 200 minutes, and the second half has only its last request.
    await page.mouse.move(x + width * 0.5, y + 20);
    await page.mouse.down();
    await page.mouse.move(x + width + 5, y + 20, { steps: 3 });
    await page.mouse.up();
    await total().toBe('1');
    const since = Date.parse(await page.evaluate(() => new URLSearchParams(location.search).get('since')));
    expect((since - T0) / 60_000).toBeCloseTo(100, -1);
    expect(errors).toEqual([]);
  });

  test('an incident opens to its timeline and a request, and its report is downloaded', async () => {
    await page.goto(`${server.url}&view=triage&path=/.env`);
    await button('Timeline and report').click();
    await button('POST /settings').click();
    const request = page.getByRole('dialog', { name: 'Request', exact: true });
    await request.getByText(INTRUDERS[1]).waitFor();
    await page.keyboard.press('Escape');
    await request.waitFor({ state: 'detached' });
    expect(await page.evaluate(() => document.activeElement.textContent)).toBe('POST /settings');
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Hand-over report').click()]);
    expect(readFileSync(await download.path(), 'utf8')).toMatch(/^# Investigation of [\da-f]{8}\n.*POST \/settings/s);
    expect(errors).toEqual([]);
  });

  test('the block list goes to the clipboard, from where it can be pasted', async () => {
    await page.goto(`${server.url}&view=triage&part=block&client=${SCANNERS[1]}`);
    await button('Copy 1 address').click();
    await button('Copied').waitFor();
    await page.keyboard.press('/');
    await page.keyboard.press('Control+v');
    await soon(() => page.locator('.chip').allTextContents()).toContain(`search ${SCANNERS[1]}`);
    expect(errors).toEqual([]);
  });
});
