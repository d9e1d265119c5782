import { afterAll, beforeAll, expect, test } from 'vitest';
import { sharedBrowser } from '../support/browser.js';
import { serve } from '../support/explorer.js';
import { sharedWorkspace } from '../support/fixtures.js';
import { logLine, numbered, T0 } from '../support/logs.js';
import { describeWith } from '../support/programs.js';

const WORDS = ['אחד', 'שתיים', 'ثلاثة'];
const overlong = (i) => `%C1%${(0x81 + i).toString(16).toUpperCase()}`;
const TARGETS = {
  turned: encodeURI(`/${WORDS[0]}/${WORDS[1]}/7/${WORDS[2]}`),
  blank: `/admin${encodeURI('\u3164\u2800\u200d')}`,
  faults: `/${Array.from({ length: 50 }, (_, i) => overlong(i)).join('')}?%00`,
  padded: `/find?pad=${'x'.repeat(6000)}&file=../../etc/passwd&more=${'y'.repeat(6000)}`,
  dense: `/${'%C0%AF.'.repeat(4600)}`,
  huge: `/huge/${'z'.repeat(200_000)}/../../etc/passwd`,
};
const CLIENTS = Object.fromEntries(Object.keys(TARGETS).map((name, i) => [name, `93.184.216.${i + 1}`]));

describeWith(['chromium'], 'odd URLs on the screen', () => {
  const space = sharedWorkspace();
  const open = sharedBrowser();
  let server: Awaited<ReturnType<typeof serve>>;

  beforeAll(async () => {
    const lines = Object.entries(TARGETS).map(([name, target], i) =>
      logLine({ target, client: CLIENTS[name], status: 404, time: T0 + i * 1000 }),
    );
    server = await serve(space, ['--from', space.write('a.log', numbered(0, 20) + lines.join(''))]);
  });
  afterAll(() => server?.stop());

  async function openRequest(name, options = {}) {
    const [{ key }] = (await server.ask('requests', { client: CLIENTS[name] })).rows;
    const opened = await open(`${server.url}&view=requests&client=${CLIENTS[name]}&request=${key}`, options);
    const drawer = opened.page.getByRole('dialog');
    await drawer.locator('.spellings').waitFor();
    return { ...opened, drawer };
  }

  /** The words in the order in which they are drawn from the left, and whether the first reads from the right. */
  const drawn = (locator) =>
    locator.evaluate((element, words) => {
      const leftOf = (text) => {
        const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
        while (walker.nextNode() && !walker.currentNode.data.includes(text));
        const [range, at] = [new Range(), walker.currentNode.data.indexOf(text)];
        range.setStart(walker.currentNode, at);
        range.setEnd(walker.currentNode, at + text.length);
        return range.getBoundingClientRect().left;
      };
      return [words.toSorted((a, b) => leftOf(a) - leftOf(b)), leftOf(words[0][0]) > leftOf(words[0][1])];
    }, WORDS);

  test('Hebrew and Arabic words read from the right, and the parts of their URL from the left', async () => {
    const { page, drawer, button, card } = await openRequest('turned');
    const decoded = drawer.locator('.spellings code').last();
    expect(await decoded.textContent()).toBe(decodeURI(TARGETS.turned));
    for (const place of [decoded, drawer.locator('.fields'), page.locator('button.request')])
      expect(await drawn(place)).toEqual([WORDS, true]);
    await button('Only this path').click();
    await page.getByRole('link', { name: 'Overview' }).click();
    for (const place of [page.locator('.chip').last(), card('Paths').locator('tbody')])
      expect(await drawn(place)).toEqual([WORDS, true]);
  });

  test('characters without ink are spelled out, and stay as they are in the data', async () => {
    const { page, drawer } = await openRequest('blank');
    for (const place of [drawer.locator('.spellings code').last(), page.locator('button.request .url')])
      expect(await place.textContent()).toBe('/admin%E3%85%A4%E2%A0%80%E2%80%8D');
    expect((await server.ask('requests', { client: CLIENTS.blank })).rows[0].url).toBe(decodeURI(TARGETS.blank));
  });

  test('a flood of one flag hides no other, and what is left out is counted and can be shown', async () => {
    const { drawer, button, soon } = await openRequest('faults');
    const marks = drawer.getByRole('list', { name: 'Flags' }).getByRole('listitem');
    expect(await marks.count()).toBe(20);
    expect(await marks.last().textContent()).toContain('A NUL byte');
    const left = Number(/Left out: (\d+) more explanations/.exec(await drawer.textContent())[1]);
    await button('Show more').click();
    if (left > 60) await button('Show more').click();
    await soon(() => marks.count()).toBe(20 + left);
    expect(await marks.filter({ hasText: 'is an overlong form' }).count()).toBe(50);
  });

  test('a match after padding is in sight, and the whole URL is a click away', async () => {
    const { drawer } = await openRequest('padded', { viewport: { width: 390, height: 600 } });
    const evidence = drawer.locator('.evidence code').first();
    expect(await evidence.textContent()).toMatch(
      /^\/find\?pad=x+… 5,\d{3} characters …x+&file=\.\.\/\.\.\/etc\/passwd/,
    );
    const [box, mark] = await Promise.all([evidence, evidence.locator('mark')].map((each) => each.boundingBox()));
    expect(mark.y + mark.height).toBeLessThan(Math.min(600, box.y + box.height));
    await drawer.locator('summary').first().click();
    expect(await drawer.locator('details[open] p').textContent()).toBe(TARGETS.padded);
  });

  test('32 KB of flagged bytes put only a screenful on the page', async () => {
    const { drawer } = await openRequest('dense');
    expect(await drawer.locator('mark').count()).toBeLessThan(500);
    expect((await drawer.innerText()).length).toBeLessThan(10_000);
  });

  test('a URL of 200 KB can be filtered by, and leads to its evidence and its command', async () => {
    const { page, button, total, card, problems } = await open(`${server.url}&open=path`);
    await card('Paths')
      .getByRole('button', { name: /^\/huge/ })
      .click();
    await total().toBe('1');
    await page.getByRole('link', { name: 'Triage', exact: true }).click();
    await button('Evidence', card('Campaigns')).click();
    await page.getByRole('dialog').getByTitle('Open this request').click();
    await page
      .getByRole('dialog', { name: 'Request', exact: true })
      .getByText('All 200,023 characters')
      .first()
      .waitFor();
    const { command } = await server.ask('request', { key: new URL(page.url()).searchParams.get('request') });
    expect(space.shell(`${command} --format jsonl --columns client`).stdout).toBe(`{"client":"${CLIENTS.huge}"}\n`);
    expect(problems).toEqual([]);
  });
});
