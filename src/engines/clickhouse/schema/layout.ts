import { LogsieveError } from '../../../errors.js';
import type { Connection } from '../server/connection.js';
import { Profile } from '../server/profile.js';
import { schemaVersionOf } from './migrations.js';
import { caughtUpCheck } from './replicas.js';
import { type Cluster, clusterNamed, requireShardMarkers } from './shards.js';
import { SHARD_TABLE, TABLE, VIEWS } from './tables.js';

/*
 * Finds out how the server stores the rows, from system tables that any account may read. A layout that cannot give
 * exact answers is refused.
 */

export interface Layout {
  readonly profile: Profile;
  /** The table's name, qualified with its database. */
  readonly table: string;
  /** Whether nothing has been set up yet. */
  readonly isNew: boolean;
  /** Whether every server that answered has the table and the views. */
  readonly isComplete: boolean;
  /** The lowest schema version of the table on the servers that answered. */
  readonly schemaVersion: number;
  readonly cluster?: Cluster;
  readonly isReplicated: boolean;
  /** SQL conditions for live rows and for withdrawn rows. Both make the query fail on a replica that lags. */
  readonly live: string;
  readonly withdrawn: string;
}

/** This many simultaneous queries each use their own connection, which a load balancer spreads over its servers. */
export const PROBES = 6;

const STORING_ENGINE = /^(?:Replicated|Shared)?ReplacingMergeTree$/;

interface ServerReport {
  /** Identifies the server, even among several on one machine. */
  readonly server: string;
  readonly now: number;
  readonly databaseEngine: string;
  /** The full engine of each table. */
  readonly tables: ReadonlyMap<string, string>;
  readonly schemaVersion: number;
}

async function askServer(connection: Connection): Promise<ServerReport> {
  const { database } = connection;
  const joined = (value: string, from: string): string =>
    `(SELECT arrayStringConcat(groupArray(${value}), '\\n') FROM system.${from})`;
  const [[host, path, now, databaseEngine, tables, columns]] = await connection.rows(
    `SELECT hostName() AS host, ${joined('metadata_path', "databases WHERE name = 'system'")} AS path, toUInt32(now()) AS clock,
       ${joined('engine', `databases WHERE name = '${database}'`)} AS kind,
       ${joined("concat(name, ' ', engine_full)", `tables WHERE database = '${database}'`)} AS engines,
       ${joined('name', `columns WHERE database = '${database}' AND table = '${TABLE}'`)} AS names`,
  );
  const pairs = [...String(tables).matchAll(/^(\w+) (.*)$/gm)];
  const names = String(columns).split('\n');
  return {
    server: `${host} ${path}`,
    now: Number(now),
    databaseEngine: String(databaseEngine),
    tables: new Map(pairs.map(([, name, engine]) => [name, engine])),
    // A table that does not exist yet is created with every column.
    schemaVersion: schemaVersionOf((name) => columns === '' || names.includes(name)),
  };
}

const engineName = (engine = ''): string => /^\w*/.exec(engine)?.[0] ?? '';

/** `planned` is the cluster that --cluster names, which counts only while the table does not exist. */
export async function inspectLayout(connection: Connection, planned?: string): Promise<Layout> {
  const { database } = connection;
  const refusal = (why: string): LogsieveError => new LogsieveError(`ClickHouse at ${connection.name} ${why}`);
  const profile = await Profile.of(connection);
  connection.settings = profile.settings();
  const reports = await Promise.all(Array.from({ length: PROBES }, () => askServer(connection)));
  const { tables, databaseEngine } = reports.find((each) => each.tables.has(TABLE)) ?? reports[0];
  const engine = engineName(tables.get(TABLE));
  const name = engine ? /^Distributed\('?([\w.-]+)/.exec(tables.get(TABLE) ?? '')?.[1] : planned;
  const storing = name === undefined ? engine : engineName(tables.get(SHARD_TABLE));
  const isShared = profile.isCloud || storing.startsWith('Shared');

  if (storing && !STORING_ENGINE.test(storing))
    throw refusal(`keeps its rows in a ${storing} table, which cannot replace them. Name a new database in the URL.`);
  if (!engine && name === undefined && tables.has(SHARD_TABLE))
    throw refusal(
      'is only a shard of a cluster. Use the server that you first pushed to, or push here with --cluster.',
    );
  if (isShared && name !== undefined) throw refusal('is ClickHouse Cloud, which has no shards. Leave --cluster out.');
  if (databaseEngine === 'Replicated' && !isShared) {
    throw refusal(
      'is a Replicated database, which is not supported. Name a new database in the URL, and push with --cluster.',
    );
  }
  const isBalanced = new Set(reports.map(({ server }) => server)).size > 1;
  if (isBalanced && name === undefined && !isShared && !storing.startsWith('Replicated')) {
    throw refusal(
      "is a load balancer in front of several servers, which would each hold only some requests. Use one server's address, or push to a new database with --cluster.",
    );
  }
  if (new Set(reports.flatMap((each) => each.tables.get(TABLE) ?? [])).size > 1 && !storing.startsWith('Replicated'))
    throw refusal("is a load balancer in front of servers whose tables differ. Use one server's address.");
  connection.settings = profile.settings(isShared ? 'shared storage' : name === undefined ? undefined : 'shards');
  const cluster = name === undefined ? undefined : await clusterNamed(connection, name);
  const hasReplicas = cluster?.shards.some(({ replicas }) => replicas > 1) ?? false;
  if (hasReplicas && storing === 'ReplacingMergeTree') {
    throw refusal(
      `has tables that are not replicated, on the cluster "${name}", whose shards have replicas. Each replica may hold other requests. Push to a new database with --cluster; docs/scaling.md shows how to copy the old rows.`,
    );
  }
  const isReplicated = hasReplicas || storing.startsWith('Replicated');
  const began = `toDateTime(${Math.max(...reports.map(({ now }) => now))})`;
  const zero = isReplicated && caughtUpCheck(database, cluster ? SHARD_TABLE : TABLE, began);
  const allHave = (table: string): boolean => reports.every((each) => each.tables.has(table));
  return {
    profile,
    table: `${database}.${TABLE}`,
    isNew: !engine && !tables.has(SHARD_TABLE),
    isComplete: [TABLE, ...VIEWS].every(allHave),
    schemaVersion: Math.min(...reports.map(({ schemaVersion }) => schemaVersion)),
    cluster,
    isReplicated,
    live: zero ? `deleted IN ${zero}` : 'deleted = 0',
    withdrawn: zero ? `deleted NOT IN ${zero}` : 'deleted = 1',
  };
}

export async function readableLayout(connection: Connection): Promise<Layout> {
  const layout = await inspectLayout(connection);
  if (layout.cluster) await requireShardMarkers(connection, layout, layout.cluster);
  return layout;
}
