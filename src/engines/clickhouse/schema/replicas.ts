import { setTimeout as sleep } from 'node:timers/promises';
import { LogsieveError } from '../../../errors.js';
import type { Connection } from '../server/connection.js';

/* Replicas copy from each other in the background, and a Distributed table asks any one replica of each shard. */

/**
 * A subquery that gives 0 on a replica that has every insert made before `moment`, and fails on any other. Used after
 * IN, it runs on whichever replica answers the query, and needs no special setting or right.
 */
export function caughtUpCheck(database: string, table: string, moment: string): string {
  const behind = [
    'is_readonly',
    'is_session_expired',
    `(inserts_in_queue > 0 AND inserts_oldest_time <= ${moment})`,
    `(absolute_delay > 0 AND now() - absolute_delay < ${moment})`,
    // The shared log has entries that have not reached this replica's queue. In an empty log, both numbers are 0.
    '(log_max_index > 0 AND log_pointer <= log_max_index)',
  ];
  return `(SELECT throwIf(countIf(NOT (${behind.join(' OR ')})) = 0) FROM system.replicas WHERE database = '${database}' AND table = '${table}')`;
}

/** The replicas that share one path in ZooKeeper or Keeper, and so hold the same rows. */
export interface ReplicaSet {
  readonly path: string;
  readonly size: number;
  /** How many of the replicas are running. */
  readonly active: number;
}

/** Returns one set for each shard that has the table, as one of the shard's replicas reports it. */
export async function replicaSets(connection: Connection, table: string, cluster?: string): Promise<ReplicaSet[]> {
  const rows = await connection.rows(
    `SELECT zookeeper_path, total_replicas, active_replicas FROM ${cluster ? `cluster('${cluster}', 'system', 'replicas')` : 'system.replicas'}
     WHERE database = '${connection.database}' AND table = '${table}'`,
  );
  return rows.map(([path, size, active]) => ({ path: String(path), size: Number(size), active: Number(active) }));
}

const POLL_MS = 100;

/** Waits until every replica has finished the tasks that exist now. Fails at once if a replica is down. */
export async function awaitReplicas(connection: Connection, sets: readonly ReplicaSet[], ms: number): Promise<void> {
  const nodes = async (path: string): Promise<Map<string, string>> => {
    const quoted = path.replace(/['\\]/g, '\\$&');
    const rows = await connection.rows(`SELECT name, value FROM system.zookeeper WHERE path = '${quoted}'`);
    return new Map(rows.map(([name, value]) => [String(name), String(value)]));
  };
  const end = performance.now() + ms;
  for (const { path } of sets) {
    const lastEntry = [...(await nodes(`${path}/log`)).keys()].sort().at(-1) ?? 'log--1';
    for (const replica of (await nodes(`${path}/replicas`)).keys()) {
      const problem = (what: string): LogsieveError => new LogsieveError(`The replica "${replica}" ${what}.`);
      // The tasks in the replica's queue once it has read the whole log. Tasks that other hosts add later are ignored.
      let tasks: string[] | undefined;
      for (; ; await sleep(POLL_MS, 0, { signal: connection.retryPolicy.signal })) {
        const state = await nodes(`${path}/replicas/${replica}`);
        if (!state.has('is_active')) throw problem('is down');
        if (Number(state.get('log_pointer')) > Number(lastEntry.slice('log-'.length))) {
          const queue = await nodes(`${path}/replicas/${replica}/queue`);
          tasks = (tasks ?? [...queue.keys()]).filter((task) => queue.has(task));
          if (tasks.length === 0) break;
        }
        if (performance.now() > end) throw problem('has not caught up');
      }
    }
  }
}
