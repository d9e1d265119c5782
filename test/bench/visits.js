import { appendFileSync, writeFileSync } from 'node:fs';
import { START, seededRandom } from './generate.js';

const HOST = 'www.example.com';
const ASSETS = ['/site.css', '/site.js', '/text.woff2', '/logo.png'];
const WORDS = 'garden winter coffee travel camera recipe summer'.split(' ');
const SYSTEMS = [
  'Windows NT 10.0; Win64; x64',
  'Macintosh; Intel Mac OS X 10_15_7',
  'X11; Linux x86_64',
  'Linux; Android 14',
];
const SOURCES = [
  '-',
  '-',
  'https://www.google.com/',
  'https://www.google.com/',
  'https://duckduckgo.com/',
  'https://t.co/a',
];
const DAYS = 30;

/**
 * Writes about `lines` requests in `CUSTOM_FORMAT`, from a site whose people can be counted. Browsers read one to four of
 * 50,000 pages and load their assets, from 200,000 addresses. A fifth of the requests are a crawler's.
 */
export function generateVisits(file, lines) {
  const random = seededRandom(1);
  const tailed = (count) => Math.floor(count * random() ** 4);
  const somePage = (n = tailed(50_000)) => `/articles/${WORDS[n % WORDS.length]}/about-${n}`;
  writeFileSync(file, '');
  let [text, written] = ['', 0];
  const add = (client, agent, target, referer, status = 200) => {
    const time = new Date(START + (written++ / lines) * DAYS * 86_400_000).toISOString().slice(0, 19);
    const [bytes, seconds] = [Math.floor(200 + 90_000 * random() ** 3), (random() ** 4).toFixed(3)];
    text += `${client} ${HOST} [${time}+00:00] "GET ${target} HTTP/1.1" ${status} ${bytes} "${referer}" "${agent}" rt=${seconds}\n`;
  };
  while (written < lines) {
    const n = Math.floor(random() * 200_000);
    const client = `10.${n >> 16}.${(n >> 8) & 255}.${n & 255}`;
    const agent = `Mozilla/5.0 (${SYSTEMS[n % 4]}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/${130 + (n % 9)}.0.${n % 301}.0 Safari/537.36`;
    let referer = random() < 0.2 ? `https://blog-${tailed(2000)}.example.org/` : SOURCES[n % SOURCES.length];
    for (let read = 0, pages = 1 + tailed(4); read < pages; read++) {
      const page = somePage();
      add(client, agent, page, referer);
      referer = `https://${HOST}${page}`;
      for (const asset of [...(read === 0 ? ASSETS : []), `${page}.jpg`]) add(client, agent, asset, referer);
    }
    const crawler = `Mozilla/5.0 (compatible; Example${n % 40}Bot/1.0)`;
    for (const status of [200, n % 5 === 0 ? 404 : 200]) add(`2001:db8::${n % 40}`, crawler, somePage(), '-', status);
    if (text.length > 1e6 || written >= lines) {
      appendFileSync(file, text);
      text = '';
    }
  }
}
