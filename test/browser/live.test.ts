import { appendFileSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { sharedBrowser } from '../support/browser.js';
import { serve } from '../support/explorer.js';
import { sharedWorkspace } from '../support/fixtures.js';
import { logLine, numbered, T0 } from '../support/logs.js';
import { describeWith } from '../support/programs.js';

describeWith(['chromium'], 'a followed log on the screen', () => {
  const space = sharedWorkspace();
  const open = sharedBrowser();

  async function follow(name, query, options) {
    const log = space.write(`${name}.log`, numbered(0, 20));
    const server = await serve(space, ['--follow', log, '--db', space.path(`${name}.db`)]);
    onTestFinished(() => server.stop());
    return { log, server, ...(await open(`${server.url}&${query}`, options)) };
  }

  test('"Live" is shown only while every line arrives', async () => {
    const { log, page, button, total } = await follow('lost', 'view=requests');
    const alert = page.getByRole('alert');
    await button('Live').waitFor();
    rmSync(log);
    await button('Incomplete').waitFor();
    expect(await alert.textContent()).toMatch(/lost\.log: .*Still watching for it/);
    appendFileSync(log, numbered(20, 25));
    await total().toBe('25');
    await button('Live').waitFor();
    expect(await alert.count()).toBe(0);
    appendFileSync(log, 'this is no request\n');
    await alert.getByText('Left out: 1 line that could not be read').waitFor();
    await button('Dismiss').click();
    await alert.waitFor({ state: 'detached' });
    await button('Incomplete').waitFor();
  });

  test('a pipe that rejects lines or has ended is not live', async () => {
    const server = await serve(space, ['--from', '-']);
    server.child.stdin.write(numbered(0, 20));
    onTestFinished(() => server.stop());
    const { page, button } = await open(`${server.url}&view=requests`);
    await button('Live').waitFor();
    server.child.stdin.write('this is no request\n');
    await page.getByText('Left out: 1 line').waitFor();
    server.child.stdin.end();
    await page.getByText('The input has ended').waitFor();
    await button('Incomplete').waitFor();
  });

  test('an open story and the verdict keep up, and a lost server is told over the drawers', async () => {
    const { log, server, page } = await follow('story', 'view=triage&story=192.0.2.1');
    const story = page.getByRole('dialog', { name: '192.0.2.1' });
    await story.getByText('20, of which 0 suspicious').waitFor();
    await page.getByText('no attack was found').waitFor();
    appendFileSync(log, logLine({ client: '93.184.216.34', target: '/.env', bytes: 412, time: T0 + 20_000 }));
    appendFileSync(log, logLine({ target: '/later', method: 'POST', time: T0 + 21_000 }));
    await story.getByText('POST /later').click();
    await page.getByRole('dialog', { name: 'Request' }).getByText('Fields').waitFor();
    await page.locator('.incident').waitFor();
    expect(await page.locator('.verdict').textContent()).toContain('1 incident');
    await server.stop();
    const alert = page.getByRole('alert');
    expect(await alert.textContent()).toContain('The server is gone.');
    // Playwright refuses to point at an element that another covers.
    await alert.hover();
  });

  test('on a phone, a line that arrives moves nothing', async () => {
    const phone = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };
    const { log, page, button, soon, total } = await follow(
      'phone',
      'view=triage&live=false&status=2xx,404&method=GET',
      phone,
    );
    const places = () =>
      page.locator('main, .card, .answer').evaluateAll((all) => all.map((each) => each.getBoundingClientRect().top));
    await page.getByText('No findings among').waitFor();
    await soon(() => page.locator('.verdict').textContent()).toContain('no attack');
    const before = await places();
    appendFileSync(log, numbered(20, 21));
    await button('New data: refresh').waitFor();
    expect(await places()).toEqual(before);
    await button('New data: refresh').tap();
    await button('New requests: refresh').waitFor();
    expect(await places()).toEqual(before);

    await page.getByRole('link', { name: 'Overview' }).tap();
    await button('Paused').tap();
    await total().toBe('21');
    await soon(() => page.locator('[aria-busy=true]').count()).toBe(0);
    const live = await places();
    appendFileSync(log, numbered(21, 22));
    await total().toBe('22');
    expect(await places()).toEqual(live);
  });
});
