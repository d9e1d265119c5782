import { logLine, numbered, T0 } from './logs.js';

export const INTRUDERS = ['93.184.216.34', '93.184.217.35'];
export const SCANNERS = ['45.33.1.1', '45.33.2.2', '45.33.3.3'];
/** One of Cloudflare's addresses. Two clients come through it, which only their agents tell apart. */
const EDGE = '104.16.0.1';

const at = (minutes) => T0 + minutes * 60_000;
const injection = (client, agent, page, i, status) =>
  logLine({ client, agent, status, target: `${page}?q=<script>alert(${i})</script>`, bytes: 5000, time: at(20 + i) });

/** The targets that got an unusual answer through the CDN, from the agent `Injector/1`. */
export const UNUSUAL = [0, 1, 2, 3].map((i) => `/search?q=<script>alert(${i})</script>`);

/** A leak that two addresses took, a scan from three, and two clients of one CDN whose payloads were answered. */
export const ATTACKED_LOG = [
  numbered(0, 60),
  ...INTRUDERS.map((client, i) => logLine({ client, target: '/.env', bytes: 412, time: at(2 + i) })),
  logLine({ client: INTRUDERS[1], method: 'POST', target: '/settings', bytes: 77, time: at(5) }),
  ...SCANNERS.flatMap((client) =>
    ['/.git/config', '/.aws/credentials', '/.ssh/id_rsa'].map((target) =>
      logLine({ client, target, status: 404, agent: 'Scanner/2', time: at(10) }),
    ),
  ),
  ...[200, 200, 200, 200, 403, 403].map((status, i) => injection(EDGE, 'Injector/1', '/search', i, status)),
  logLine({ client: EDGE, agent: 'Other/1', target: '/view?file=../../etc/passwd', bytes: 900, time: at(200) }),
].join('');
