import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isIPv6 } from 'node:net';
import { isLoopback } from './address.js';
import { Refusal } from './api/route.js';

/*
 * Logs hold personal data, and other users share the machine. The token travels in the URL and never in a cookie,
 * because browsers send a cookie to every port of a host, and so to those users' servers too.
 */

export interface Access {
  readonly token: string;
  /** The host that the server listens on. */
  readonly host: string;
  readonly publicUrl: URL | undefined;
}

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  'font-src data:',
  'img-src data:',
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // No script can then turn text into markup.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

/** On every answer, refusals too. */
export const SAFETY_HEADERS: Readonly<Record<string, string>> = {
  'Content-Security-Policy': POLICY.join('; '),
  'Cache-Control': 'no-store',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
};

function isSame(given: string, token: string): boolean {
  const [a, b] = [given, token].map((text) => createHash('sha256').update(text).digest());
  return timingSafeEqual(a, b);
}

/** Another site can point a name of its own at this machine. The port may be any, as a tunnel has its own. */
function isOwnHost(name: string, { socket }: IncomingMessage, { host, publicUrl }: Access): boolean {
  const local = socket.localAddress?.replace(/^::ffff:/, '') ?? '';
  return isLoopback(name) || [host, publicUrl?.hostname, isIPv6(local) ? `[${local}]` : local].includes(name);
}

function isOwnOrigin({ headers }: IncomingMessage, { publicUrl }: Access): boolean {
  const { origin, host, 'sec-fetch-site': site = 'none', 'sec-fetch-dest': destination } = headers;
  // A link to the explorer may be followed from anywhere.
  if (site !== 'same-origin' && site !== 'none' && destination !== 'document') return false;
  return [undefined, `http://${host}`, publicUrl?.origin].includes(origin);
}

/** Throws unless the request may be answered. */
export function admit(request: IncomingMessage, url: URL, access: Access): void {
  const { headers, method } = request;
  const named = `http://${headers.host}`;
  if (!URL.canParse(named) || !isOwnHost(new URL(named).hostname, request, access))
    throw new Refusal(403, 'This server does not go by that Host. Behind a proxy, start it with --public-url.');
  if (!isOwnOrigin(request, access)) throw new Refusal(403, 'Requests from other sites are refused.');
  const token = url.searchParams.get('token') ?? /^Bearer (.+)/i.exec(headers.authorization ?? '')?.[1];
  if (!isSame(token ?? '', access.token))
    throw new Refusal(401, 'The token is missing or out of date. Open the whole URL that "logsieve serve" printed.');
  if (method !== 'GET' && method !== 'HEAD') throw new Refusal(405, 'The explorer only reads. Use GET.');
  if (Number(headers['content-length'] ?? 0) > 0 || headers['transfer-encoding'])
    throw new Refusal(413, 'A request must have no body. Put its parameters in the URL.');
  try {
    decodeURIComponent(url.pathname + url.search);
  } catch {
    throw new Refusal(400, 'The URL is not percent-encoded UTF-8. Write a % in a value as %25.');
  }
}
