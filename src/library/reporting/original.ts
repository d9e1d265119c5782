import { isUtf8 } from 'node:buffer';
import { refuseOnClickHouse } from '../../engines/clickhouse/refusal.js';
import { UsageError } from '../../errors.js';
import { findLines, wantedLines } from '../../ingest/identity/find-lines.js';
import { InputError } from '../../input/input-error.js';
import { findSources, readSource } from '../../input/sources.js';
import { checked, count, listOf, type Shape, texts } from '../../options.js';
import { among, attribute } from '../../query/expression.js';
import { requests } from '../../reports/requests/request-list.js';
import { noteStoredRange, type Scope, within } from '../../reports/scope.js';
import type { Database } from '../../store/sqlite/database.js';
import { printableBytes, readBytes } from '../../text/bytes.js';
import { groupDigits } from '../../text/numbers.js';
import type { LogsieveOptions } from '../source/settings.js';
import { FILTERED, type Filtered, reading } from '../source/snapshot.js';

export interface OriginalOptions extends Filtered {
  /** Ids of the `requests` view. */
  readonly ids?: readonly number[];
  /** The first so many requests, by time. By default all. */
  readonly limit?: number;
}

export type OriginalLine = {
  readonly id: number;
  /** Where the line is now. Null, as its content is, if it is in none of the logs. */
  readonly file: string | null;
  readonly line: number;
  /** The line as it was logged, with bytes that are not UTF-8 as `%XX`. */
  readonly content: string | null;
};

const ORIGINAL: Shape<OriginalOptions> = { ids: listOf(count), limit: count, ...FILTERED };
const MOST_LINES = 100_000;

async function selected(scope: Scope, { ids, limit }: OriginalOptions): Promise<[id: number, line: number][]> {
  const chosen = ids?.length ? within(scope, among(attribute('id'), ids)) : scope;
  const found: [number, number][] = [];
  for await (const batch of requests(chosen, {
    columns: ['id', 'line'],
    limit: Math.min(limit || Infinity, MOST_LINES + 1),
  }))
    for (const { id, line } of batch) found.push([Number(id), Number(line)]);
  if (found.length > MOST_LINES)
    throw new UsageError(`More than ${groupDigits(MOST_LINES)} requests match. Narrow the filters, or give --limit.`);
  if (found.length === 0) await noteStoredRange(scope);
  return found;
}

/** One row for each selected request, in time order. */
export async function findOriginals(
  settings: LogsieveOptions,
  paths: string | readonly string[],
  given?: OriginalOptions,
): Promise<OriginalLine[]> {
  const options = checked(ORIGINAL, given);
  const sources = await findSources(texts(paths, 'paths'));
  if (sources.length === 0) throw new UsageError('Name the logs to look in: files, directories or globs.');
  if (settings.clickhouse) throw refuseOnClickHouse('original');
  const [chosen, wanted] = await reading(settings, options.filters, async (snapshot) => {
    const rows = await selected(snapshot, options);
    return [
      rows,
      wantedLines(
        snapshot.db as Database,
        rows.toSorted(([a], [b]) => a - b),
      ),
    ] as const;
  });
  const found = new Map<number, OriginalLine>();
  for (const source of sources) {
    try {
      for await (const { id, line, content } of wanted.size > 0 ? findLines(readSource(source), wanted) : [])
        found.set(id, {
          id,
          file: source.name,
          line,
          content: isUtf8(content) ? content.toString() : printableBytes(readBytes(content)),
        });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (!source.found || error.kind !== 'not-a-log') settings.onNote?.(`${source.name}: ${error.message}`);
    }
  }
  return chosen.map(([id, line]) => found.get(id) ?? { id, file: null, line, content: null });
}
