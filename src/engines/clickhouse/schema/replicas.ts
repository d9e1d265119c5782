import { setTimeout as sleep } from 'node:timers/promises';
import { LogsieveError } from '../../../errors.js';
import type { Connection } from '../connection.js';

/* Replicas copy from each other in the background, and a Distributed table asks any one replica of each shard. */

/**
 * A subquery that gives 0, or fails if the replica lacks an insert from before `moment`, or cannot know. Under IN it is
 * run by whichever replica answers, as part of the very query, and needs no setting and no table function.
 */
export function caughtUp(database: string, table: string, moment: string): string {
  const behind = [
    'is_readonly',
    'is_session_expired',
    `(inserts_in_queue > 0 AND inserts_oldest_time <= ${moment})`,
    `(absolute_delay > 0 AND now() - absolute_delay < ${moment})`,
    // Entries of the shared log that have not reached its queue. An empty log has both at 0.
    '(log_max_index > 0 AND log_pointer <= log_max_index)',
  ];
  return `(SELECT throwIf(countIf(NOT (${behind.join(' OR ')})) = 0) FROM system.replicas WHERE database = '${database}' AND table = '${table}')`;
}

/** The replicas that share one path in ZooKeeper or Keeper, and so hold the same rows. */
export interface ReplicaSet {
  readonly path: string;
  readonly size: number;
}

/** One for each shard that has the table, as told by one of its replicas. */
export async function replicaSets(connection: Connection, table: string, cluster?: string): Promise<ReplicaSet[]> {
  const rows = await connection.rows(
    `SELECT zookeeper_path, total_replicas FROM ${cluster ? `cluster('${cluster}', 'system', 'replicas')` : 'system.replicas'}
     WHERE database = '${connection.database}' AND table = '${table}'`,
  );
  return rows.map(([path, size]) => ({ path: String(path), size: Number(size) }));
}

const POLL_MS = 100;

/** Waits until every replica has done all that was asked of it so far. One that is down is not waited for. */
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
      // What its queue held once it had taken in the whole log. Other hosts' pushes keep adding to it.
      let tasks: string[] | undefined;
      for (; ; await sleep(POLL_MS, 0, { signal: connection.patience.signal })) {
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
