import type { ClickHouseOptions } from '../../engines/clickhouse/connection.js';
import { refuseOnClickHouse } from '../../engines/clickhouse/refusal.js';
import { callback, checked, count, isRecord, type Shape, text, wrongType } from '../../options.js';
import { named, type Row, type Value } from '../../query/question.js';
import { checkReadOnly, type QueryResult } from '../../query/user-sql.js';
import { distinctNames } from '../../text/names.js';
import { SECOND } from '../../time/calendar.js';
import { routePatterns } from '../../url/route.js';
import { databasePath, type LogsieveOptions, waitingOf } from '../source/settings.js';

type Named = Readonly<Record<string, Value>>;

export interface QueryOptions {
  /** Values for `:name`, or a list of values for `?`, which may end with the former. */
  readonly params?: Named | readonly (Value | Named)[];
  /** Gives up after this many milliseconds. */
  readonly timeout?: number;
}

/** SQLite would take every number for a fraction, and then not round a division down. */
function sqlValue(value: unknown, name: string): Value {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (value === null || typeof value === 'string' || typeof value === 'bigint' || value instanceof Uint8Array)
    return value;
  throw wrongType(name, 'text, numbers, bytes or null', value);
}

function parameter(value: unknown, name: string): Value | Named {
  if (!isRecord(value) || value instanceof Date) return sqlValue(value, name);
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, sqlValue(each, name)]));
}

const QUERY: Shape<QueryOptions> = {
  params: (value, name) => [value].flat().map((each) => parameter(each, name)),
  timeout: count,
};

async function onClickHouse<Result>(
  server: ClickHouseOptions,
  sql: string,
  timeout: number | undefined,
  read: (result: QueryResult) => Promise<Result>,
): Promise<Result> {
  const { ClickHouseEngine } = await import('../../engines/clickhouse/engine.js');
  const engine = new ClickHouseEngine(server);
  try {
    return await read(await engine.query(sql, timeout && timeout / SECOND));
  } finally {
    await engine.close();
  }
}

/** The `findings` view must not pass off the results of other rules as current. */
async function requireCurrentFindings(settings: LogsieveOptions): Promise<void> {
  const [{ currentRules, renewIfDue }, { reading }] = await Promise.all([
    import('../source/current-findings.js'),
    import('../source/snapshot.js'),
  ]);
  await renewIfDue(settings);
  await reading(settings, {}, (snapshot) => currentRules(snapshot, settings));
}

export async function streamQuery<Result>(
  settings: LogsieveOptions,
  statement: string,
  given: QueryOptions | undefined,
  read: (result: QueryResult) => Promise<Result>,
): Promise<Result> {
  const sql = text(statement, 'sql');
  const options = checked(QUERY, given);
  const [params, timeout] = [[options.params ?? []].flat(), options.timeout || undefined];
  callback(read, 'read');
  checkReadOnly(sql);
  if (settings.clickhouse && params.length > 0) throw refuseOnClickHouse('--param');
  if (settings.clickhouse) return onClickHouse(settings.clickhouse, sql, timeout, read);
  if (/\bfindings\b/i.test(sql) && !settings.from) await requireCurrentFindings(settings);
  const routes = routePatterns(settings.routes);
  const db = settings.from
    ? await (await import('../source/from-logs.js')).importFrom(settings)
    : await (await import('../../analysis/upgraded-reader.js')).openUpgraded(
        databasePath(settings),
        waitingOf(settings),
      );
  const { startQuery } = await import('../../engines/sqlite/start-query.js');
  const query = await startQuery(db, { sql, params, routes }, timeout);
  try {
    return await read(query);
  } finally {
    await query.close();
  }
}

/** Whole numbers are BigInt only where a number would round them. */
export function queryRows(settings: LogsieveOptions, sql: string, options?: QueryOptions): Promise<Row[]> {
  const plain = (value: Value): Value =>
    typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;
  return streamQuery(settings, sql, options, async ({ columns, batches }) => {
    const keys = distinctNames(columns);
    const rows: Row[] = [];
    for await (const batch of batches) for (const values of batch) rows.push(named(keys, values.map(plain)));
    return rows;
  });
}
