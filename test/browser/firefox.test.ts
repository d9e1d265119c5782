import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { type Browser, launch, type Page } from 'puppeteer-core';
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
    mkdirSync(space.path('downloads'));
    // Playwright needs a Firefox of its own. Puppeteer drives an ordinary one, by WebDriver BiDi.
    browser = await launch({
      browser: 'firefox',
      executablePath: findProgram('firefox-esr'),
      defaultViewport: { width: 1300, height: 900 },
      timeout: 120_000,
      extraPrefsFirefox: {
        ...OFFLINE,
        'browser.download.folderList': 2,
        'browser.download.dir': space.path('downloads'),
        'browser.download.alwaysOpenPanel': false,
      },
    });
    [page] = await browser.pages();
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => errors.push(error.message));
  });
  afterAll(() => Promise.all([browser?.close(), server?.stop()]));

  const soon = (read) => expect.poll(read, { timeout: 60_000 });
  const texts = (selector) => page.$$eval(selector, (all) => all.map((each) => each.textContent));
  const total = () => soon(async () => (await texts('.figure.requests b'))[0]);
  async function click(text) {
    await soon(() => texts('[aria-busy=true]')).toEqual([]);
    await page.locator(`::-p-xpath((//a | //button)[normalize-space() = "${text}"])`).click();
  }

  test('a click filters, Back undoes it, and dragging on the timeline zooms', async () => {
    await page.goto(server.url.href);
    await total().toBe(String(lines.length));
    await click('404 Not Found');
    await total().toBe(String(lines.filter((line) => line.includes('" 404 ')).length));
    await page.evaluate(() => history.back());
    await total().toBe(String(lines.length));
    await soon(() => texts('[aria-busy=true]')).toEqual([]);
    const { x, y, width } = await page.$eval('[role=slider]', (slider) => {
      slider.scrollIntoView({ block: 'center' });
      return slider.getBoundingClientRect().toJSON();
    });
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

  test('the block list goes to the clipboard, from where it can be pasted', async () => {
    await page.goto(`${server.url}&view=triage&part=block&client=${SCANNERS[1]}`);
    await click('Copy 1 address');
    await soon(() => texts('.copyable button')).toEqual(['Copied']);
    await page.keyboard.press('/');
    await page.keyboard.down('Control');
    await page.keyboard.press('v');
    await page.keyboard.up('Control');
    await soon(() => texts('.chip')).toContain(`search ${SCANNERS[1]}`);
    expect(errors).toEqual([]);
  });

  test('an incident opens to its timeline and a request, and its report is downloaded', async () => {
    await page.goto(`${server.url}&view=triage&path=/.env`);
    await click('Timeline and report');
    await click('POST /settings');
    await soon(() => texts('.request-drawer .fields bdi')).toContain(INTRUDERS[1]);
    await page.keyboard.press('Escape');
    await soon(() => texts('dialog h2')).toEqual([expect.stringMatching(/^Incident/)]);
    expect(await page.evaluate(() => document.activeElement.textContent)).toBe('POST /settings');
    await click('Hand-over report');
    const reports = () =>
      readdirSync(space.path('downloads'))
        .filter((name) => name.endsWith('.md'))
        .map((name) => readFileSync(space.path(`downloads/${name}`), 'utf8'));
    await soon(reports).toEqual([expect.stringMatching(/^# Investigation of [\da-f]{8}\n.*POST \/settings/s)]);
    expect(errors).toEqual([]);
  });
});
