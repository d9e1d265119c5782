import { LogsieveError } from '../../../errors.js';
import type { Connection, Settings } from '../connection.js';

/*
 * An account's profile can make the server give part of an answer as if it were all. So the profile is read first.
 * An account that may change settings overrides it; one with readonly=1 sends none, and is refused if it needs to.
 */

interface Requirement {
  readonly value: string;
  /** It does no harm while all of these limits are 0. */
  readonly limits?: readonly string[];
  /** It does no harm on other layouts. */
  readonly on?: 'shards' | 'shared storage';
}

const throwing = (...limits: string[]): Requirement => ({ value: 'throw', limits });

const REQUIRED: Readonly<Record<string, Requirement>> = {
  read_overflow_mode: throwing('max_rows_to_read', 'max_bytes_to_read'),
  read_overflow_mode_leaf: throwing('max_rows_to_read_leaf', 'max_bytes_to_read_leaf'),
  result_overflow_mode: throwing('max_result_rows', 'max_result_bytes'),
  group_by_overflow_mode: throwing('max_rows_to_group_by'),
  sort_overflow_mode: throwing('max_rows_to_sort', 'max_bytes_to_sort'),
  distinct_overflow_mode: throwing('max_rows_in_distinct', 'max_bytes_in_distinct'),
  set_overflow_mode: throwing('max_rows_in_set', 'max_bytes_in_set'),
  join_overflow_mode: throwing('max_rows_in_join', 'max_bytes_in_join'),
  transfer_overflow_mode: throwing('max_rows_to_transfer', 'max_bytes_to_transfer'),
  timeout_overflow_mode: throwing('max_execution_time'),
  timeout_overflow_mode_leaf: throwing('max_execution_time_leaf'),
  limit: { value: '0' },
  offset: { value: '0' },
  extremes: { value: '0' },
  use_query_cache: { value: '0' },
  empty_result_for_aggregation_by_empty_set: { value: '0' },
  aggregate_functions_null_for_empty: { value: '0' },
  format_tsv_null_representation: { value: '\\N' },
  output_format_tsv_crlf_end_of_line: { value: '0' },
  skip_unavailable_shards: { value: '0', on: 'shards' },
  distributed_group_by_no_merge: { value: '0', on: 'shards' },
  // Each replica must run the subquery that checks it.
  prefer_global_in_and_join: { value: '0', on: 'shards' },
  select_sequential_consistency: { value: '1', on: 'shared storage' },
};

const ON_SHARDS: Settings = {
  // Has another replica answer in the place of one that lags.
  max_replica_delay_for_distributed_queries: '1',
  // An insert is not done until every shard has it on disk. Current servers know the second name.
  insert_distributed_sync: '1',
  distributed_foreground_insert: '1',
  // A server that is down runs its ON CLUSTER statements when it is back.
  distributed_ddl_task_timeout: '30',
};
const ON_WRITING: Settings = { async_insert: '0' };

const DEFAULT_MOST_PARTITIONS = 100;

const NAMES = [
  ...Object.entries(REQUIRED).flatMap(([name, { limits = [] }]) => [name, ...limits]),
  ...Object.keys({ ...ON_SHARDS, ...ON_WRITING }),
  'readonly',
  'cloud_mode',
  'max_partitions_per_insert_block',
];

/** One row of one value, so that no limit on results cuts it, and no setting changes how it is written. */
const PROFILE = `SELECT arrayStringConcat(groupArray(concat(name, '=', value)), ' ') FROM system.settings
  WHERE name IN (${NAMES.map((name) => `'${name}'`)})`;

/** A subquery that gives 1 on a server where a limit would cut the answer short. */
export const CUTS_SHORT = `(SELECT ${Object.entries(REQUIRED)
  .flatMap(([name, { limits }]) =>
    limits
      ? `(countIf(name = '${name}' AND value != 'throw') > 0 AND countIf(name IN (${limits.map((limit) => `'${limit}'`)}) AND value != '0') > 0)`
      : [],
  )
  .join(' OR ')} FROM system.settings)`;

export class Profile {
  readonly #server: string;
  /** Those that this version of the server has. */
  readonly #values: ReadonlyMap<string, string>;

  private constructor(server: string, values: ReadonlyMap<string, string>) {
    this.#server = server;
    this.#values = values;
  }

  static async of(connection: Connection): Promise<Profile> {
    const pairs = String((await connection.rows(PROFILE))[0]?.[0]).matchAll(/(\w+)=(\S*)/g);
    const values = new Map([...pairs].map(([, name, value]) => [name, value]));
    if (!values.has('readonly')) {
      throw new LogsieveError(
        `ClickHouse at ${connection.name} cuts this account's results short. Remove "offset" and any overflow mode "break" from its profile.`,
      );
    }
    return new Profile(connection.name, values);
  }

  /** 1 forbids writing and settings; 2 forbids only writing. */
  get readonly(): number {
    return Number(this.#values.get('readonly'));
  }

  get isCloud(): boolean {
    return this.#values.get('cloud_mode') === '1';
  }

  /** How many months one insert may span. */
  get mostPartitions(): number {
    return Number(this.#values.get('max_partitions_per_insert_block')) || DEFAULT_MOST_PARTITIONS;
  }

  /** What to send with every statement, so that answers are whole. */
  settings(layout?: Requirement['on']): Settings {
    const required = Object.entries(REQUIRED).filter(
      ([name, { on }]) => this.#values.has(name) && (on === undefined || on === layout),
    );
    const isHarmful = ([name, { value, limits }]: [string, Requirement]): boolean =>
      this.#values.get(name) !== value && (limits?.some((limit) => Number(this.#values.get(limit)) > 0) ?? true);
    if (this.readonly === 1) {
      const harmful = required.find(isHarmful);
      if (!harmful) return {};
      const [name, { value }] = harmful;
      throw new LogsieveError(
        `ClickHouse at ${this.#server} gives this account ${name} = ${this.#values.get(name)}, with which an answer could be wrong or incomplete. Set it to ${value} in the account's profile, or use readonly = 2.`,
      );
    }
    const wanted = Object.entries({ ...(layout === 'shards' && ON_SHARDS), ...(this.readonly === 0 && ON_WRITING) });
    return Object.fromEntries([
      ...required.filter(isHarmful).map(([name, { value }]) => [name, value]),
      ...wanted.filter(([name]) => this.#values.has(name)),
    ]);
  }
}
