import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ATTACKED_LOG, INTRUDERS, SCANNERS, UNUSUAL } from '../support/attacked-log.js';
import { sharedBrowser } from '../support/browser.js';
import { serve } from '../support/explorer.js';
import { sharedWorkspace } from '../support/fixtures.js';
import { describeWith } from '../support/programs.js';

describeWith(['chromium'], 'triage on the screen', () => {
  const space = sharedWorkspace();
  const open = sharedBrowser();
  let server: Awaited<ReturnType<typeof serve>>;

  beforeAll(async () => {
    space.ok(['import', space.write('a.log', ATTACKED_LOG)]);
    server = await serve(space);
  });
  afterAll(() => server?.stop());

  async function openTriage(query = '') {
    const opened = await open(`${server.url}&view=triage${query}`);
    const { page, button } = opened;
    /** Opens a request from a button, and gives its client and its URL as sent. */
    const requestBehind = async (opener) => {
      await opener.click();
      const drawer = page.getByRole('dialog', { name: 'Request', exact: true });
      const found = await Promise.all(
        ['.fields div:has(dt:text-is("Client")) bdi', '.spellings code'].map((each) =>
          drawer.locator(each).first().textContent(),
        ),
      );
      await button('Close', drawer).click();
      return found.join(' ');
    };
    return { ...opened, requestBehind };
  }

  test('an incident leads, and opens to a timeline of all its addresses whose steps open their requests', async () => {
    const { page, card, button, requestBehind, problems } = await openTriage();
    await card('Incidents').waitFor();
    expect(
      await page.locator('main > *').evaluateAll((all) => all.map((each) => each.ariaLabel ?? each.classList[1])),
    ).toEqual(['verdict', 'Incidents', undefined, 'Campaigns']);
    const incident = card('Incidents').getByRole('article').filter({ hasText: '/.env' });
    expect(await requestBehind(incident.getByTitle('Open this request'))).toBe(`${INTRUDERS[0]} /.env`);
    await button('Timeline and report', incident).click();
    const steps = page.locator('ol.steps li');
    await steps.first().waitFor();
    expect(await steps.allTextContents()).toEqual([
      expect.stringMatching(/412 B93\.184\.216\.34 GET \/\.env.*may have worked.*A secret or an archive/),
      expect.stringMatching(/412 B93\.184\.217\.35 GET \/\.env.*may have worked.*A secret or an archive/),
      expect.stringMatching(/77 B93\.184\.217\.35 POST \/settings/),
    ]);
    const opened = [];
    for (const step of await steps.all()) opened.push(await requestBehind(step.getByTitle('Open this request')));
    expect(opened).toEqual([`${INTRUDERS[0]} /.env`, `${INTRUDERS[1]} /.env`, `${INTRUDERS[1]} /settings`]);

    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Hand-over report').click()]);
    const id = new URL(page.url()).searchParams.get('story');
    expect(download.suggestedFilename()).toMatch(/\.md$/);
    expect(readFileSync(await download.path(), 'utf8')).toBe(space.ok(['investigate', id, '--format', 'markdown']));
    expect(problems).toEqual([]);
  });

  test('"4 unusual 2xx" leads to those four, though their address has more', async () => {
    const { page, button, requestBehind } = await openTriage();
    await button('4 unusual 2xx').click();
    const entries = page.getByRole('dialog', { name: 'Unusual 2xx: 4 requests' }).getByRole('article');
    expect(await requestBehind(entries.last().getByTitle('Open this request'))).toBe(`104.16.0.1 ${UNUSUAL[3]}`);
    expect(await entries.locator('.evidence:first-child code').allTextContents()).toEqual(UNUSUAL);
    expect(await entries.locator('mark').count()).toBeGreaterThanOrEqual(4);
  });

  test("a story's evidence ignores the filters, and no evidence narrows the block list", async () => {
    const { page, button, card, chips, soon } = await openTriage(`&status=200&story=${SCANNERS[0]}`);
    await button('Evidence', page.getByRole('dialog')).click();
    await page.getByRole('dialog', { name: 'Evidence: 9 requests' }).waitFor();
    await page.keyboard.press('Escape');
    await button('Close', page.getByRole('dialog', { name: SCANNERS[0] })).click();
    await button('Block list').click();
    await button('List them all').click();
    await button('Campaigns').click();
    await button('Evidence', card('Campaigns')).first().click();
    await button('Close').click();
    await button('Block list').click();
    expect(await chips()).toEqual([]);
    const listed = async () => (await card('Safe to block').locator('code').textContent()).trim().split('\n').sort();
    await soon(listed).toEqual([...SCANNERS, ...INTRUDERS]);
  });
});
