import { statSync } from 'node:fs';
import type { ClickHouseOptions } from '../../engines/clickhouse/connection.js';
import { UsageError } from '../../errors.js';
import {
  abortSignal,
  boolean,
  callback,
  checked,
  count,
  isRecord,
  listOf,
  record,
  type Shape,
  text,
  texts,
} from '../../options.js';
import type { ParseOptions } from '../../parse/options.js';
import type { WaitOptions } from '../../store/sqlite/waiting.js';
import type { CustomRule } from '../../triage/rule-set.js';

export interface Logs extends ParseOptions {
  readonly paths: string | readonly string[];
  /** Told of a log that cannot be read, and the answer is then of the others. Without this, the call fails. */
  readonly onProblem?: (message: string) => void;
  /** Stops the reading of the logs, and the call then fails. */
  readonly signal?: AbortSignal;
}

/** What holds for every operation of one `Logsieve`. */
export interface LogsieveOptions {
  /** The path of the database. An import creates it if need be. */
  readonly db?: string;
  /** Logs to read in place of a database, as `import` takes them. Each call reads them again, and leaves no file behind. */
  readonly from?: string | readonly string[] | Logs;
  /** A server to read from instead of the database, and for `push` to send to. */
  readonly clickhouse?: ClickHouseOptions;
  /** `.mmdb` files for the `country` and `asn` dimensions. */
  readonly geoip?: readonly string[];
  /** The zone in which times are read and shown. By default UTC. */
  readonly timezone?: string;
  /** Triage rules of your own. By default those that the database was last judged with; `[]` drops them. */
  readonly rules?: readonly CustomRule[];
  /** How long an operation that reads may wait for a writer. The others take this as an option. By default ten minutes. */
  readonly waitMs?: number;
  /** The application's own patterns for the `route` dimension, such as `/users/:name`. The first that fits wins. */
  readonly routes?: readonly string[];
  /** False keeps the operations that show findings from judging the requests again, so that they never write. */
  readonly renewFindings?: boolean;
  /** Told what a person should know beside an answer, such as why it is empty, or what was left out of it. */
  readonly onNote?: (message: string) => void;
}

export const DEFAULT_DATABASE = './logsieve.db';

export const PARSE: Shape<ParseOptions> = {
  logFormat: text,
  dateFormat: text,
  timeFormat: text,
  datetimeFormat: text,
  logTimezone: text,
  fallback: text,
  fallbacks: listOf(record),
  trustedProxies: texts,
  anonymize: boolean,
  redactParams: (value, name) => (value === false ? false : texts(value, name)),
  keepSecrets: boolean,
};

const LOGS: Shape<Logs> = { paths: texts, ...PARSE, onProblem: callback, signal: abortSignal };

const SERVER: Shape<ClickHouseOptions> = { url: text, user: text, password: text };

export const SETTINGS: Shape<LogsieveOptions> = {
  db: text,
  clickhouse: (value) =>
    checked(SERVER, (typeof value === 'string' ? { url: value } : value) as ClickHouseOptions, 'clickhouse option'),
  from: (value) =>
    checked(LOGS, (isRecord(value) ? { paths: [], ...value } : { paths: value }) as Logs, 'option of "from"'),
  geoip: texts,
  timezone: text,
  rules: listOf(record),
  waitMs: count,
  routes: texts,
  renewFindings: boolean,
  onNote: callback,
};

/** How an operation waits that is only asked to read. It speaks of a wait once that is long. */
export function waitingOf({ waitMs, onNote }: LogsieveOptions): WaitOptions {
  return { waitMs, onWait: (message, isLong) => isLong && onNote?.(message) };
}

export function databasePath({ db, from }: LogsieveOptions): string {
  if (from) throw new UsageError('This needs a database, so it cannot be used with --from. Import the logs first.');
  if (db === undefined) throw new UsageError('Name a database with "db", or a server with "clickhouse".');
  if (db.trim() === '' || db === ':memory:' || statSync(db, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`--db takes the path of a file, such as ${DEFAULT_DATABASE}, not "${db}".`);
  return db;
}
