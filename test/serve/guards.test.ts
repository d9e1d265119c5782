import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { exposureWarning, parseAddress, parsePublicUrl } from '../../src/serve/address.js';
import { ROUTES } from '../../src/serve/api/routes.js';
import { serve } from '../support/explorer.js';
import { sharedWorkspace } from '../support/fixtures.js';
import { numbered } from '../support/logs.js';

const space = sharedWorkspace();
let server: Awaited<ReturnType<typeof serve>>;

beforeAll(async () => {
  server = await serve(space, [
    '--from',
    space.write('a.log', numbered(0, 5)),
    '--public-url',
    'https://logs.example/team/logs',
  ]);
});
afterAll(() => server?.stop());

/** Unlike fetch, this sends any header as it is given. It always goes to the test's own server. */
async function send(path, { body, ...options } = {}) {
  const sent = request({
    host: '127.0.0.1',
    port: server.url.port,
    path: path.replace('TOKEN', server.token),
    agent: false,
    ...options,
  });
  const [response] = await once(sent.end(body), 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

async function sendBytes(bytes) {
  const socket = connect(server.url.port, '127.0.0.1');
  socket.write(bytes);
  return text(socket);
}

test('it prints the URL on loopback first, and then the one behind the proxy', () => {
  expect(server.output.stdout).toMatch(
    /^http:\/\/127\.0\.0\.1:\d+\/\?token=(\w{36})\nhttps:\/\/logs\.example\/team\/logs\/\?token=\1\n$/,
  );
  expect(server.output.stderr).not.toContain('Warning');
});

test('nothing is answered without the token', async () => {
  const wrong = `${server.token.slice(0, -1)}x`;
  for (const path of [
    '/',
    '/explorer.js',
    '/explorer.css',
    '/missing',
    ...Object.keys(ROUTES).map((name) => `/api/${name}`),
  ]) {
    for (const query of ['', '?token=', `?token=${wrong}`]) {
      const { status, body } = await send(path + query);
      expect([status, body], path + query).toEqual([401, expect.stringContaining('token is missing')]);
    }
  }
  expect((await send('/api/totals', { headers: { Cookie: `token=${server.token}` } })).status).toBe(401);
  expect((await send('/api/totals', { headers: { Authorization: `Bearer ${server.token}` } })).status).toBe(200);
});

test.each([
  [{ Host: 'localhost:9000' }, 200],
  [{ Host: '[::1]:9000' }, 200],
  [{ Host: 'logs.example' }, 200],
  [{ Host: 'other.example' }, 403],
  [{ Host: '127.0.0.1.other.example' }, 403],
  [{ Host: '192.0.2.1' }, 403],
  [{ Host: 'localhost:9000', Origin: 'http://localhost:9000' }, 200],
  [{ Origin: 'https://logs.example' }, 200],
  [{ Origin: 'http://localhost:9001' }, 403],
  [{ Origin: 'https://other.example' }, 403],
  [{ Origin: 'null' }, 403],
  [{ 'Sec-Fetch-Site': 'same-site', 'Sec-Fetch-Dest': 'script' }, 403],
  [{ 'Sec-Fetch-Site': 'cross-site', 'Sec-Fetch-Dest': 'iframe' }, 403],
  [{ 'Sec-Fetch-Site': 'cross-site', 'Sec-Fetch-Dest': 'document' }, 200],
])('a request with the token and %j gets %i', async (headers, status) => {
  expect((await send('/api/totals?token=TOKEN', { headers })).status).toBe(status);
});

test.each([
  '/?token=TOKEN',
  '/api/totals?token=TOKEN',
  '/api/totals?token=TOKEN&format=csv',
  '/api/top?token=TOKEN',
  '/',
])('the answer to %s has a strict policy, and is neither cached nor shared', async (path) => {
  const { headers } = await send(path);
  expect(headers['content-security-policy']).toMatch(
    /^default-src 'none'; script-src 'self';.* frame-ancestors 'none'/,
  );
  expect(headers['content-security-policy']).not.toMatch(/unsafe|\*|http/);
  expect(headers).toMatchObject({
    'cache-control': 'no-store',
    'referrer-policy': 'no-referrer',
    'x-content-type-options': 'nosniff',
  });
  expect(Object.keys(headers).filter((name) => /^access-control|^set-cookie/.test(name))).toEqual([]);
});

test.each(['POST', 'PUT', 'DELETE', 'OPTIONS'])('%s is refused', async (method) => {
  expect(await send('/api/totals?token=TOKEN', { method })).toMatchObject({
    status: 405,
    headers: { allow: 'GET, HEAD' },
  });
});

test("it answers with and without the proxy's prefix, and serves no other file", async () => {
  for (const prefix of ['/', '/team/logs/'])
    for (const name of ['', 'explorer.js', 'api/totals'])
      expect((await send(`${prefix}${name}?token=TOKEN`)).status).toBe(200);
  for (const path of ['/package.json', '/../package.json', '/team/logs/..%2Fcli%2Fmain.js', '/team/'])
    expect((await send(`${path}?token=TOKEN`)).status, path).toBe(404);
});

test('oversized and malformed requests are refused with a reason, and the server goes on', async () => {
  const head = (target, more = '') => `GET ${target} HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n${more}\r\n`;
  const api = `/api/totals?token=${server.token}`;
  expect(await sendBytes(head(`${api}&q=${'a'.repeat(70_000)}`))).toMatch(/^HTTP\/1.1 431 .*up to 64 KiB/s);
  expect(await sendBytes(head(`${api}&q=${'a'.repeat(5000)}`))).toMatch(/^HTTP\/1.1 400 .*up to 4096 characters/s);
  // The body is announced and never sent, so a server that waited for it would hang.
  expect(await sendBytes(head(api, 'Content-Length: 1000000000\r\n'))).toMatch(/^HTTP\/1.1 413 .*must have no body/s);
  expect(await sendBytes(head(`${api}&q=%E0%A4%A`))).toMatch(/^HTTP\/1.1 400 .*not percent-encoded/s);
  expect(await sendBytes('not http at all\r\n\r\n')).toMatch(/^HTTP\/1.1 400 .*not a well-formed/s);
  expect(await sendBytes(head(api).replace('127.0.0.1', 'a b'))).toMatch(/^HTTP\/1.1 400 .*not a well-formed/s);
  expect((await server.ask('totals')).totals.requests).toBe(5);
});

test('an address that other machines can reach gets a warning that names the safe ways', () => {
  for (const text of ['8080', ':0', 'localhost:1', '127.0.0.2:1', '[::1]:1'])
    expect(exposureWarning(parseAddress(text)), text).toBeUndefined();
  for (const text of ['0.0.0.0:80', '[::]:80', '192.0.2.1:80', '127.example:80'])
    expect(exposureWarning(parseAddress(text)), text).toMatch(
      /SSH tunnel \(ssh -L 80:127.0.0.1:80 SERVER\) or a TLS proxy/,
    );
  for (const text of ['', 'localhost', '127.0.0.1:99999', '::1:80', 'http://a:1'])
    expect(() => parseAddress(text), text).toThrow('ADDRESS:PORT');
  for (const text of [
    'logs.example',
    'ftp://logs.example/',
    'https://me:secret@logs.example/',
    'https://logs.example/?a',
  ])
    expect(() => parsePublicUrl(text), text).toThrow('--public-url takes');
});
