import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { startServers } from './servers.js';

/** Servers for a whole suite. The list is filled when that starts. */
export function sharedServers(space, options) {
  const servers = [];
  const fleet = { servers };
  beforeAll(async () => {
    const { servers: started, ...rest } = await startServers(space, options);
    servers.push(...started);
    Object.assign(fleet, rest);
  });
  afterAll(() => fleet.stop?.());
  return fleet;
}

/**
 * A proxy on loopback for one test, which takes its servers in turn. `intercept` sees each statement first, and has
 * dealt with it if it returns true.
 */
export async function proxyTo(urls, { intercept = () => false, tls } = {}) {
  const seen = [];
  const pass = async (request, response) => {
    const body = await buffer(request);
    const query = new URL(request.url, urls[0]).searchParams.get('query');
    const statement = { sql: query ?? String(body), rows: query === null ? undefined : body, url: request.url };
    const target = urls[seen.push(statement) % urls.length];
    if (await intercept(statement, response)) return;
    const options = { method: request.method, headers: request.headers, agent: false };
    forward(target + request.url, options, (answer) => answer.pipe(response.writeHead(answer.statusCode)))
      .on('error', () => response.writeHead(502).end())
      .end(body);
  };
  const server = (tls ? createTlsServer(tls, pass) : createServer(pass)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http${tls ? 's' : ''}://127.0.0.1:${server.address().port}`, seen };
}
