import { createRequire } from 'node:module';
import type Bowser from 'bowser';
import type * as Isbot from 'isbot';

/** The libraries are loaded by the first report that needs them. */
const require = createRequire(import.meta.url);

/** Longer agents are padding or an attack, and the libraries' patterns are not made for them. */
export const LONGEST_AGENT = 512;

/** Tools that add their name to a browser's agent, where isbot misses it or the name is hard to pick out. */
const DISGUISED = /\b(?:Nikto|OpenVAS|Nessus|Acunetix|GTmetrix|Chrome-Lighthouse|Google Web Preview|Google favicon)\b/i;

function isBot(agent: string): boolean {
  const { isbot }: typeof Isbot = require('isbot');
  const text = agent.slice(0, LONGEST_AGENT);
  return isbot(text) || DISGUISED.test(text);
}

/** Product names in the agents of browsers. Bots copy them, so they never count as a bot's name. */
const BROWSER_PRODUCT =
  /^(?:Mozilla|AppleWebKit|KHTML|Gecko|Chrome|Chromium|CriOS|Safari|Firefox|Version|Mobile|Build|Edge?|EdgA|OPR|Opera|Presto|Trident|Ubuntu|MSIE|Windows|Linux)$/i;

/** Patterns that find a bot's name in its agent, the most reliable first. */
const NAME_PLACES: readonly RegExp[] = [
  DISGUISED,
  /[\w.-]{0,40}(?:bot|crawler|spider|slurp|headless)[\w-]{0,40}/gi,
  // A bare "spider" is no name, but it is one together with the words before it: Sogou web spider.
  /(?:\b[a-z\d][\w.-]{0,40} ){1,4}(?:bot|robot|(?:web-?)?crawler|spider)\b/gi,
  /(?<=compatible; ?)(?!MSIE)[a-z][\w .!-]{1,40}?(?=[/;)])/gi,
  /^(?!Mozilla\/)[a-z][\w.-]{0,40}(?: [a-z]{2,20}){0,3}/gi,
  /(?<![\w.-])[a-z][\w.-]{1,40}(?=\/v?\d)/gi,
];

function isName(words: string): boolean {
  return (
    !/^(?:bots?|robots?|(?:web-?)?crawler|spider|headless)$/i.test(words) && !BROWSER_PRODUCT.test(words.split(' ')[0])
  );
}

/** The crawler's or tool's own name, as it spells it, or undefined for a browser. */
export function botOf(agent: string): string | undefined {
  if (!isBot(agent)) return undefined;
  const words = agent.slice(0, LONGEST_AGENT).replace(/\+?https?:\/\/[^\s;)]*|\S*@\S*/g, '');
  for (const place of NAME_PLACES) {
    const name = words.match(place)?.find(isName);
    if (name) return name;
  }
  return 'unnamed';
}

function parserFor(agent: string): Bowser.Parser.Parser | undefined {
  const bowser: typeof Bowser = require('bowser');
  return agent === '' || isBot(agent) ? undefined : bowser.getParser(agent.slice(0, LONGEST_AGENT), true);
}

export function browserOf(agent: string): string | undefined {
  const name = parserFor(agent)?.getBrowserName();
  // Nearly every agent starts with this word, so it names no browser.
  return name && name !== 'Mozilla' ? name : undefined;
}

export function systemOf(agent: string): string | undefined {
  return parserFor(agent)?.getOSName() || undefined;
}
