import { fallbackFor } from '../../analysis/freshness.js';
import { LogsieveError } from '../../errors.js';
import { SERVER_DECODED } from '../../parse/value-rows.js';
import { all, column, type Database } from '../../store/sqlite/database.js';
import { type ByteString, printableBytes } from '../../text/bytes.js';
import { cutQuery } from '../../url/split.js';

const READINGS = ['paths', 'queries', 'referers']
  .map((table) => `SELECT raw, replace(reading, '${SERVER_DECODED}', '') AS charset FROM ${table} WHERE charset <> ''`)
  .join(' UNION ALL ');

/**
 * Returns a function from a URL to the fallback charset that it was stored under, so that `url_decode` agrees with the
 * views. A function cannot query the database while SQLite is calling it, so the charsets are read here.
 */
export function storedCharsets(db: Database): (url: ByteString) => string | undefined {
  const inUse = column<string>(db, `SELECT DISTINCT charset FROM (${READINGS})`);
  const chosen = fallbackFor(db, undefined);
  if (inUse.length <= 1) return () => inUse[0] ?? chosen;
  const byValue = new Map<string, string[]>();
  for (const { raw, charset } of all<{ raw: ByteString; charset: string }>(db, READINGS))
    byValue.set(printableBytes(raw), [...(byValue.get(printableBytes(raw)) ?? []), charset]);
  return (url) => {
    const found = [url, ...cutQuery(url)]
      .map((piece) => piece && byValue.get(printableBytes(piece)))
      .filter((each) => Array.isArray(each));
    const fitting = inUse.filter((charset) => found.every((charsets) => charsets.includes(charset)));
    if (found.length === 0) return chosen;
    if (fitting.length === 1) return fitting[0];
    throw new LogsieveError(
      `${printableBytes(url).slice(0, 200)} is stored under several fallback charsets (${inUse.join(', ')}). Name one as the function's last argument.`,
    );
  };
}
