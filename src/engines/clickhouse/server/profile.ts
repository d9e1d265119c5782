import { LogsieveError } from '../../../errors.js';
import type { Connection, Settings } from './connection.js';

/*
 * Some settings in an account's profile make the server return part of an answer without saying so. The profile is
 * therefore read first, and such settings are overridden. An account with readonly = 1 may not override them, so it is
 * refused instead.
 */

interface Requirement {
  readonly value: string;
  /** Another value is harmless while all of these limits are 0. */
  readonly limits?: readonly string[];
  /** Another value is harmless except on this layout. */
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
  // Makes the server choose another replica when one lags.
  max_replica_delay_for_distributed_queries: '1',
  // Makes an insert wait until every shard has stored it. Current servers use the second name.
  insert_distributed_sync: '1',
  distributed_foreground_insert: '1',
  // The wait can be short, because a server that is down runs its ON CLUSTER statements when it is back.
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

/** Returns a single value, so that no result limit can cut the answer and no setting changes its spelling. */
const PROFILE = `SELECT arrayStringConcat(groupArray(concat(name, '=', value)), ' ') FROM system.settings
  WHERE name IN (${NAMES.map((name) => `'${name}'`)})`;

/** A subquery that gives 1 on a server where a limit would cut the answer short. */
export const TRUNCATES_ANSWERS = `(SELECT ${Object.entries(REQUIRED)
  .flatMap(([name, { limits }]) =>
    limits
      ? `(countIf(name = '${name}' AND value != 'throw') > 0 AND countIf(name IN (${limits.map((limit) => `'${limit}'`)}) AND value != '0') > 0)`
      : [],
  )
  .join(' OR ')} FROM system.settings)`;

export class Profile {
  readonly #server: string;
  /** The values of the settings that this version of the server has. */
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

  /** The settings to send with every statement, so that answers are complete. */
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
