import { REQUEST_ATTRIBUTES } from '../../query/attributes.js';
import { VIEW_COLUMN_NAMES } from '../../query/request-columns.js';
import { caughtUp } from './schema/replicas.js';

/*
 * A row is known by its time and by an id derived from the log's content. ReplacingMergeTree keeps the highest
 * version of each, the id also picks the shard, and readers use FINAL: so a row may be sent any number of times.
 * The SQL is what ClickHouse 18.16 and current versions both accept.
 */

export const TABLE = 'request_rows';
/** Starts the keys of `extra_keys` that hold added attributes. No logged key has a control character. */
export const HIDDEN = '\x01';
export const SHARD_TABLE = 'request_rows_local';
export const VIEWS = ['requests', 'findings'];
/** Later days do not fit the Date of old servers. The column only picks the partition. */
export const LAST_DAY = '2100-01-01';

const NEVER_NULL: Readonly<Record<string, string>> = { id: 'UInt64', time_ms: 'Int64' };

export const COLUMNS: Readonly<Record<string, string>> = {
  day: 'Date',
  ...Object.fromEntries(
    Object.entries(REQUEST_ATTRIBUTES).map(([name, { type }]) => [
      name,
      NEVER_NULL[name] ?? (type === 'text' ? 'Nullable(String)' : 'Nullable(Int64)'),
    ]),
  ),
  param_keys: 'Array(String)',
  param_values: 'Array(String)',
  extra_keys: 'Array(String)',
  extra_values: 'Array(String)',
  finding_rules: 'Array(String)',
  finding_places: 'Array(String)',
  finding_severities: 'Array(UInt8)',
  /** The rules behind the findings, and the local database and chunk that sent the row. */
  judged_by: 'String',
  origin: 'String',
  chunk: 'UInt64',
  version: 'UInt64',
  deleted: 'UInt8',
};

/** The columns of the `requests` view that are not stored as they are. */
const DERIVED: Readonly<Record<string, string>> = {
  time: "concat(replaceOne(toString(toDateTime(intDiv(time_ms, 1000)), 'UTC'), ' ', 'T'), 'Z')",
  duration_ms: 'duration_us / 1000',
  target_bytes: 'coalesce(unhex(target_hex), target)',
};

const DEFINITION = `(${Object.entries(COLUMNS)
  .map(([name, type]) => `\`${name}\` ${type}`)
  .join(', ')})`;
const KEYS = 'PARTITION BY toYYYYMM(day) ORDER BY (time_ms, id)';
const ENGINE = `ReplacingMergeTree(version) ${KEYS}`;

/** Where the tables are to be. */
export interface Plan {
  readonly database: string;
  readonly cluster?: string;
  readonly isReplicated: boolean;
}

/** What holds a shard's rows. Each server fills in `{shard}` and `{replica}` from its own macros. */
export function shardStatements({ database, cluster, isReplicated }: Plan, onCluster = ''): string[] {
  const engine = isReplicated
    ? `ReplicatedReplacingMergeTree('/clickhouse/logsieve/${cluster}/${database}/{shard}', '{replica}', version) ${KEYS}`
    : ENGINE;
  return [
    `CREATE DATABASE IF NOT EXISTS ${database}${onCluster}`,
    `CREATE TABLE IF NOT EXISTS ${database}.${SHARD_TABLE}${onCluster} ${DEFINITION} ENGINE = ${engine}`,
  ];
}

/** What pushes and readers use. */
export function frontStatements({ database, cluster, isReplicated }: Plan, onCluster = ''): string[] {
  const table = `${database}.${TABLE}`;
  const engine = cluster === undefined ? ENGINE : `Distributed('${cluster}', '${database}', '${SHARD_TABLE}', id)`;
  const columns = VIEW_COLUMN_NAMES.map((name) => (name in DERIVED ? `${DERIVED[name]} AS ${name}` : `\`${name}\``));
  // A view cannot know when its reader began, and must not fail just because a push is under way.
  const live = `deleted IN ${isReplicated ? caughtUp(database, cluster ? SHARD_TABLE : TABLE, 'now() - 3') : '(0)'}`;
  return [
    `CREATE DATABASE IF NOT EXISTS ${database}${onCluster}`,
    `CREATE TABLE IF NOT EXISTS ${table}${onCluster} ${DEFINITION} ENGINE = ${engine}`,
    `CREATE VIEW IF NOT EXISTS ${database}.requests${onCluster} AS SELECT ${columns.join(', ')} FROM ${table} FINAL WHERE ${live}`,
    `CREATE VIEW IF NOT EXISTS ${database}.findings${onCluster} AS
     SELECT id AS request_id, rule, arrayElement(['low', 'medium', 'high'], max(level)) AS severity
     FROM ${table} FINAL ARRAY JOIN finding_rules AS rule, finding_severities AS level WHERE ${live} GROUP BY id, rule`,
  ];
}
