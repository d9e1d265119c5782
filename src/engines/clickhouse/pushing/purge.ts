import { errorMessage, LogsieveError } from '../../../errors.js';
import { counted } from '../../../text/numbers.js';
import type { Layout } from '../schema/layout.js';
import { awaitReplicas, replicaSets } from '../schema/replicas.js';
import { SHARD_TABLE, TABLE } from '../schema/tables.js';
import type { Connection } from '../server/connection.js';
import { ClickHouseFault } from '../server/faults.js';

/* The older version of a withdrawn or replaced row stays on the server's disks until its partition is merged. */

/** Each replica repeats a merge by itself, which can take minutes for a large partition. */
const REPLICA_WAIT_MS = 600_000;

/** Counts the rows that are only older versions of other rows, for each month. Months are the table's partitions. */
async function outdatedRows(connection: Connection, { table }: Layout, origin: string): Promise<Map<number, number>> {
  const count = async (final: string): Promise<[number, number][]> =>
    (await connection.rows(
      `SELECT toYYYYMM(day) AS month, count() FROM ${table} ${final} WHERE origin = '${origin}' GROUP BY month`,
    )) as [number, number][];
  const current = new Map(await count('FINAL'));
  const surplus = (await count('')).map(([month, rows]): [number, number] => [month, rows - (current.get(month) ?? 0)]);
  return new Map(surplus.filter(([, rows]) => rows > 0));
}

/** Merges the partitions that hold older versions of rows, and checks that none is left on any shard or replica. */
export async function purge(
  servers: readonly Connection[],
  layout: Layout,
  origin: string,
  waitMs = REPLICA_WAIT_MS,
): Promise<void> {
  const [connection] = servers;
  const cluster = layout.cluster?.name;
  const table = cluster === undefined ? TABLE : SHARD_TABLE;
  const unfinished = (what: string, advice: string): LogsieveError =>
    new LogsieveError(
      `Everything was pushed and withdrawn, but the disks of ${connection.name} ${what} that must be erased. ${advice}`,
    );
  const sets = layout.isReplicated ? await replicaSets(connection, table, cluster) : [];
  // Any replica may answer the count, so the replicas must be in step before it is taken.
  const outdated = async (): Promise<Map<number, number>> => {
    await awaitReplicas(connection, sets, waitMs).catch((error) => {
      if (!(error instanceof LogsieveError)) throw error;
      throw unfinished('may still hold old rows', `${errorMessage(error)} Push again when that is mended.`);
    });
    return outdatedRows(connection, layout, origin);
  };
  const merge = async (on: readonly Connection[], onCluster = ''): Promise<void> => {
    for (const month of (await outdated()).keys())
      for (const server of on)
        await server.command(`OPTIMIZE TABLE ${connection.database}.${table}${onCluster} PARTITION ${month} FINAL`);
  };
  let failure = '';
  const noteFailure = (error: unknown): void => {
    if (!(error instanceof ClickHouseFault)) throw error;
    failure = `\n${error.message}`;
  };
  if (cluster === undefined) {
    await merge(servers);
  } else {
    // Either way can fail: ON CLUSTER needs a coordinator, and the servers that we know may not be all the shards.
    await merge(servers).catch(noteFailure);
    await merge([connection], ` ON CLUSTER '${cluster}'`).catch(noteFailure);
  }
  const left = [...(await outdated()).values()].reduce((sum, rows) => sum + rows, 0);
  if (left === 0) return;
  const advice = cluster === undefined ? 'Push again.' : 'Push again, and name each other shard with --shard URL.';
  throw unfinished(`still hold ${counted(left, 'old row')}`, advice + failure);
}
