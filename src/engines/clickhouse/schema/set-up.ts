import { errorMessage, LogsieveError, UsageError } from '../../../errors.js';
import type { Connection } from '../server/connection.js';
import { ClickHouseFault } from '../server/faults.js';
import { inspectLayout, type Layout } from './layout.js';
import { replicaSets } from './replicas.js';
import { type Cluster, writeShardMarkers } from './shards.js';
import { entryStatements, type Plan, SHARD_TABLE, shardStatements } from './tables.js';

/* Creates the tables for a push. Every statement can be repeated, so the next push finishes an interrupted set-up. */

async function runAll(servers: readonly Connection[], statements: readonly string[]): Promise<void> {
  for (const server of servers) for (const statement of statements) await server.command(statement);
}

/** Returns the reason why the shards cannot take rows yet, or undefined if they can. */
async function shardProblem(
  connection: Connection,
  plan: Plan,
  { name, shards }: Cluster,
): Promise<string | undefined> {
  if (!plan.isReplicated) {
    const [[count]] = await connection.rows(
      `SELECT count() FROM cluster('${name}', 'system', 'tables') WHERE database = '${plan.database}' AND name = '${SHARD_TABLE}'`,
    );
    return Number(count) < shards.length ? `Not every shard of "${name}" has the table` : undefined;
  }
  const sets = await replicaSets(connection, SHARD_TABLE, name);
  if (sets.length < shards.length) return `Not every replica of "${name}" has a replicated table`;
  const sizes = sets.map(({ size }) => size).sort((a, b) => a - b);
  const wanted = shards.map(({ replicas }) => replicas).sort((a, b) => a - b);
  if (new Set(sets.map(({ path }) => path)).size === shards.length && wanted.every((size, i) => sizes[i] >= size))
    return undefined;
  return `The servers of "${name}" do not replicate as its shards are laid out. The macro {shard} must be the same on the replicas of a shard, and differ between shards. Once it is, drop the new tables or name another database`;
}

/** ON CLUSTER needs ZooKeeper or Keeper. Without either, the statements go to each shard's own HTTP address. */
async function createOnCluster(
  [connection, ...named]: readonly Connection[],
  plan: Plan,
  cluster: Cluster,
): Promise<void> {
  const onCluster = ` ON CLUSTER '${cluster.name}'`;
  let failure: unknown;
  const tryOnCluster = (statements: readonly string[]): Promise<void> =>
    runAll([connection], statements).catch((error) => {
      if (!(error instanceof ClickHouseFault)) throw error;
      failure = error;
    });
  if (named.length === 0) await tryOnCluster(shardStatements(plan, onCluster));
  if (named.length > 0 || !plan.isReplicated) await runAll([connection, ...named], shardStatements(plan));
  const problem = await shardProblem(connection, plan, cluster);
  if (problem && !failure) throw new LogsieveError(`${problem}.`);
  if (problem) {
    const advice = plan.isReplicated
      ? 'Replicas need ZooKeeper or Keeper, distributed_ddl, and the macros {shard} and {replica}, and all must be running'
      : 'Name each other shard once with --shard URL';
    throw new LogsieveError(`${problem}, and ON CLUSTER failed. ${advice}.\n${errorMessage(failure)}`);
  }
  if (named.length === 0 && !failure) await runAll([connection], entryStatements(plan, onCluster));
  await runAll([connection, ...named], entryStatements(plan));
}

/** Returns the layout that a push will use, or throws if this account or --cluster does not fit it. */
export async function writableLayout(connection: Connection, named: string | undefined): Promise<Layout> {
  if (named !== undefined && !/^[\w.-]+$/.test(named))
    throw new UsageError(`"${named}" is no cluster name. Use one from the server's remote_servers.`);
  const layout = await inspectLayout(connection, named);
  const { cluster } = layout;
  if (layout.profile.readonly > 0)
    throw new LogsieveError(
      `This account may only read ${connection.name}. Push with one whose profile has readonly = 0.`,
    );
  if (named !== undefined && named !== cluster?.name) {
    throw new LogsieveError(
      `${connection.name} was set up ${cluster ? `with --cluster ${cluster.name}` : 'without --cluster'}. Leave that out, or name another database in the URL.`,
    );
  }
  return layout;
}

/**
 * Creates whatever is missing. The first server is the one to push to; the others are its shards, if they were named.
 */
export async function setUp(servers: readonly Connection[], layout: Layout, isSendingAll: boolean): Promise<void> {
  const [connection] = servers;
  const { cluster, isReplicated, isComplete } = layout;
  const plan = { database: connection.database, cluster: cluster?.name, isReplicated };
  if (!cluster) {
    if (!isComplete) await runAll([connection], entryStatements(plan));
    return;
  }
  if (!isComplete || (await shardProblem(connection, plan, cluster))) await createOnCluster(servers, plan, cluster);
  await writeShardMarkers(connection, layout, cluster, isSendingAll);
}
