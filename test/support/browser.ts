import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { findProgram } from './find-program.js';

/** Starts Chromium for a suite. The function that it gives opens a URL, and records errors and loads from elsewhere. */
export function sharedBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath: findProgram('chromium'),
      args: ['--disable-background-networking', '--disable-component-update'],
    });
  });
  afterAll(() => browser?.close());

  return async function open(url, options = {}) {
    const page = await browser.newPage({ viewport: { width: 1300, height: 900 }, ...options });
    const problems = [];
    page.setDefaultTimeout(60_000);
    page
      .on('console', (message) => problems.push(message.text()))
      .on('pageerror', (error) => problems.push(error.message));
    page.on(
      'request',
      (sent) =>
        new URL(sent.url()).origin === new URL(url).origin ||
        sent.url().startsWith('data:') ||
        problems.push(sent.url()),
    );
    onTestFinished(() => page.close());
    await page.goto(url);
    const card = (name) => page.getByRole('region', { name, exact: true });
    const button = (name, within = page) => within.getByRole('button', { name, exact: typeof name === 'string' });
    const soon = (read) => expect.poll(read, { timeout: 60_000 });
    return {
      page,
      problems,
      card,
      button,
      soon,
      total: () => soon(() => page.locator('.figure.requests b').textContent()),
      values: (name) => card(name).locator('tbody th').allTextContents(),
      chips: () => page.locator('.chip').allTextContents(),
    };
  };
}
