// Measures how long a click in the explorer takes to refresh the whole screen. Run it on a quiet machine, after a build:
//   node test/bench/explorer.js [REQUESTS | DATABASE]...     By default 1000000 and 10000000.
// It asks what each view asks, six at a time as a browser does. CPU time is that of the server and its processes.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PANEL_GROUPS, PANELS } from '../../dist/reports/page/panel-plans.js';
import { CLI } from '../support/workspace.js';
import { CUSTOM_FORMAT } from './generate.js';
import { generateVisits } from './visits.js';

const RUNS = Number(process.env.RUNS ?? 5);
const CONNECTIONS = 6;

function panel(id) {
  const { dimension, filters, columns, sort, external } = PANELS[id];
  const query = new URLSearchParams({ dimension, ...filters, sort, limit: 8, ...(external && { external }) });
  for (const name of columns) query.append('measure', name);
  return `top?${query}`;
}

const HEADLINE = ['totals?', 'measures?measure=server_error_rate&measure=p50&measure=p95', 'suspicious?'];
const TIMELINE = 'timeline?by=status-class&bars=200';
const OVERVIEW = [...HEADLINE, TIMELINE, ...PANEL_GROUPS.overview.map(panel)];
const AUDIENCE = [
  'audience?',
  'timeline?measure=people&measure=visits&measure=pageviews&bars=125',
  ...[...PANEL_GROUPS.people, ...PANEL_GROUPS.others].filter((id) => id !== 'visit-countries').map(panel),
  'history?',
];
const listing = (order) => [...HEADLINE, TIMELINE, `requests?${order}&limit=200`];
/** These may arrive later. */
const SLOW = /^history|p95/;

const CLICKS = [
  ['no filter', OVERVIEW, ''],
  ['a status', OVERVIEW, 'where=status=404'],
  ['not a status', OVERVIEW, 'not-where=status=404'],
  ['a route', OVERVIEW, 'where=route=ROUTE'],
  ['a client', OVERVIEW, 'where=client=CLIENT'],
  ['a day', OVERVIEW, 'since=2026-01-10&until=2026-01-11'],
  ['a search', OVERVIEW, 'q=WORD'],
  ['the audience', AUDIENCE, ''],
  ['the audience of a page', AUDIENCE, 'where=path=PAGE'],
  ['the audience of a source', AUDIENCE, 'where=source=SOURCE'],
  ['the audience of a day', AUDIENCE, 'since=2026-01-10&until=2026-01-11'],
  ['the requests', listing('reverse=true'), ''],
  ['the slowest', listing('sort=duration'), ''],
];

const WORDS = ['garden', 'winter', 'coffee', 'travel', 'camera', 'recipe', 'summer'];

/** In milliseconds, from Linux's count of clock ticks. */
function cpuTime(pid) {
  try {
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
    const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11);
    return children.reduce((total, child) => total + cpuTime(child), (Number(user) + Number(system)) * 10);
  } catch {
    return Number.NaN;
  }
}

const median = (values) => Math.round(values.toSorted((a, b) => a - b)[values.length >> 1]);

async function measure(db) {
  const server = spawn(process.execPath, [CLI, 'serve', '--db', db, '--listen', '127.0.0.1:0'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  try {
    const url = new URL(String((await once(server.stdout, 'data'))[0]));
    const ask = async (question) => {
      const response = await fetch(`${url.origin}/api/${question}&${url.searchParams}`);
      if (!response.ok) throw new Error(`${question}: ${await response.text()}`);
      return response.json();
    };
    const refresh = async (questions, filter) => {
      // Long enough for the server to let go of the last click's snapshot.
      await sleep(250);
      const [waiting, arrivals, start, cpu] = [[...questions], [], performance.now(), cpuTime(server.pid)];
      const connection = async () => {
        while (waiting.length > 0) {
          const question = waiting.shift();
          await ask(`${question}&${filter}`);
          arrivals.push({ isSlow: SLOW.test(question), ms: performance.now() - start });
        }
      };
      await Promise.all(Array.from({ length: CONNECTIONS }, connection));
      return {
        first: arrivals[0].ms,
        quick: arrivals.findLast(({ isSlow }) => !isSlow).ms,
        all: arrivals.at(-1).ms,
        cpu: cpuTime(server.pid) - cpu,
      };
    };
    const [clients, routes] = [(await ask('top?dimension=client')).rows, (await ask('top?dimension=route')).rows];
    const [paths, sources] = [
      (await ask('top?dimension=path&pageviews=true')).rows,
      (await ask('top?dimension=source')).rows,
    ];
    // The server remembers which values passed a filter, so each run clicks on another.
    const inRun = (filter, i) =>
      filter
        .replace('CLIENT', encodeURIComponent(clients[i % clients.length].client))
        .replace('ROUTE', encodeURIComponent(routes[i % routes.length].route))
        .replace('PAGE', encodeURIComponent(paths[i % paths.length]?.path))
        .replace('SOURCE', encodeURIComponent(sources[i % sources.length]?.source))
        .replace('WORD', WORDS[i % WORDS.length]);
    console.log(`\n${(await ask('totals?')).totals.requests} requests; medians of ${RUNS} runs, in ms`);
    await refresh([...OVERVIEW, ...AUDIENCE], '');
    const rows = {};
    for (const [name, questions, filter] of CLICKS) {
      const runs = [];
      for (let i = 0; i < RUNS; i++) runs.push(await refresh(questions, inRun(filter, i)));
      const of = (key) => median(runs.map((run) => run[key]));
      rows[name] = {
        'first panel': of('first'),
        'quick panels': of('quick'),
        'whole screen': of('all'),
        CPU: of('cpu'),
      };
    }
    console.table(rows);
  } finally {
    server.kill();
    await once(server, 'exit');
  }
}

for (const subject of process.argv.length > 2 ? process.argv.slice(2) : ['1000000', '10000000']) {
  const scratch = mkdtempSync(join(tmpdir(), 'logsieve-bench-'));
  try {
    const [log, db] = [join(scratch, 'access.log'), /^\d+$/.test(subject) ? join(scratch, 'bench.db') : subject];
    if (db !== subject) {
      generateVisits(log, Number(subject));
      execFileSync(process.execPath, [CLI, 'import', log, '--db', db, '--log-format', CUSTOM_FORMAT, '--quiet']);
      rmSync(log);
    }
    await measure(db);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
