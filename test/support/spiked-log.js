import { logLine, traffic } from './logs.js';

const ATTACK = "</script><img/src=x/onerror=window.pwned=1><a/href='x'>$(id)";
export const HOSTILE = '93.184.216.34';
export const SPIKE = Date.UTC(2026, 9, 25, 14, 5);

const tail = ' www.example.com 0.010 - "text/html"';
const scraper = Array.from({ length: 400 }, (_, i) => ({
  client: '198.51.100.9',
  time: SPIKE + i * 1000,
  status: 200,
  target: `/item/${i}`,
}));
const odd = [
  {
    client: HOSTILE,
    target: `/.env?${ATTACK}`,
    referer: `javascript:${ATTACK}`,
    agent: `bot \\xE2\\x80\\xAE${ATTACK}`,
    status: 404,
  },
  { client: HOSTILE, target: `/${ATTACK}`, referer: 'https://other.example/', status: 404 },
  { target: '/rare/video.iso', bytes: 9e14, status: 200 },
].map((record) => ({ ...record, time: SPIKE }));

/** Six days of traffic in `TRAFFIC_FORMAT`, with a scraper's spike and some hostile text. */
export const records = [
  ...traffic({ count: 1500 }),
  ...[...scraper, ...odd].map((record) => ({ ...record, line: logLine({ ...record, tail }) })),
];

export const count = (holds = () => true) => records.filter(holds).length.toLocaleString('en-US');
