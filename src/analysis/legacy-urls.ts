import { allExtents, chunkById } from '../store/chunks/chunks.js';
import { packedColumn } from '../store/columns/columns.js';
import { markValues, storedValue } from '../store/requests/rewrite.js';
import type { Database } from '../store/sqlite/database.js';
import { printableBytes } from '../text/bytes.js';
import type { Charset } from '../url/charset.js';
import { decodePath, decodeQuery } from '../url/decode.js';
import { DEPENDENT, type Redecoding } from './redecode.js';
import { charsetOf } from './revise-requests.js';

/** A URL that is not UTF-8, and how it reads in other charsets. */
export interface LegacyUrl {
  readonly label: string | null;
  readonly host: string | null;
  readonly requests: number;
  readonly target: string;
  /** The charset that it is stored in now. */
  readonly current: string;
  /** By the name of each charset that was asked for. */
  readonly readings: Readonly<Record<string, string>>;
}

interface Counted {
  readonly label: string;
  readonly kind: number;
  readonly path: number;
  readonly query: number;
  requests: number;
}

/**
 * Counts requests by their ids, without reading any text. A query that reads the same in every charset is ignored, so
 * that it does not split its path's count.
 */
function countByIds(db: Database, only: Redecoding['only']): Counted[] {
  const [kinds, queries] = [markValues(db, 'kind', "flags LIKE '%fallback%'"), markValues(db, 'query', DEPENDENT)];
  const counts = new Map<string, Counted>();
  for (const chunk of allExtents(db)) {
    const label = chunkById(db, chunk.id)?.label ?? '';
    const [line, kind, path, query] = (['line', 'kind', 'path', 'query'] as const).map((name) =>
      packedColumn(db, chunk, name),
    );
    for (let row = 0; row < chunk.requests; row++) {
      if (!kinds[kind[row]] || (only && !only.get(chunk.id)?.[line[row]])) continue;
      const ids = { kind: kind[row], path: path[row], query: query[row] * queries[query[row]] };
      const key = `${ids.kind} ${ids.path} ${ids.query} ${label}`;
      const counted = counts.get(key) ?? { ...ids, label, requests: 0 };
      counts.set(key, counted);
      counted.requests++;
    }
  }
  return [...counts.values()];
}

/**
 * Returns the most requested legacy URLs. Sites take turns, so that a small site is not crowded out. A limit of 0 gives
 * all.
 */
export function legacyUrls(
  db: Database,
  charsets: readonly Charset[],
  only: Redecoding['only'],
  limit: number,
): { urls: LegacyUrl[]; total: number } {
  const sites = new Map<string, Map<string, Counted>>();
  for (const counted of countByIds(db, only)) {
    const site = JSON.stringify([counted.label, storedValue(db, 'kind', counted.kind).host]);
    const urls = sites.get(site) ?? new Map<string, Counted>();
    const url = `${storedValue(db, 'path', counted.path).raw}?${storedValue(db, 'query', counted.query).raw}`;
    sites.set(site, urls.set(url, { ...counted, requests: counted.requests + (urls.get(url)?.requests ?? 0) }));
  }
  const ranked = [...sites].flatMap(([site, urls]) =>
    [...urls.values()].sort((a, b) => b.requests - a.requests).map((url, rank) => ({ ...url, site, rank })),
  );
  const shown = ranked.sort((a, b) => a.rank - b.rank || b.requests - a.requests).slice(0, limit || undefined);
  const urls = shown
    .sort((a, b) => (a.site === b.site ? a.rank - b.rank : a.site < b.site ? -1 : 1))
    .map((url) => describe(db, url, charsets));
  return { urls, total: ranked.length };
}

function describe(db: Database, counted: Counted, charsets: readonly Charset[]): LegacyUrl {
  const path = storedValue(db, 'path', counted.path);
  const query = counted.query === 0 ? undefined : storedValue(db, 'query', counted.query);
  const read = (charset: Charset): string =>
    decodePath(path.raw, charset).text + (query ? `?${decodeQuery(query.raw, charset).text}` : '');
  return {
    label: counted.label || null,
    host: storedValue(db, 'kind', counted.kind).host,
    requests: counted.requests,
    target: printableBytes(query ? path.raw.concat('?', query.raw) : path.raw),
    current: charsetOf((query ?? path).reading).name,
    readings: Object.fromEntries(charsets.map((charset) => [charset.name, read(charset)])),
  };
}
