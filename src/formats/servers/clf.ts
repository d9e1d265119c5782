import { canonicalAddress, isAddress } from '../../net/address.js';
import { isSiteName } from '../../net/host-names.js';
import type { ByteString } from '../../text/bytes.js';
import { checkedBy, type ParseContext, type Parser } from '../format.js';
import { nginxTemplate } from '../match/config-string.js';
import { templateParser } from '../match/template.js';
import type { TemplateOptions } from '../match/template-steps.js';
import { FIRST_CLIENT_PORT, portOf } from '../value-types.js';
import { readUnknownTail } from './trailing-fields.js';

/*
 * The Common Log Format and its relatives differ in the words before the time and in what follows the size. A user name
 * may hold spaces, so each template alone would match the others' lines and misread them. The checks here keep them
 * apart.
 */

export type Head = 'plain' | 'vhost' | 'lighttpd';

const HEADS: Readonly<Record<Head, string>> = {
  plain: '$remote_addr $ident $remote_user',
  vhost: '$host $remote_addr $ident $remote_user',
  lighttpd: '$remote_addr $http_host $remote_user',
};

export const COMMON = '[$time_local] "$request" $status $body_bytes_sent';
export const COMBINED = `${COMMON} "$http_referer" "$http_user_agent"`;

function looksLikeHost(word: ByteString | undefined): boolean {
  return word !== undefined && (/[.:]/.test(word) || word === 'localhost');
}

function looksLikeClient({ fields }: ParseContext): boolean {
  const client = fields.client.value;
  return client === undefined || client === 'unix:' || isAddress(canonicalAddress(client.split(',')[0]));
}

function identOf({ fields }: ParseContext): ByteString | undefined {
  return fields.extra[0]?.[0] === 'ident' ? fields.extra[0][1] : undefined;
}

const HEAD_CHECKS: Readonly<Record<Head, (context: ParseContext) => boolean>> = {
  plain(context) {
    const ident = identOf(context);
    const isNumber = /^\d+$/.test(context.fields.user.value ?? '');
    return ident === undefined || (!looksLikeHost(ident) && looksLikeClient(context) && !isNumber);
  },
  vhost(context) {
    const { host, client } = context.fields;
    if (identOf(context) !== undefined || !(looksLikeHost(client.value) || looksLikeClient(context))) return false;
    return client.present || /:\d+$/.test(host.value ?? '');
  },
  lighttpd: (context) =>
    !context.fields.user.value?.startsWith('- ') &&
    !context.fields.host.value?.endsWith(',') &&
    looksLikeClient(context),
};

/** The further fields of Traefik and ingress-nginx. The combined format must leave those lines to their own formats. */
const OTHER_FORMATS_TAIL = /^ \d+ (?:"[^"]*" "[^"]*" \d+ms$|[\d.]+ \[[^\] ]*\] \[)/;

function openTail(body: string): TemplateOptions['tail'] {
  if (body === COMMON) return (tail, context) => !tail.startsWith(' "') && readUnknownTail(tail, context);
  return (tail, context) => !OTHER_FORMATS_TAIL.test(tail) && readUnknownTail(tail, context);
}

/** A parser for one head and body. Without options, any further fields may follow. */
export function clfParser(head: Head, body: string, options: TemplateOptions = { tail: openTail(body) }): Parser {
  const parse = templateParser(nginxTemplate(`${HEADS[head]} ${body}`), options);
  const headFits = HEAD_CHECKS[head];
  const wrongHead = { at: 0, expected: `a line that starts with ${HEADS[head]}` };
  return checkedBy(parse, (context) => (headFits(context) ? undefined : wrongHead), ['ident']);
}

/** A bare word or address before the client could as well be a machine, a process or a proxy. */
export function claimVirtualHost({ fields }: ParseContext): boolean {
  const host = fields.host.value ?? '';
  return looksLikeHost(fields.host.value) && !isAddress(host) && !(portOf(host) >= FIRST_CLIENT_PORT);
}

/** lighttpd has the Host header second, where some sites put X-Forwarded-For or the server's address. */
export function claimSecondHost({ fields }: ParseContext): boolean {
  const host = fields.host.value ?? '';
  return (
    looksLikeHost(fields.host.value) &&
    !/[,>]/.test(host) &&
    (!isAddress(canonicalAddress(host)) || isSiteName(host, [fields.referer.value ?? '']))
  );
}

/**
 * Records whether a log has only absolute targets, as varnishncsa writes them. That takes three, and none starting with
 * `/`.
 */
export function detectAbsoluteTargets(block: ByteString, { state }: ParseContext): void {
  if (state.absolute === false || !block.includes('] "')) return;
  if (/\] "[A-Z]+ \//.test(block)) state.absolute = false;
  else if (block.split(/\] "[A-Z]+ https?:\/\//, 4).length > 3) state.absolute = true;
}
