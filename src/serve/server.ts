import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server, STATUS_CODES } from 'node:http';
import type { AddressInfo } from 'node:net';
import { availableParallelism } from 'node:os';
import type { Duplex } from 'node:stream';
import { getRequestListener } from '@hono/node-server';
import { errorCode, errorMessage, LogsieveError } from '../errors.js';
import { type Address, DEFAULT_ADDRESS, reachableHost } from './address.js';
import { Parameters } from './api/parameters.js';
import type { Route } from './api/route.js';
import { ROUTES } from './api/routes.js';
import type { Source } from './api/source.js';
import { explorerApp } from './app.js';
import { SAFETY_HEADERS } from './guards.js';
import { type Job, QueryPool } from './query-pool.js';

export interface ServerOptions {
  /** By default this is the usual port on loopback, or any free port if that one is taken. */
  readonly address: Address | undefined;
  readonly publicUrl: URL | undefined;
  readonly timeoutMs: number;
  /** What keeps lines of the followed logs from being stored just now. */
  importProblems(): readonly string[];
}

export interface Explorer {
  readonly address: Address;
  /** The page's URL on this machine, without a query. */
  readonly url: string;
  readonly token: string;
  close(): void;
}

/** Enough for a filter on the longest URL that web servers accept, encoded once more. */
const MOST_HEAD_BYTES = 64 * 1024;
const SLOWEST_HEAD_MS = 10_000;
const MALFORMED = 'This is not a well-formed HTTP request.\n';

const BROKEN_REQUESTS: Readonly<Record<string, readonly [status: number, message: string]>> = {
  HPE_HEADER_OVERFLOW: [431, `The URL and headers may be up to ${MOST_HEAD_BYTES / 1024} KiB. Use fewer filters.\n`],
  ERR_HTTP_REQUEST_TIMEOUT: [408, 'The request took too long to arrive.\n'],
};

/** Answers data that Node cannot parse as a request. Node itself would send a status without a reason. */
function refuseBroken(error: Error, socket: Duplex): void {
  const [status, message] = BROKEN_REQUESTS[errorCode(error)] ?? [400, MALFORMED];
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Type: text/plain\r\n`;
  if (socket.writable) socket.end(`${head}Content-Length: ${message.length}\r\n\r\n${message}`);
  // Closing while the rest of the request still arrives would reset the connection, and lose the answer.
  setTimeout(() => socket.destroy(), 1000).unref();
}

const LISTEN_PROBLEMS: Readonly<Record<string, string>> = {
  EADDRINUSE: 'the port is taken. Choose another, or 0 for any',
  EACCES: 'permission denied. Choose a port above 1023',
  EADDRNOTAVAIL: 'this machine has no such address',
};

async function listen(server: Server, given: Address | undefined): Promise<Address> {
  const { host, port } = given ?? DEFAULT_ADDRESS;
  try {
    await once(server.listen(port, host.replace(/[[\]]/g, '')), 'listening');
  } catch (error) {
    if (!given && errorCode(error) === 'EADDRINUSE') return listen(server, { host, port: 0 });
    const problem = LISTEN_PROBLEMS[errorCode(error)] ?? errorMessage(error);
    throw new LogsieveError(`Cannot listen on ${host}:${port}: ${problem}.`);
  }
  return { host, port: (server.address() as AddressInfo).port };
}

function laneOf({ name, query, format }: Job): 'downloads' | 'revision' | 'slow' | 'panels' {
  const route: Route = ROUTES[name];
  if (format !== 'json') return 'downloads';
  return name === 'revision' ? name : route.isSlow?.(new Parameters(query)) ? 'slow' : 'panels';
}

export async function startExplorer(source: Source, options: ServerOptions): Promise<Explorer> {
  const { publicUrl, timeoutMs } = options;
  const token = randomBytes(18).toString('hex');
  // The browser polls the revision to learn of new requests. It has its own pool, so that slow panels and downloads
  // cannot delay it. Slow panels have theirs, so that they cannot delay the quick ones.
  const pools = {
    panels: new QueryPool(source, { size: Math.max(2, Math.min(4, availableParallelism())), isWarm: true, timeoutMs }),
    slow: new QueryPool(source, { size: 1, isWarm: true, isYielding: true, timeoutMs }),
    revision: new QueryPool(source, { size: 1, isWarm: true, timeoutMs }),
    downloads: new QueryPool(source, { size: 2, isWarm: false, timeoutMs }),
  };
  const app = explorerApp({ token, host: (options.address ?? DEFAULT_ADDRESS).host, publicUrl }, (job, signal) =>
    pools[laneOf(job)].run({ ...job, importProblems: options.importProblems() }, signal),
  );
  const server = createServer(
    { maxHeaderSize: MOST_HEAD_BYTES, requestTimeout: SLOWEST_HEAD_MS, connectionsCheckingInterval: 1000 },
    getRequestListener(app.fetch, {
      errorHandler: () => new Response(MALFORMED, { status: 400, headers: SAFETY_HEADERS }),
    }),
  ).on('clientError', refuseBroken);
  const address = await listen(server, options.address);
  for (const pool of Object.values(pools)) pool.warmUp();
  return {
    address,
    url: `http://${reachableHost(address.host)}:${address.port}/`,
    token,
    close() {
      server.close();
      server.closeAllConnections();
      for (const pool of Object.values(pools)) pool.close();
    },
  };
}
