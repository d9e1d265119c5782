import { isAddress } from '../../net/address.js';
import { hopsIn } from '../../net/forwarding.js';
import { type ByteString, toByteString } from '../../text/bytes.js';
import type { ParseContext, Parser } from '../format.js';
import { nginxTemplate } from '../match/config-string.js';
import { HASH } from '../match/escaping.js';
import { templateParser } from '../match/template.js';
import { bindFields, extraVariable, type Variable } from '../variables.js';

const FRONT =
  '$client_and_port [$time] $frontend $backend/$server $request_ms/$queue_ms/$connect_ms/$response_ms/$duration_ms ' +
  '$status $bytes_sent $request_cookie $response_cookie $termination_state $connections $queues';

function bindHeaders(headers: readonly string[]): Variable[] {
  // The peer is bound too, so that no header is taken for the client.
  const peer = { variable: 'remote_addr', name: '' };
  return bindFields([
    peer,
    ...headers
      .map((header) => toByteString(header.trim().toLowerCase().replaceAll('-', '_')))
      .map((name) => ({ variable: `http_${name}`, name })),
  ]).slice(1);
}

const [HOST, REFERER, AGENT, FORWARDED] = bindHeaders(['host', 'referer', 'user-agent', 'x-forwarded-for']);

function isName(value: ByteString): boolean {
  return /^(?:localhost|[\w-]+(?:\.[\w-]+)+|\[[\da-f:]+\])(?::\d+)?$/i.test(value.slice(0, 300));
}

/**
 * The log does not name captured headers, so each is guessed from its value. An unknown one is dropped: it may be a
 * cookie.
 */
function guessHeaders(values: readonly ByteString[], { fields }: ParseContext): (Variable | undefined)[] {
  fields.notes.push(
    'Captured headers were told apart by their look. To be sure, name them: --log-format haproxy:host,referer,user-agent',
  );
  // A site may be asked for by its address, and Host is usually captured first.
  const mayBeHost =
    values.length > 1 &&
    !values[0].includes(',') &&
    !values.slice(1).some((value) => isName(value) && /[a-z]/i.test(value));
  const guesses = values.map((value, i) => {
    if (/^[a-z][a-z\d+.-]*:\/\//i.test(value)) return REFERER;
    if (hopsIn(value).some(isAddress) && !(i === 0 && mayBeHost)) return FORWARDED;
    if (isName(value)) return HOST;
    return /^[\w .!-]{1,64}\/v?\d/.test(value) ? AGENT : undefined;
  });
  const other = values.findLastIndex(
    (value, i) => !guesses[i] && !/^$|^\d+(?:$|,)|^(?:[\w.-]+=|basic |bearer |[a-z*]+\/[a-z*])/i.test(value),
  );
  if (other >= 0 && !guesses.includes(AGENT)) guesses[other] = AGENT;
  return guesses.map((guess, i) => (guesses.indexOf(guess) === i ? guess : undefined));
}

/** HAProxy's `option httplog`. `headers` names the captured request headers, in order. */
export function haproxyParser(headers?: readonly string[]): Parser {
  const parse = templateParser(nginxTemplate(`${FRONT} "$request"`), { escaping: HASH, tail: () => true });
  const named = headers && bindHeaders(headers);
  return (line, context) => {
    // Captures escape their own braces and quotes, so the first brace before any quote opens them.
    const open = line.indexOf(' {');
    const quote = line.indexOf(' "');
    if (open < 0 || quote < open) return parse(line, context);
    const mismatch = parse(line.slice(0, open).concat(line.slice(quote)), context);
    if (mismatch) return mismatch;
    const [request] = line.slice(open + 2, line.lastIndexOf('}', quote)).split('} {');
    const values = request.split('|', 64).map(HASH.undo);
    const variables = named ?? guessHeaders(values, context);
    values.forEach((value, i) => {
      const variable = named && i >= named.length ? extraVariable(`capture_${i + 1}`) : variables[i];
      if (value !== '' && value !== '-') variable?.set(context, value, 0, value.length);
    });
    return undefined;
  };
}
