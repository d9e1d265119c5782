import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { sharedBrowser } from '../support/browser.js';
import { serve } from '../support/explorer.js';
import { sharedWorkspace } from '../support/fixtures.js';
import { logLine, numbered, TRAFFIC_FORMAT, textOf } from '../support/logs.js';
import { describeWith } from '../support/programs.js';
import { count, HOSTILE, records } from '../support/spiked-log.js';

describeWith(['chromium'], 'the explorer in a browser', () => {
  const space = sharedWorkspace();
  const open = sharedBrowser();
  let server: Awaited<ReturnType<typeof serve>>;

  beforeAll(async () => {
    server = await serve(space, ['--from', space.write('a.log', textOf(records)), '--log-format', TRAFFIC_FORMAT]);
  });
  afterAll(() => server?.stop());

  test('the requests scroll to their end, and one opens with its flagged bytes explained', async () => {
    const { page, soon, problems } = await open(`${server.url}&view=requests`);
    const scroller = page.locator('.scroller');
    await soon(() =>
      scroller.evaluate((element) => {
        element.scrollTop = element.scrollHeight;
        return element.querySelector('.end').textContent;
      }),
    ).toContain(`That is all: ${count()} requests.`);
    expect(await page.locator('button.request').count()).toBeLessThan(100);
    await page.getByLabel('Search URLs').fill('%C0%AF');
    await soon(() => page.locator('button.request .url').first().textContent()).toContain('/..%C0%AFetc');
    await page.locator('button.request').first().click();
    await page.reload();
    const drawer = page.getByRole('dialog');
    await soon(() => drawer.locator('.spellings mark').allTextContents()).toEqual(['%C0%AF']);
    expect(await drawer.textContent()).toMatch(
      /path-traversal.*C0 AF is an overlong form of \/.*Forwarded for.*extra:/s,
    );
    await page.keyboard.press('Escape');
    await drawer.waitFor({ state: 'detached' });
    expect(problems).toEqual([]);
  });

  test("a path's story has each step's client and size", async () => {
    const { page, problems } = await open(`${server.url}&story=/rare/video.iso`);
    const step = page.getByRole('dialog').locator('ol.steps li');
    expect(await step.textContent()).toMatch(/200818\.5 TiB192\.0\.2\.1 GET \/rare\/video\.iso +large answer/);
    expect(problems).toEqual([]);
  });

  test('the verdict leads to an incident, and that to its story', async () => {
    const leak = logLine({ client: HOSTILE, target: '/.env', bytes: 412 });
    const own = await serve(space, ['--from', space.write('leak.log', numbered(0, 5) + leak)]);
    onTestFinished(() => own.stop());
    const { page, problems, button, card } = await open(own.url.href);
    await page.getByRole('link', { name: '1 incident: an attack appears to have worked.' }).click();
    expect(await card('Incidents').textContent()).toContain(`${HOSTILE} got /.env (412 B)`);
    await button('Timeline and report').click();
    const step = page.getByRole('dialog', { name: /^Incident [\da-f]{8}$/ }).locator('ol.steps li');
    expect(await step.textContent()).toMatch(/412 B.*GET \/\.env/);
    await page.goto(`${own.url}&status=404`);
    await page.getByText('There is no request to judge. The rest of the log has 1 incident.').waitFor();
    expect(problems).toEqual([]);
  });

  test('hostile text stays text in every view, and nothing logged is a link', async () => {
    const { page, problems, button, card } = await open(
      `${server.url}&client=${HOSTILE}&panel=referer&panel=user-agent&panel=query`,
    );
    const check = async (within) => {
      await within.getByText('onerror=window.pwned=1>').first().waitFor();
      expect(await page.evaluate(() => [window.pwned, document.querySelectorAll('img, body script').length])).toEqual([
        undefined,
        0,
      ]);
      const links = await page.locator('a').evaluateAll((all) => all.map((link) => link.getAttribute('href')));
      expect(links.filter((href) => !/^(?:api\/[\w-]+)?\?/.test(href))).toEqual([]);
      expect(await page.locator('body').textContent()).not.toContain('\u202e');
    };
    await check(card('User agent'));
    await check(card('Referer'));
    await page.getByRole('link', { name: 'Requests', exact: true }).click();
    await page.locator('button.request', { hasText: '/.env' }).click();
    await check(page.getByRole('dialog'));
    await page.getByText('This client’s story').click();
    await check(page.getByRole('dialog', { name: HOSTILE }));
    await button('Close').click();
    await page.getByRole('link', { name: 'Triage' }).click();
    await check(card('Campaigns'));
    await button('Evidence', page.getByRole('group')).click();
    await check(card('Evidence'));
    await button('Block list').click();
    expect(await card('Safe to block').locator('code').textContent()).toBe(`${HOSTILE}\n`);
    expect(problems).toEqual([]);
    // Even a fault in the page's own code could not turn text into markup.
    const write = () => {
      document.body.innerHTML = '<b>markup</b>';
    };
    await expect(page.evaluate(write)).rejects.toThrow('TrustedHTML');
  });

  test('it works by keyboard alone, and says when a filter is wrong', async () => {
    const { page, button, total, chips, soon, values, card } = await open(server.url.href);
    await soon(() => values('Hosts')).toHaveLength(2);
    await button('Expand Hosts').focus();
    for (const key of ['Tab', 'Tab', 'Tab', 'Tab', 'Tab', 'ArrowDown', 'ArrowRight', 'Enter'])
      await page.keyboard.press(key);
    await soon(chips).toEqual(['not host api.example.com']);
    await page.getByRole('slider').focus();
    for (const key of ['Home', 'Shift+ArrowRight', 'Enter']) await page.keyboard.press(key);
    await soon(chips).toContain('22 Oct 2026, 00:00 – 02:00');
    await total().toBe(count(({ host, time }) => host !== 'api.example.com' && time < Date.UTC(2026, 9, 22, 2)));
    await page.keyboard.press('/');
    await page.keyboard.type('docs\n');
    await soon(chips).toContain('search docs');
    await page.goto(`${server.url}&status=teapot`);
    await card('Paths').getByText('"teapot" is no status').waitFor();
  });

  test("on a phone, in the dark and under a proxy's prefix, every view fits the screen", async () => {
    const proxy = createServer((incoming, outgoing) => {
      if (!incoming.url.startsWith('/logs/')) return outgoing.writeHead(404).end();
      const headers = { ...incoming.headers, host: server.url.host };
      const sent = request(server.url.origin + incoming.url.slice('/logs'.length), { headers });
      return sent
        .on('response', (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)))
        .on('error', () => outgoing.destroy())
        .end();
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => proxy.close().closeAllConnections());
    const phone = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true, colorScheme: 'dark' };
    const { page, problems, total, soon, button } = await open(
      `http://127.0.0.1:${proxy.address().port}/logs/${server.url.search}`,
      phone,
    );
    await total().toBe(count());
    for (const name of ['Requests', 'Triage', 'What changed?', 'Overview']) {
      await page.getByRole('navigation').getByText(name).tap();
      await soon(() => page.locator('[aria-busy=true]').count()).toBe(0);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBeLessThanOrEqual(360);
    }
    const red = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
    expect(await red()).toBeLessThan(50);
    await button('Switch between light and dark').tap();
    expect(await red()).toBeGreaterThan(200);
    expect(problems).toEqual([]);
  });

  test('a page on another port of this machine can neither read, load nor frame it, even with the token', async () => {
    const other = createServer((_, outgoing) =>
      outgoing.setHeader('Content-Type', 'text/html').end('<p>Another user</p>'),
    );
    await once(other.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => other.close().closeAllConnections());
    const { page } = await open(`http://127.0.0.1:${other.address().port}/`);
    const outcomes = await page.evaluate(
      async ([origin, query]) => {
        const load = (tag, src) =>
          new Promise((resolve) => {
            const element = Object.assign(document.createElement(tag), { src });
            for (const name of ['load', 'error']) element.addEventListener(name, () => resolve(name));
            document.body.append(element);
          });
        await load('iframe', `${origin}/${query}`);
        const read = await fetch(`${origin}/api/totals${query}`).then(
          () => 'read',
          () => 'error',
        );
        return [read, await load('script', `${origin}/explorer.js${query}`)];
      },
      [server.url.origin, server.url.search],
    );
    expect(outcomes).toEqual(['error', 'error']);
    expect(page.frames()[1].url()).not.toContain(server.url.host);
    expect((await page.goto(server.url.origin)).status()).toBe(401);
  });

  test('live mode shows new lines, moves nothing that is being read, pauses, and says when the server is gone', async () => {
    const log = space.write(
      'live.log',
      logLine({ target: '/first' }).repeat(3) + logLine({ target: '/second' }) + numbered(0, 100),
    );
    const live = await serve(space, ['--follow', log]);
    onTestFinished(() => live.stop());
    const { page, button, card, total, values, soon } = await open(live.url.href);
    await total().toBe('104');
    const routes = ['/n/:id', '/first', '/second'];
    await soon(() => values('Routes')).toEqual(routes);
    await card('Routes').locator('tbody tr').nth(1).hover();
    appendFileSync(log, logLine({ target: '/second' }).repeat(5));
    await soon(() => card('Routes').locator('td.requests').allTextContents()).toEqual(['100', '3', '6']);
    expect(await values('Routes')).toEqual(routes);
    await page.mouse.move(0, 0);
    await soon(() => values('Routes')).toEqual(['/n/:id', '/second', '/first']);

    await page.getByRole('link', { name: 'Requests', exact: true }).click();
    const urls = () => page.locator('button.request .url').allTextContents();
    await soon(async () => (await urls())[0]).toBe('/n/99');
    appendFileSync(log, numbered(100, 101));
    await soon(async () => (await urls())[0]).toBe('/n/100');
    await page.locator('.scroller').evaluate((element) => element.scrollTo(0, 1000));
    await soon(urls).not.toContain('/n/100');
    const before = await urls();
    appendFileSync(log, numbered(101, 103));
    await button('Show 2 new requests').waitFor();
    expect(await urls()).toEqual(before);
    await button('Show 2 new requests').click();
    await soon(async () => (await urls())[0]).toBe('/n/102');

    await total().toBe('112');
    await button('Live').click();
    await button('Paused').waitFor();
    appendFileSync(log, numbered(103, 104));
    await button('New data: refresh').waitFor();
    await total().toBe('112');
    await button('Paused').click();
    await total().toBe('113');
    await live.stop();
    await page.getByText('The server is gone.').waitFor();
    await total().toBe('113');
  });
});
