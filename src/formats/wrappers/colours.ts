import type { ByteString } from '../../text/bytes.js';

const CODES = /\x1b\[[\d;]{0,32}[mK]/g;
const RESET = /\x1b\[0{0,2}m$/;

/** Whether a terminal colour code starts at `at`. */
export function isColourAt(line: ByteString, at: number): boolean {
  return line.charCodeAt(at) === 0x1b && line.charCodeAt(at + 1) === 0x5b;
}

/**
 * Removes the colour codes of collectors and development servers, which come before the first quote or around the
 * request. A code later in the line may be part of a logged value, and is kept as evidence.
 */
export function uncoloured(line: ByteString): ByteString {
  const quote = line.indexOf('"');
  if (quote < 0 || /^"(?:\x1b\[[\d;]{0,32}m){1,4}[A-Z]+ /.test(line.slice(quote, quote + 160)))
    return line.replace(CODES, '');
  const front = line.slice(0, quote);
  const last = front.match(CODES)?.at(-1);
  if (last === undefined) return line;
  const rest = line.slice(quote);
  return front.replace(CODES, '').concat(RESET.test(last) ? rest : rest.replace(RESET, ''));
}
