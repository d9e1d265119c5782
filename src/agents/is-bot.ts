import { createRequire } from 'node:module';
import type * as Isbot from 'isbot';
import { memoize } from '../text/memoize.js';

/*
 * isbot calls an agent a bot if it has a word such as "tools" or "news" anywhere. People's phones and apps add such
 * words too, so those parts are cut out before it is asked. The rest of the agent still counts: a crawler that poses as
 * an app, and adds its own name, stays a bot.
 */

const require = createRequire(import.meta.url);

/** Longer agents are padding or an attack, and the libraries' patterns are not made for them. */
export const LONGEST_AGENT = 512;

/** Tools that add their name to a browser's agent, where isbot misses it or the name is hard to pick out. */
export const DISGUISED =
  /\b(?:Nikto|OpenVAS|Nessus|Acunetix|GTmetrix|Chrome-Lighthouse|Google Web Preview|Google favicon|Siege|Miniature\.io|TSM-turingos|YLT|HtmlUnit|jsdom|HappyDOM|wkhtmlto\w+|SlimerJS|Mozlila)\b/i;

/** What a person's device, browser or app adds to an agent. Each has an example that isbot alone takes for a bot's. */
export const PERSONAL_PARTS: readonly { readonly part: RegExp; readonly example: string }[] = [
  {
    // Meta's apps, which name the phone and its carrier.
    part: /\[FB[A-Z_]+\/[^\]]*\]?/g,
    example: '[FBAN/FB4A;FBAV/441.0.0.23.105;FBPN/com.facebook.katana;FBDV/SM-A546B;FBSV/14;FBCA/arm64-v8a:;]',
  },
  {
    // The model of an Android device.
    part: /(?<=\bAndroid [\d.]+; (?:[a-z]{2}[-_][a-z]{2}; )?)[^;()]{1,60}(?= Build\/|(?:; wv)?\) AppleWebKit)/gi,
    example:
      'Mozilla/5.0 (Linux; Android 9; S60 Discovery) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Mobile Safari/537.36',
  },
  {
    // Sogou's browsers and its app. Its crawlers have a space after the name.
    part: /\bSogou(?:MSE|MobileBrowser|Search)\b/gi,
    example:
      'Mozilla/5.0 (Linux; Android 10; V1916A; wv) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/78.0.3904.96 Mobile Safari/537.36 SogouMSE,SogouMobileBrowser/5.28.12',
  },
  {
    // The process in which WeChat shows a page.
    part: /\bProcess\/tools\w*/g,
    example:
      'Mozilla/5.0 (Linux; Android 12; PGJM10; wv) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/107.0.5304.141 Mobile Safari/537.36 MicroMessenger/8.0.40 Process/tools NetType/4G',
  },
  {
    // News apps, whose name follows a phone's browser.
    part: /(?<=\bMobile\b.*) \w*News(?:Article|App|Break|Lite)?\/[\d.]+/gi,
    example:
      'Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148 NewsArticle/9.8.1',
  },
  {
    // An app's package name, which follows a phone's browser.
    part: /(?<=\bMobile\b.*[ (;])(?:com|jp\.co)(?:\.\w+){2,}/g,
    example:
      'Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148 com.google.GoogleMobile/320.0',
  },
  {
    // A plug-in of Internet Explorer.
    part: /\bchromeframe\b/g,
    example: 'Mozilla/5.0 (compatible; MSIE 9.0; Windows NT 6.1; Trident/5.0; chromeframe/19.0.1084.52)',
  },
  {
    // Small browsers, whose short agents look like a script's.
    part: /^(?:w3m|Dillo|NetSurf|ELinks|Lynx)\/\S*/g,
    example: 'w3m/0.5.3',
  },
];

/** A part with one of these words is never cut out. `Cubot` makes phones. */
const SAYS_SO = /(?<!cu|\s)bot\b|crawl|spider|http/i;

/** After "Mozilla" and its platform, every browser names its engine. Many tools put their own name there instead. */
const NO_ENGINE =
  /^Mozilla\/(?!.*(?:Gecko|WebKit|KHTML|MSIE|Trident|Presto|Opera|Firefox|Safari|Chrome|Dillo|PlayStation|Nintendo))[^)]*\) *[a-z]/i;

/** Stands in for what is cut out, so that the rest does not look like the short agent of a script. */
const NEUTRAL = '+ +';

/** A report asks about each agent four times: for its bot, the kind of that, its browser and its system. */
const CACHED_AGENTS = 10_000;

const saysBot = memoize(CACHED_AGENTS, (text: string): boolean => {
  // The library is loaded by the first report that needs it.
  const { isbot }: typeof Isbot = require('isbot');
  if (DISGUISED.test(text) || NO_ENGINE.test(text)) return true;
  const withoutPart = (rest: string, { part }: { part: RegExp }): string =>
    rest.replace(part, (found) => (SAYS_SO.test(found) ? found : NEUTRAL));
  return isbot(text) && isbot(PERSONAL_PARTS.reduce(withoutPart, text));
});

/** Whether an agent says that it is a crawler or a tool. Anybody can send any agent. */
export function isBot(agent: string): boolean {
  return saysBot(agent.slice(0, LONGEST_AGENT));
}
