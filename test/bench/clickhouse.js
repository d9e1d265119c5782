import { startServers } from '../engines/clickhouse/servers.js';
import { Workspace } from '../support/workspace.js';
import { generateLog } from './generate.js';

// node test/bench/clickhouse.js [LINES]: the figures that docs/scaling.md sizes a deployment from.
const lines = Number(process.argv[2] ?? 100_000);
const space = new Workspace();
const [clickHouse] = (await startServers(space)).servers;

function seconds(...args) {
  const started = performance.now();
  space.ok(args);
  return (performance.now() - started) / 1000;
}

try {
  const server = ['--clickhouse', clickHouse.url];
  generateLog(space.path('a.log'), { lines });
  space.ok(['import', 'a.log']);
  console.log(`push: ${Math.round(lines / seconds('push', ...server))} requests a second`);
  await clickHouse.ask('OPTIMIZE TABLE logsieve.request_rows FINAL');
  const bytes = await clickHouse.ask(
    "SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND database = 'logsieve'",
  );
  console.log(`on disk: ${Math.round(bytes / lines)} bytes a request`);
  const started = performance.now();
  await clickHouse.ask(
    'SELECT path, count(), sum(bytes) FROM logsieve.request_rows FINAL WHERE deleted = 0 GROUP BY path ORDER BY count() DESC LIMIT 20',
  );
  console.log(`top paths: ${Math.round(lines / ((performance.now() - started) / 1000))} rows a second`);
  console.log(`Parquet export: ${Math.round(lines / seconds('export', '--output', 'a.parquet'))} requests a second`);
} finally {
  await clickHouse.stop();
  space.remove();
}
