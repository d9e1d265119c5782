import { isUtf8 } from 'node:buffer';
import { refuseOnClickHouse } from '../../engines/clickhouse/refusal.js';
import { UsageError } from '../../errors.js';
import { findLines, wantedLines } from '../../ingest/identity/find-lines.js';
import { InputError } from '../../input/input-error.js';
import { findSources, readSource } from '../../input/sources.js';
import { type Checked, checked, checkedArgument, count, type Given, listOf, texts } from '../../options.js';
import { among, attribute } from '../../query/expression.js';
import { requests } from '../../reports/requests/request-list.js';
import { noteEmptyAnswer, type Scope, within } from '../../reports/scope.js';
import type { Database } from '../../store/sqlite/database.js';
import { printableBytes, readBytes } from '../../text/bytes.js';
import { groupDigits } from '../../text/numbers.js';
import { FILTERED } from '../source/filter-options.js';
import type { Settings } from '../source/settings.js';
import { withSnapshot } from '../source/snapshot.js';

const ORIGINAL = {
  /** Ids of the `requests` view. */
  ids: listOf(count),
  /** The first so many requests, by time. By default all. */
  limit: count,
  ...FILTERED,
};

export type OriginalOptions = Given<typeof ORIGINAL>;

export type OriginalLine = {
  readonly id: number;
  /** Where the line is now. If it is in none of the logs, `file` and `content` are null. */
  readonly file: string | null;
  readonly line: number;
  /** The line as it was logged, with bytes that are not UTF-8 as `%XX`. */
  readonly content: string | null;
};

/** The lines that are found are held in memory, so that they can be given in time order. */
const MOST_LINES = 100_000;

async function selectedLines(
  scope: Scope,
  { ids, limit }: Checked<typeof ORIGINAL>,
): Promise<[id: number, line: number][]> {
  const chosen = ids?.length ? within(scope, among(attribute('id'), ids)) : scope;
  const found: [number, number][] = [];
  for await (const batch of requests(chosen, {
    columns: ['id', 'line'],
    limit: Math.min(limit || Infinity, MOST_LINES + 1),
  }))
    for (const { id, line } of batch) found.push([Number(id), Number(line)]);
  if (found.length > MOST_LINES)
    throw new UsageError(`More than ${groupDigits(MOST_LINES)} requests match. Narrow the filters, or give --limit.`);
  if (found.length === 0) await noteEmptyAnswer(scope);
  return found;
}

/** One row for each selected request, in time order. */
export async function findOriginals(
  settings: Settings,
  paths: string | readonly string[],
  given?: OriginalOptions,
): Promise<OriginalLine[]> {
  const options = checked(ORIGINAL, given);
  const sources = await findSources(checkedArgument(texts, paths, 'paths'));
  if (sources.length === 0) throw new UsageError('Name the logs to look in: files, directories or globs.');
  if (settings.clickhouse) throw refuseOnClickHouse('original');
  const [chosen, wanted] = await withSnapshot(settings, options.filters, async (snapshot) => {
    const rows = await selectedLines(snapshot, options);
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
