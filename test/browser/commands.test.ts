import type { Locator } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { PANEL_GROUPS } from '../../src/reports/page/panel-plans.js';
import { groupDigits, humanBytes } from '../../src/text/numbers.js';
import { labelledTraffic, logOf, WITH_HOST } from '../support/audience.js';
import { sharedBrowser } from '../support/browser.js';
import { serve } from '../support/explorer.js';
import { sharedWorkspace } from '../support/fixtures.js';
import { describeWith } from '../support/programs.js';

const ATTACKER = '93.184.216.34';
const FILTERS = 'not-where=path=/shop/black&since=2026-11-01&until=2026-11-02';
const OTHERS_HIDDEN = PANEL_GROUPS.overview.map((id) => `hide=${id}`).join('&');
const SCREENS = {
  Overview: ['', `chart=bytes&open=paths&sort.paths=bytes&find.paths=shop&panel=not-found&${OTHERS_HIDDEN}`],
  Audience: ['view=audience'],
  Requests: ['view=requests&sort=bytes'],
  Triage: ['view=triage', 'view=triage&part=evidence', 'view=triage&part=block', `view=triage&story=${ATTACKER}`],
  'What changed?': ['view=changes&explain=requests'],
};

describeWith(['chromium'], "the explorer's commands", () => {
  const space = sharedWorkspace();
  const open = sharedBrowser();
  let server: Awaited<ReturnType<typeof serve>>;

  beforeAll(async () => {
    const probes = ['/.env', '/.git/config'].map((target) => ({
      client: ATTACKER,
      host: 'cups.example',
      time: Date.UTC(2026, 10, 1),
      target,
      status: 404,
    }));
    const requests = [...labelledTraffic(), ...probes].map((request, i) => ({ ...request, bytes: 100 + i }));
    const log = logOf(requests).replace(/\n/g, (_, at) => ` 0.${100 + (at % 900)}\n`);
    space.ok(['import', space.write('a.log', log), '--log-format', `${WITH_HOST} $request_time`]);
    server = await serve(space, ['--timezone', 'Europe/Berlin']);
  });
  afterAll(() => server?.stop());

  function printed(command: string): string {
    const { status, stdout, stderr } = space.shell(`cd /; COLUMNS=400 ${command}`);
    expect(status, stderr).toBe(0);
    return stdout;
  }
  const asJson = (command: string) => JSON.parse(printed(`${command} --format json`));

  /** Each row on the screen is a line of the output, in the same order. */
  async function compareRows(card: Locator, command: string): Promise<void> {
    const rows = await card
      .locator('tbody tr')
      .evaluateAll((all) =>
        all.map((row) => [
          row.querySelector('bdi, .status')?.textContent,
          ...[...row.querySelectorAll('td')].map((cell) => cell.textContent),
        ]),
      );
    const lines = printed(command)
      .split('\n')
      .map((line) => line.trim().split(/ {2,}/));
    const isHistory = command.startsWith('logsieve history');
    const places = rows.map(([value = '', ...cells]) =>
      lines.findIndex((line) =>
        [...(isHistory ? [] : [value]), ...cells].every((text) => line.includes(text.replace(/^–$|^\(none\)$/, '-'))),
      ),
    );
    expect(places, `${command}\n${rows.join('\n')}`).not.toContain(-1);
    if (command.startsWith('logsieve top')) expect(places, command).toEqual(lines.slice(2, -1).map((_, i) => i + 2));
  }

  async function compareFigures(card: Locator, command: string): Promise<void> {
    await expect.poll(() => card.textContent(), { timeout: 60_000 }).not.toContain('…');
    const figures = await card
      .locator('.figure b')
      .evaluateAll((all) => all.map((b) => [b.id.slice('total-'.length), b.dataset.value, b.textContent]));
    const [{ totals }, table] = [asJson(command), printed(command)];
    expect(figures.length).toBeGreaterThan(4);
    for (const [name, value, text] of figures) {
      expect(String(totals[name]), `${name} of ${command}`).toBe(value);
      if (/^p\d/.test(name)) expect(table).toContain(`${name} ${text}`);
    }
  }

  async function compareTimeline(card: Locator, command: string): Promise<void> {
    const [rows, slider] = [asJson(command), card.getByRole('slider')];
    if (command.includes('people')) {
      await slider.press('End');
      const { people, visits, pageviews } = rows.at(-1);
      expect(await slider.getAttribute('aria-valuemax')).toBe(String(rows.length - 1));
      return expect(await slider.getAttribute('aria-valuetext')).toContain(
        `People ${people}, Visits ${visits}, Page views ${pageviews}`,
      );
    }
    const isBytes = (await card.locator('[aria-pressed=true]').textContent()) === 'Bytes';
    const served = rows
      .filter((row) => row['status-class'] === '2xx')
      .map((row) => row[isBytes ? 'bytes' : 'requests']);
    const show = isBytes ? humanBytes : groupDigits;
    expect(await card.locator('.legend').textContent()).toContain(`2xx ${show(served.reduce((a, b) => a + b))}`);
    expect(printed(command)).toContain(` ${show(Math.max(...served))}`);
  }

  async function compareRequests(card: Locator, command: string): Promise<void> {
    const sizes = await card.locator('button.request .bytes').allTextContents();
    expect(sizes.length).toBeGreaterThan(5);
    expect(asJson(`${command} --limit ${sizes.length}`).map(({ bytes }) => humanBytes(bytes))).toEqual(sizes);
  }

  /** Triage is told in words, of which the clients and the paths must agree. */
  async function compareNames(card: Locator, command: string): Promise<void> {
    const names = (await card.innerText()).match(/\b\d+(?:\.\d+){3}\b|\/\.(?:env|git)/g) ?? [];
    const output = printed(command.includes('--format') ? command : `${command} --format json`);
    expect(names.length, command).toBeGreaterThan(0);
    expect(
      names.filter((name) => !output.includes(name)),
      command,
    ).toEqual([]);
  }

  const COMPARISONS = {
    top: compareRows,
    history: compareRows,
    changes: (card, command) => compareRows(card.locator('..'), command),
    report: compareFigures,
    timeline: compareTimeline,
    requests: compareRequests,
    triage: compareNames,
    investigate: compareNames,
  };

  test.each(Object.values(SCREENS).flat())('each on the screen "%s" prints what the screen shows', async (query) => {
    const { page, soon } = await open(`${server.url}&${FILTERS}&${query}`);
    await soon(() => page.getByRole('navigation').getByRole('link').allTextContents()).toEqual(Object.keys(SCREENS));
    await soon(() => page.locator('[aria-busy=true]').count()).toBe(0);
    const within = page.locator(query.includes('story') ? 'dialog' : 'main');
    const menus = await within.getByRole('button', { name: /command line and CSV$/ }).all();
    expect(menus.length).toBeGreaterThan(0);
    for (const menu of menus) {
      await menu.click();
      const command = await page.locator('.sheet .copyable code').textContent();
      await menu.click();
      await COMPARISONS[command.split(' ')[1]](
        menu.locator('xpath=ancestor::*[self::section or self::dialog][1]'),
        command,
      );
    }
  });
});
