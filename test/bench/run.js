import { closeSync, copyFileSync, fsyncSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { CLI, ROOT, Workspace } from '../support/workspace.js';
import { CUSTOM_FORMAT, generateLog, START } from './generate.js';
import { agree, busyThreads, measure, ratio, timed } from './measure.js';
import { peersIn } from './peers.js';

// npm run bench -- [--lines 1000000] [--runs 3] [--large | --part small|imports|api|threads|large|distinct]
// The first four parts run by default. --large adds the other two, which have ten times the lines.
const { values } = parseArgs({
  options: {
    lines: { type: 'string', default: '1000000' },
    runs: { type: 'string', default: '3' },
    large: { type: 'boolean' },
    part: { type: 'string', multiple: true, default: ['small', 'imports', 'api', 'threads'] },
  },
});
const [LINES, RUNS] = [Number(values.lines), Number(values.runs)];
const space = new Workspace();
const { duckImport, duckQuery, goaccessImport } = peersIn(space);
const generated = new Set();

/** The name of a log, which is written when it is first wanted. */
function log(file, options) {
  if (!generated.has(file)) generateLog(space.path(file), { lines: LINES, ...options });
  generated.add(file);
  return file;
}

const logsieve = (...args) =>
  timed(space, process.execPath, ['--require', `${ROOT}/test/bench/peak-memory.cjs`, CLI, ...args]);
const ask = (line, db) => () => logsieve(...line.split(' '), '--db', db);
const sizeOf = (file) => statSync(space.path(file)).size;

function importInto(db, file, expected, { fresh = true, args = [] } = {}) {
  if (fresh) rmSync(space.path(db), { force: true });
  const result = logsieve('import', file, '--db', db, '--format', 'json', ...args);
  agree(`The import of ${file}`, JSON.parse(result.stdout).new, expected);
  return result;
}

const usualImport = () => importInto('base.db', log('base.log'), LINES);

/** A day of a small site. Starting takes most of the time, so each case is compared with Node's own start. */
function benchSmall() {
  const lines = 5000;
  const small = log('small.log', { lines, days: 1 });
  importInto('small.db', small, lines);
  const node =
    (...args) =>
    () =>
      timed(space, process.execPath, args);
  const ours = {
    '--version': node(CLI, '--version'),
    'top path': node(CLI, 'top', 'path', '--db', 'small.db'),
    report: node(CLI, 'report', '--db', 'small.db'),
    'top path --from': node(CLI, 'top', 'path', '--from', small),
    'report --from': node(CLI, 'report', '--from', small),
  };
  const t = measure({ 'node -e 0': node('-e', '0'), ...ours, GoAccess: goaccessImport(small, lines) }, 3 * RUNS);
  for (const name of Object.keys(ours)) ratio(`${name} / node -e 0`, t[name] / t['node -e 0']);
  ratio('report --from / GoAccess', t['report --from'] / t.GoAccess);
}

function benchImports() {
  const [base, json, custom, proxied] = [
    log('base.log'),
    ...['json', 'custom', 'proxied'].map((layout) => log(`${layout}.log`, { layout })),
  ];
  writeFileSync(space.path('base.gz'), gzipSync(readFileSync(space.path(base))));
  const lines = readFileSync(space.path(base), 'latin1').split(/(?<=\n)/);
  space.write('joined.log', [...lines.slice(LINES / 2), ...lines.slice(0, LINES / 2)].join(''));
  space.write('sorted.log', lines.sort().join(''));
  const known = (file) => () => {
    copyFileSync(space.path('base.db'), space.path('other.db'));
    return importInto('other.db', file, 0, { fresh: false });
  };
  const t = measure(
    {
      import: usualImport,
      DuckDB: duckImport('combined', base, LINES),
      're-import': () => importInto('base.db', base, 0, { fresh: false }),
      'known halves, swapped': known('joined.log'),
      'known lines, sorted': known('sorted.log'),
      gzip: () => importInto('other.db', 'base.gz', LINES),
      'JSON lines': () => importInto('other.db', json, LINES),
      'custom format': () => importInto('other.db', custom, LINES, { args: ['--log-format', CUSTOM_FORMAT] }),
      'behind a proxy': () => importInto('other.db', proxied, LINES),
      GoAccess: goaccessImport(base, LINES),
      status: ask('status', 'base.db'),
    },
    RUNS,
  );
  ratio('GoAccess / import', t.GoAccess / t.import);
  ratio('DuckDB / import', t.DuckDB / t.import);
  for (const name of ['gzip', 'JSON lines', 'custom format', 'behind a proxy', 're-import'])
    ratio(`${name} / import`, t[name] / t.import);
  ratio('database / log', sizeOf('base.db') / sizeOf(base));
}

function benchApi() {
  const api = log('api.log', { layout: 'api' });
  const t = measure(
    {
      'import of the API log': () => importInto('api.db', api, LINES),
      'DuckDB read_json': duckImport('json', api, LINES),
      'top path --sort p95': ask('top path --sort p95', 'api.db'),
      'DuckDB p95': duckQuery(`SELECT split_part(split_part(request, ' ', 2), '?', 1), count(*), sum(body_bytes_sent),
        quantile_disc(request_time, 0.95) AS p95 FROM requests GROUP BY 1 ORDER BY p95 DESC LIMIT 20`),
      'top route --sort p95': ask('top route --sort p95', 'api.db'),
      report: ask('report', 'api.db'),
    },
    RUNS,
  );
  ratio('import / DuckDB', t['import of the API log'] / t['DuckDB read_json']);
  ratio('database / log', sizeOf('api.db') / sizeOf(api));
  ratio('p95 / DuckDB', t['top path --sort p95'] / t['DuckDB p95']);
}

/** With a core for each thread, a command would take little longer than its busiest. */
async function benchThreads() {
  const options = { cwd: space.dir, env: space.env };
  for (const file of [log('base.log'), log('api.log', { layout: 'api' })]) {
    rmSync(space.path('other.db'), { force: true });
    const [main, ...others] = await busyThreads(process.execPath, [CLI, 'import', file, '--db', 'other.db'], options);
    const [parsing, ...rest] = [...others.splice(-1), ...others].map((seconds) => seconds.toFixed(2));
    console.log(`${file}: storing and judging ${main.toFixed(2)} s, parsing ${parsing}`);
    console.log(`  Node's own threads: ${rest.join(' ')}`);
  }
}

function appendToCopy(file, added) {
  copyFileSync(space.path('large.db'), space.path('copy.db'));
  const copy = openSync(space.path('copy.db'), 'r+');
  fsyncSync(copy);
  closeSync(copy);
  return importInto('copy.db', file, added, { fresh: false });
}

const top = (key, where = 'true') =>
  `SELECT ${key}, count(*), sum(bytes) FROM requests WHERE ${where} GROUP BY 1 ORDER BY 2 DESC LIMIT 40`;
const parameter = (name) => `regexp_extract(target, '[?&]${name}=([^&]*)', 1)`;

/** Our questions, each with DuckDB's. */
const QUESTIONS = {
  'top path': top("split_part(target, '?', 1)"),
  'top client': top('client'),
  timeline: top('epoch(time)::BIGINT // 86400'),
  'top target': top('target'),
  'top client --search abc': top('client', "target ILIKE '%abc%'"),
  'top param:q': top(parameter('q')),
  'top param:id': top(parameter('id')),
};

function benchLarge() {
  const [lines, added] = [10 * LINES, LINES / 10];
  const large = log('large.log', { lines });
  const next = log('next.log', { lines: added, seed: 2, start: START + 30 * 86_400_000, days: 0.3 });
  const once = measure(
    { 'import 10x': () => importInto('large.db', large, lines), 'DuckDB 10x': duckImport('combined', large, lines) },
    1,
  );
  ratio('database / log', sizeOf('large.db') / sizeOf(large));
  const asked = Object.entries(QUESTIONS).flatMap(([line, sql]) => [
    [line, ask(line, 'large.db')],
    [`DuckDB ${line}`, duckQuery(sql)],
  ]);
  const t = measure(
    {
      import: usualImport,
      ...Object.fromEntries([
        ...asked,
        ...['report', 'top route', 'triage'].map((line) => [line, ask(line, 'large.db')]),
      ]),
      page: ask('report --format html --output page.html', 'large.db'),
      'append to empty': () => importInto('other.db', next, added),
      'append to 10x': () => appendToCopy(next, added),
    },
    RUNS,
  );
  ratio('import 10x / import', once['import 10x'] / t.import);
  for (const line of Object.keys(QUESTIONS)) ratio(`${line} / DuckDB`, t[line] / t[`DuckDB ${line}`]);
  for (const name of ['report', 'triage', 'page']) ratio(`${name} on 10x / import`, t[name] / t.import);
  ratio('page / DuckDB top path', t.page / t['DuckDB top path']);
  ratio('append to 10x / to empty', t['append to 10x'] / t['append to empty']);
  for (const file of [large, 'large.db', 'copy.db']) rmSync(space.path(file));
}

function benchDistinct() {
  const lines = 10 * LINES;
  const distinct = log('distinct.log', { lines, distinct: true });
  const { usual } = measure({ usual: usualImport }, RUNS);
  const t = measure(
    {
      'import 10x, all distinct': () => importInto('large.db', distinct, lines),
      'top path': ask('top path', 'large.db'),
      report: ask('report', 'large.db'),
      page: ask('report --format html --output page.html', 'large.db'),
    },
    1,
  );
  ratio('all distinct / import', t['import 10x, all distinct'] / usual);
}

const PARTS = {
  small: benchSmall,
  imports: benchImports,
  api: benchApi,
  threads: benchThreads,
  large: benchLarge,
  distinct: benchDistinct,
};

try {
  if (!values.part.every((name) => Object.hasOwn(PARTS, name)))
    throw new Error(`--part takes one of ${Object.keys(PARTS).join(', ')}`);
  console.log(`${LINES} lines, median of ${RUNS}; ${cpus().length} x ${cpus()[0].model}; Node ${process.version}`);
  for (const name of values.large ? Object.keys(PARTS) : values.part) await PARTS[name]();
} finally {
  space.remove();
}
