import type { StreamState } from '../../formats/format.js';
import { maskAddress } from '../../net/address.js';
import { addressesIn } from '../../net/addresses-in-text.js';
import type { PrivacyOptions } from '../../parse/privacy.js';
import type { ChunkOptions } from '../../store/chunks/chunk-options.js';
import { idRange } from '../../store/columns/batch.js';
import { all, type Database } from '../../store/sqlite/database.js';
import { asBytes, type ByteString, percentDecode, readBytes, toBuffer } from '../../text/bytes.js';
import { charsetFree, PlainReader, storedRequest } from './plain-reading.js';

/* Release 1.0 did not record its options. What they were shows only in how the stored rows differ from their lines. */

/** About how many lines of a chunk are compared. */
const SAMPLE = 400;
const COMPARED = ['time_ms', 'client', 'host', 'method', 'target', 'status', 'bytes'] as const;
/** These also depend on the fallback charset, which is no matter for a reread. */
const TEXTS = ['user', 'referer', 'user_agent'] as const;

const reader = new PlainReader();

/** Whether a sample of a chunk's lines would be stored differently with these options. */
export function readsDifferently(
  db: Database,
  chunk: { readonly id: number; readonly lines: number },
  bytes: Buffer,
  state: StreamState,
  options: ChunkOptions,
): boolean {
  const step = Math.ceil(chunk.lines / SAMPLE);
  return reader
    .read(readBytes(bytes), state, options, (index) => index % step === 0)
    .some(({ index, request }) => {
      const stored = storedRequest(db, chunk.id, index);
      if (!stored) return false;
      const differs = (name: (typeof TEXTS)[number]): boolean =>
        charsetFree(request[name] ?? '') !== charsetFree(stored[name] ?? '');
      return COMPARED.some((name) => request[name] !== stored[name]) || TEXTS.some(differs);
    });
}

/** A parameter with no value. */
const BLANK = /(?<![^?&;#\s"])([^=&?;#\s"]{1,200})=(?![^&\s"])/g;

function blankNames(text: ByteString): string[] {
  return Array.from(percentDecode(text).matchAll(BLANK), ([, name]) => name);
}

function wasMasked(line: ByteString, stored: string): boolean {
  const [logged, kept] = [addressesIn(line), addressesIn(stored)];
  const isNameMasked = stored.startsWith('*.') && !line.includes('*.');
  return (
    isNameMasked ||
    logged.some((address) => {
      const masked = maskAddress(address) ?? address;
      return kept.includes(masked) && !logged.includes(masked);
    })
  );
}

/** What was hidden when a chunk's lines were stored, as far as it left a trace in these, by their indexes. */
export function tracedPrivacy(db: Database, chunkId: number, lines: ReadonlyMap<number, ByteString>): PrivacyOptions {
  const texts = all<{ line: number; text: string | Buffer }>(
    db,
    `SELECT id & 1048575 AS line, concat_ws(' ', client, forwarded_for, user, host, target, referer, user_agent, extra) AS text
     FROM requests WHERE id BETWEEN @low AND @high
     UNION ALL SELECT id & 1048575, content FROM rejects WHERE id BETWEEN @low AND @high AND length(content) < 4096`,
    { low: idRange(chunkId)[0], high: idRange(chunkId)[1] },
  );
  const redacted = new Set<string>();
  let anonymize = false;
  for (const { line: index, text } of texts) {
    const line = lines.get(index)?.replace(/\\u0026/g, '&');
    if (!line) continue;
    const stored = typeof text === 'string' ? asBytes(text) : readBytes(text);
    anonymize ||= /^\*\.|\.0\b|::/.test(stored) && wasMasked(line, stored);
    const blanks = blankNames(stored);
    if (blanks.length === 0) continue;
    const [logged, decoded] = [new Set(blankNames(line)), percentDecode(line)];
    for (const name of new Set(blanks))
      if (!logged.has(name) && decoded.includes(`${name}=`))
        redacted.add(toBuffer(asBytes(name)).toString().replaceAll('+', ' ').toLowerCase());
  }
  return { anonymize, redactParams: [...redacted] };
}
