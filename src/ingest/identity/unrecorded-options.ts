import type { StreamState } from '../../formats/format.js';
import { maskAddress } from '../../net/address.js';
import { addressesIn } from '../../net/addresses-in-text.js';
import type { PrivacyOptions } from '../../parse/privacy.js';
import type { ChunkOptions } from '../../store/chunks/chunk-options.js';
import { KEPT_OF_REJECT } from '../../store/columns/batch.js';
import { CHUNK_SPAN, idRange } from '../../store/columns/line-ids.js';
import { all, type Database } from '../../store/sqlite/database.js';
import { asBytes, type ByteString, percentDecode, readBytes, toBuffer } from '../../text/bytes.js';
import { charsetFreeStart, PlainReader, storedRequest } from './plain-reader.js';

/*
 * Release 1.0 did not record its options. They can be inferred only from how its stored rows differ from their lines.
 */

/** About how many lines of a chunk are compared. */
const SAMPLED_LINES = 400;
const COMPARED = ['time_ms', 'client', 'host', 'method', 'target', 'status', 'bytes'] as const;
/** These fields also depend on the fallback charset. That difference is ignored, because `redecode` handles it. */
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
  const step = Math.ceil(chunk.lines / SAMPLED_LINES);
  return reader
    .read(readBytes(bytes), state, options, (index) => index % step === 0)
    .some(({ index, request }) => {
      const stored = storedRequest(db, chunk.id, index);
      if (!stored) return false;
      const differs = (name: (typeof TEXTS)[number]): boolean =>
        charsetFreeStart(request[name] ?? '') !== charsetFreeStart(stored[name] ?? '');
      return COMPARED.some((name) => request[name] !== stored[name]) || TEXTS.some(differs);
    });
}

/** Matches a parameter with an empty value. */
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

/**
 * Infers a chunk's privacy options from the masked addresses and blank values in its rows. `lines` has the original
 * lines by index.
 */
export function inferPrivacy(db: Database, chunkId: number, lines: ReadonlyMap<number, ByteString>): PrivacyOptions {
  const texts = all<{ line: number; text: string | Buffer }>(
    db,
    `SELECT id % ${CHUNK_SPAN} AS line, concat_ws(' ', client, forwarded_for, user, host, target, referer, user_agent, extra) AS text
     FROM requests WHERE id BETWEEN @low AND @high
     UNION ALL SELECT id % ${CHUNK_SPAN}, content FROM rejects WHERE id BETWEEN @low AND @high AND length(content) < ${KEPT_OF_REJECT}`,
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
