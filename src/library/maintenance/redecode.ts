import { renewDecoding, rulesFor } from '../../analysis/freshness.js';
import { type LegacyUrl, legacyUrls } from '../../analysis/legacy-urls.js';
import type { Redecoding } from '../../analysis/redecode.js';
import { UsageError } from '../../errors.js';
import { checked, count, type Given, texts } from '../../options.js';
import { checkSiteFallback } from '../../parse/fallbacks.js';
import { PARSE } from '../../parse/option-schemas.js';
import type { Filters } from '../../query/filters.js';
import { CHUNK_SPAN } from '../../store/columns/line-ids.js';
import { writing } from '../../store/sessions/session.js';
import type { Database } from '../../store/sqlite/database.js';
import { charsetFor, DEFAULT_FALLBACK } from '../../url/charset.js';
import { checkFilters, FILTERED } from '../source/filter-options.js';
import { databasePath, type Settings, WAIT } from '../source/settings.js';
import { type Snapshot, withSnapshot } from '../source/snapshot.js';

const REDECODE = { fallback: PARSE.fallback, fallbacks: PARSE.fallbacks, ...FILTERED, ...WAIT };

/** Give `fallback`, `fallbacks` or both. Without filters, later imports use `fallback` by default. */
export type RedecodeOptions = Given<typeof REDECODE>;

/** `redecoded` counts the chosen requests whose text depends on the charset. */
export type RedecodeResult = { readonly redecoded: number; readonly fallback: string | null };

function hasFilters(filters: Filters = {}): boolean {
  return Object.values(filters).some((value) => [value ?? []].flat().length > 0);
}

/**
 * For each chunk, a 1 for each line that the filters choose. They are found first, since decoding changes what matches.
 */
async function chosenLines({ engine, selection }: Snapshot): Promise<Redecoding['only']> {
  const chosen = new Map<number, Uint8Array>();
  for await (const batch of engine.list({ selection, attributes: ['id'] })) {
    for (const { id } of batch) {
      const [chunkId, line] = [Math.floor(Number(id) / CHUNK_SPAN), Number(id) % CHUNK_SPAN];
      let lines = chosen.get(chunkId) ?? new Uint8Array(0);
      if (line >= lines.length) {
        const earlier = lines;
        lines = new Uint8Array(2 * line + 1);
        lines.set(earlier);
        chosen.set(chunkId, lines);
      }
      lines[line] = 1;
    }
  }
  return chosen;
}

export async function redecodeRequests(settings: Settings, given: RedecodeOptions): Promise<RedecodeResult> {
  const { fallback, fallbacks = [], filters, ...waiting } = checked(REDECODE, given);
  if (fallback === undefined && fallbacks.length === 0) {
    throw new UsageError(
      'Name the charset with --fallback, such as --fallback windows-1251. --preview shows the URLs in the likely ones.',
    );
  }
  charsetFor(fallback);
  fallbacks.forEach(checkSiteFallback);
  checkFilters(settings, filters);
  const redecoded = await writing(databasePath(settings), waiting, async (session) => {
    const local = { ...settings, clickhouse: undefined };
    const only = hasFilters(filters) ? await withSnapshot(local, filters, chosenLines) : undefined;
    return renewDecoding(session, { fallback, fallbacks, only }, rulesFor(session.db, settings.rules));
  });
  return { redecoded, fallback: fallback ?? null };
}

const PREVIEW = {
  /** The charsets to compare. By default the legacy charsets that were common on the web. */
  charsets: texts,
  /** How many URLs to show; 0 for all. By default 10. */
  limit: count,
  ...FILTERED,
};

export type PreviewOptions = Given<typeof PREVIEW>;

export interface CharsetPreview {
  readonly charsets: readonly string[];
  readonly urls: readonly LegacyUrl[];
  /** How many such URLs there are, shown or not. */
  readonly total: number;
}

const LIKELY_CHARSETS = [
  DEFAULT_FALLBACK,
  ...'iso-8859-15 windows-1250 iso-8859-2 windows-1257 windows-1254 windows-1251 koi8-r windows-1253'.split(' '),
  ...'windows-1255 windows-1256 windows-874 shift_jis euc-jp gbk big5 euc-kr'.split(' '),
];

export async function previewCharsets(settings: Settings, given?: PreviewOptions): Promise<CharsetPreview> {
  const { charsets: named = [], limit = 10, filters } = checked(PREVIEW, given);
  const charsets = (named.length > 0 ? named : LIKELY_CHARSETS).map((name) => charsetFor(name));
  return withSnapshot({ ...settings, clickhouse: undefined }, filters, async (snapshot) => {
    const only = hasFilters(filters) ? await chosenLines(snapshot) : undefined;
    const names = [...new Set(charsets.map(({ name }) => name))];
    return { charsets: names, ...legacyUrls(snapshot.db as Database, charsets, only, limit) };
  });
}
