import { LogsieveError } from '../../../errors.js';
import type { Connection } from '../server/connection.js';
import { TRUNCATES_ANSWERS } from '../server/profile.js';
import { LAST_DAY } from './tables.js';

/*
 * A row's id picks its shard, by the number and weights of the shards. If the shards change, a new version of a row
 * lands on another shard than the old version, and does not replace it. To notice that, each shard holds a marker: a
 * withdrawn row that records the weights. The markers reveal a changed cluster, a shard that lost its data, and two
 * shards that are the same server.
 */

export interface Cluster {
  readonly name: string;
  readonly shards: readonly { readonly weight: number; readonly replicas: number }[];
}

/** The Distributed table, and the condition for its withdrawn rows. */
type Rows = { readonly table: string; readonly withdrawn: string };

/** No request has this time. */
const MARK_TIME = Number.MIN_SAFE_INTEGER;
const IS_MARK = `time_ms = ${MARK_TIME}`;

export async function clusterNamed(connection: Connection, name: string): Promise<Cluster> {
  const rows = await connection.rows(
    `SELECT max(shard_weight), count() FROM system.clusters WHERE cluster = '${name}' GROUP BY shard_num ORDER BY shard_num`,
  );
  if (rows.length === 0) {
    throw new LogsieveError(
      `ClickHouse at ${connection.name} knows no cluster "${name}". Check remote_servers in its configuration.`,
    );
  }
  return { name, shards: rows.map(([weight, replicas]) => ({ weight: Number(weight), replicas: Number(replicas) })) };
}

const weightsOf = ({ shards }: Cluster): string => shards.map(({ weight }) => weight).join(', ');

/** Each shard takes the ids whose remainder, by the total weight, is from `first` to before `end`. */
function slotsOf({ shards }: Cluster): { shard: number; first: number; end: number }[] {
  let end = 0;
  return shards.flatMap(({ weight }, i) => {
    end += weight;
    return weight > 0 ? [{ shard: i + 1, first: end - weight, end }] : [];
  });
}

/**
 * A condition for rows that are on another shard than their id picks. It is false on a server that cannot find itself
 * in the cluster.
 */
function misplaced(cluster: Cluster): string {
  const slots = slotsOf(cluster);
  const here = `FROM system.clusters WHERE cluster = '${cluster.name}' AND is_local`;
  const shard = `multiIf(${slots.map(({ shard, end }) => `id % ${slots.at(-1)?.end} < ${end}, ${shard}`)}, 0)`;
  return `toUInt32(${shard}) NOT IN (SELECT toUInt32(shard_num) ${here}) AND toUInt8(deleted < 2) IN (SELECT toUInt8(is_local) ${here})`;
}

function changed(connection: Connection, { name }: Cluster, how: string): LogsieveError {
  return new LogsieveError(
    `The shards of the cluster "${name}" have changed since the first push to ${connection.name}: ${how}. Requests could be missing or count twice. Put the cluster back as it was, or push to a new database; docs/scaling.md shows how to copy the old rows.`,
  );
}

async function requirePlaced(connection: Connection, rows: Rows, cluster: Cluster, where: string): Promise<void> {
  const [[count]] = await connection.rows(`SELECT count() FROM ${rows.table} WHERE ${where} AND ${misplaced(cluster)}`);
  if (count) throw changed(connection, cluster, 'rows are on other shards than the cluster now sends them to');
}

/** Other shards answer under their own profile, and the settings that we send do not always override it. */
async function requireWholeAnswers(connection: Connection, { table }: Rows): Promise<void> {
  const [[cutting]] = await connection.rows(
    `SELECT count() FROM ${table} WHERE ${IS_MARK} AND deleted IN ${TRUNCATES_ANSWERS}`,
  );
  if (!cutting) return;
  throw new LogsieveError(
    `A shard of ${connection.name} answers under a profile with a limit whose overflow mode is not "throw", so an answer could be incomplete. Change the profile of the user that remote_servers names.`,
  );
}

/** Returns the shards that lack their marker. Release 1.0 wrote no markers. */
async function unmarkedShards(connection: Connection, rows: Rows, cluster: Cluster): Promise<number[]> {
  const marks = await connection.rows(
    `SELECT id, judged_by FROM ${rows.table} FINAL WHERE ${IS_MARK} AND ${rows.withdrawn}`,
  );
  const weights = marks.find(([, text]) => text !== weightsOf(cluster))?.[1];
  if (weights) throw changed(connection, cluster, `their weights were ${weights}, and are now ${weightsOf(cluster)}`);
  const ids = new Set(marks.map(([id]) => id));
  if (ids.size < marks.length) throw changed(connection, cluster, 'two of them hold the same rows');
  await Promise.all([requirePlaced(connection, rows, cluster, IS_MARK), requireWholeAnswers(connection, rows)]);
  return slotsOf(cluster).flatMap(({ shard, first }) => (ids.has(first) ? [] : [shard]));
}

/** Throws if only some shards have their marker. Returns false if none has. */
export async function requireShardMarkers(connection: Connection, rows: Rows, cluster: Cluster): Promise<boolean> {
  const unmarked = await unmarkedShards(connection, rows, cluster);
  if (unmarked.length === slotsOf(cluster).length) return false;
  if (unmarked.length === 0) return true;
  throw new LogsieveError(
    `Shard ${unmarked.join(' and ')} of the cluster "${cluster.name}" has lost the rows of ${connection.name}. Restore it, or run "logsieve push --all" on every host.`,
  );
}

/**
 * Writes the markers of new tables and of tables from release 1.0. With `isRefilling`, it also replaces lost markers.
 */
export async function writeShardMarkers(
  connection: Connection,
  rows: Rows,
  cluster: Cluster,
  isRefilling: boolean,
): Promise<void> {
  const isMarked = isRefilling
    ? (await unmarkedShards(connection, rows, cluster)).length === 0
    : await requireShardMarkers(connection, rows, cluster);
  if (isMarked) return;
  await requirePlaced(connection, rows, cluster, '1');
  // Replicated tables drop a block that they have seen before, so the version differs each time.
  const marks = slotsOf(cluster).map(
    ({ first }) => `('${LAST_DAY}', ${MARK_TIME}, ${first}, '${weightsOf(cluster)}', ${Date.now()}, 1)`,
  );
  await connection.command(`INSERT INTO ${rows.table} (day, time_ms, id, judged_by, version, deleted) VALUES ${marks}`);
}
