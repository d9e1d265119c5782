import fc from 'fast-check';
import { expect, test } from 'vitest';
import { botKindOf } from '../../src/agents/bot-kinds.js';
import { botOf, browserOf, systemOf } from '../../src/agents/names.js';

const CHROME =
  'Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36';

test.each([
  [CHROME, 'Chrome', 'Windows'],
  [`${CHROME} Edg/126.0.0.0`, 'Microsoft Edge', 'Windows'],
  ['Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0', 'Firefox', 'Linux'],
])('%s is a browser', (agent, browser, system) => {
  expect([browserOf(agent), systemOf(agent), botOf(agent), botKindOf(agent)]).toEqual([
    browser,
    system,
    undefined,
    undefined,
  ]);
});

test.each([
  ['Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)', 'Googlebot', 'search-engine'],
  ['Sogou web spider/4.0', 'Sogou web spider', 'search-engine'],
  [`${CHROME} (Nikto/2.5.0)`, 'Nikto', 'scanner'],
  ['curl/8.5.0', 'curl', 'http-library'],
  ['kube-probe/1.30', 'kube-probe', 'monitor'],
  ['Mozilla/5.0 (compatible; ExampleUptimeBot/1.0; +https://example.com/crawler)', 'ExampleUptimeBot', 'monitor'],
  ['WordPress/6.5; https://example.com', 'WordPress', 'other'],
])('%s is a bot, and has no browser', (agent, name, kind) => {
  expect([botOf(agent), botKindOf(agent), browserOf(agent), systemOf(agent)]).toEqual([
    name,
    kind,
    undefined,
    undefined,
  ]);
});

test('no text is both a bot and a browser, and every bot has a kind', () => {
  const agents = fc
    .tuple(fc.constantFrom('', CHROME, 'bot/'), fc.string({ unit: 'binary' }))
    .map((parts) => parts.join(''));
  const property = fc.property(agents, (agent) => {
    const isBot = botOf(agent) !== undefined;
    expect([botKindOf(agent) !== undefined, isBot && browserOf(agent) !== undefined]).toEqual([isBot, false]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
