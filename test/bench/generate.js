import { closeSync, fsyncSync, openSync, writeSync } from 'node:fs';

/** A seeded generator (mulberry32), so that every run measures the same log. */
export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let t = Math.imul(state ^ (state >>> 15), 1 | state);
    t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
}

const WORDS =
  'garden tools winter recipe travel kitchen review guide summer coffee bicycle camera music paper light'.split(' ');
const FOREIGN = ['gr%C3%B6%C3%9Fe', 'caf%C3%A9', '%E6%9D%B1%E4%BA%AC', '%D0%BC%D0%B8%D1%80', 'm%C3%BCnchen', 'k%F6ln'];
const PROBES = [
  '/.env',
  '/.git/config',
  '/a/..%C0%AF..%C0%AFetc/passwd',
  '/item?id=1%27+OR+1=1--',
  '/?q=%3Cscript%3Ealert(1)%3C/script%3E',
];
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');
const STATUSES = [...Array(84).fill(200), ...Array(8).fill(304), 301, 302, 302, 404, 404, 404, 403, 500];
const DAY = 86_400_000;
export const START = Date.UTC(2026, 0, 1);

export const CUSTOM_FORMAT =
  '$remote_addr $host [$time_iso8601] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent" rt=$request_time';

const LAYOUTS = {
  combined: (r) => `${r.client} - - [${r.clf}] "${r.request}" ${r.status} ${r.bytes} "${r.referer}" "${r.agent}"`,
  custom: (r) =>
    `${r.client} www.example.com [${r.iso}] "${r.request}" ${r.status} ${r.bytes} "${r.referer}" "${r.agent}" rt=${r.seconds}`,
  json: (r) =>
    `{"time":"${r.iso}","remote_addr":"${r.client}","remote_user":"","request":"${r.request}","status":${r.status},` +
    `"body_bytes_sent":${r.bytes},"request_time":${r.seconds},"http_referer":"${r.referer}","http_user_agent":"${r.agent}"}`,
  proxied: (r) =>
    `${LAYOUTS.combined({ ...r, client: `192.168.0.${1 + (r.bytes % 2)}` })} "${r.client}" rt=${r.seconds} urt="${r.seconds}"`,
  api: (r) => `${LAYOUTS.json(r).slice(0, -1)},"request_id":"${r.id}","upstream_response_time":"${r.upstream}"}`,
};

const RESOURCES = ['orders', 'users', 'carts', 'invoices', 'products'];

/** What a modern service logs besides: a request id and an upstream time, and on half the lines an id in the path. */
function apiFields(random, seconds) {
  const hex = () =>
    Math.floor(random() * 2 ** 32)
      .toString(16)
      .padStart(8, '0');
  const id = () => hex() + hex() + hex() + hex();
  const fields = { id: id(), upstream: Math.max(0, seconds - Math.floor(random() * 3) / 1000).toFixed(3) };
  if (random() < 0.5) return fields;
  const key = random() < 0.5 ? Math.floor(random() * 1e9) : id().replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  return { ...fields, request: `GET /api/v2/${RESOURCES[Math.floor(random() * 5)]}/${key} HTTP/1.1` };
}

function pathOf(n) {
  const [a, b] = [WORDS[n % 15], WORDS[Math.floor(n / 15) % 15]];
  if (n % 33 === 7) return `/wiki/${FOREIGN[Math.floor(n / 33) % 6]}-${n}`;
  return n % 3 === 1 ? `/assets/${a}/${b}-${n}.${['png', 'css', 'js', 'jpg'][n % 4]}` : `/articles/${a}/${b}-${n}`;
}

/** Addresses are spread over the private 10/8, since the documentation ranges are too small. */
function clientOf(n) {
  const spread = Math.imul(n, 0x9e3779b1) & 0xffffff;
  if (n % 10 === 3) return `2001:db8:${(spread >> 12).toString(16)}::${((spread & 0xfff) + 1).toString(16)}`;
  return `10.${spread >> 16}.${(spread >> 8) & 255}.${spread & 255}`;
}

function agentOf(n) {
  const system = [
    'Windows NT 10.0; Win64; x64',
    'Macintosh; Intel Mac OS X 10_15_7',
    'X11; Linux x86_64',
    'Linux; Android 14',
  ][n % 4];
  if (n % 25 === 9) return `Mozilla/5.0 (compatible; ExampleBot/${n}; +https://bot.example.net/)`;
  return `Mozilla/5.0 (${system}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/${100 + (n % 40)}.0.${n}.0 Safari/537.36`;
}

/**
 * Writes `lines` requests over `days` days: 50,000 paths, 200,000 clients and 3,000 agents with long tails, a unique
 * query on 12% of lines, 3% non-ASCII and 0.2% probes. With `distinct`, every path and client differs.
 */
export function generateLog(
  file,
  { lines, layout = 'combined', seed = 1, start = START, days = 30, distinct = false },
) {
  const random = seededRandom(seed);
  const tailed = (count) => Math.floor(count * random() ** 4);
  const descriptor = openSync(file, 'w');
  let text = '';
  for (let i = 0; i < lines; i++) {
    const time = new Date(start + Math.floor((i / lines) * days * DAY)).toISOString();
    const client = distinct ? i : tailed(200_000);
    const query = random() < 0.12 ? `?id=${Math.floor(random() * 1e9)}&session=${seed}x${i.toString(36)}` : '';
    const target = random() < 0.002 ? PROBES[i % PROBES.length] : pathOf(distinct ? i : tailed(50_000)) + query;
    const from = random();
    const request = {
      client: clientOf(client),
      clf: `${time.slice(8, 10)}/${MONTHS[time.slice(5, 7) - 1]}/${time.slice(0, 4)}:${time.slice(11, 19)} +0000`,
      iso: `${time.slice(0, 19)}+00:00`,
      request: `${random() < 0.04 ? 'POST' : 'GET'} ${target} HTTP/1.1`,
      status: STATUSES[Math.floor(random() * 100)],
      bytes: Math.floor(200 + 90_000 * random() ** 3),
      seconds: (random() ** 4).toFixed(3),
      referer:
        from < 0.5
          ? '-'
          : from < 0.6
            ? 'https://search.example.org/'
            : `https://www.example.com${pathOf(tailed(5000))}`,
      agent: agentOf(client % 3000),
    };
    text += `${LAYOUTS[layout](layout === 'api' ? { ...request, ...apiFields(random, request.seconds) } : request)}\n`;
    if (text.length > 1e6 || i === lines - 1) {
      writeSync(descriptor, text);
      text = '';
    }
  }
  // Otherwise the first command measured would wait for this file to reach the disk.
  fsyncSync(descriptor);
  closeSync(descriptor);
}
