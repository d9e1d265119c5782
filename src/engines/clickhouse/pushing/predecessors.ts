import { type Database, scalar } from '../../../store/sqlite/database.js';
import { saveSetting, setting } from '../../../store/sqlite/settings.js';
import type { Connection } from '../connection.js';
import type { Layout } from '../schema/layout.js';

/*
 * The databases that this one may have been rebuilt from: all that had rows on the server before its first push.
 * They are looked up once, so that a later push knows without asking whether it has sent anything in their time.
 */

/** What another database had pushed under one label. */
export interface Predecessor {
  readonly origin: string;
  readonly label: string;
  readonly firstMs: number;
  readonly lastMs: number;
  /** That of its newest row. A higher one means that it is still in use. */
  readonly version: number;
  /** Requests with its label and in its span of time have been sent since its rows were last compared with ours. */
  isDue?: boolean;
  /** It is known to have read the same logs. The rows that showed this may have been withdrawn since. */
  hasSameLogs?: boolean;
}

export async function findPredecessors(
  connection: Connection,
  { table, live }: Layout,
  ownOrigin: string,
): Promise<Predecessor[]> {
  const rows = await connection.rows(
    `SELECT origin, coalesce(label, '') AS name, min(time_ms), max(time_ms), max(version) FROM ${table}
     WHERE ${live} AND origin != '${ownOrigin}' GROUP BY origin, name`,
  );
  return rows.map(([origin, label, firstMs, lastMs, version]) => ({
    origin: String(origin),
    label: String(label),
    firstMs: Number(firstMs),
    lastMs: Number(lastMs),
    version: Number(version),
  }));
}

/** Undefined until they have been looked up. */
export function savedPredecessors(db: Database, destination: string): Predecessor[] | undefined {
  const saved = setting(db, `predecessors:${destination}`);
  return saved === undefined ? undefined : JSON.parse(saved);
}

export function savePredecessors(db: Database, destination: string, predecessors: readonly Predecessor[]): void {
  saveSetting(db, `predecessors:${destination}`, JSON.stringify(predecessors));
}

const OVERLAPS = `SELECT count(*) FROM chunks
  WHERE id IN (SELECT value FROM json_each(?)) AND label = ? AND min_time <= ? AND max_time >= ?`;

/** Recorded before the chunks are sent, so that the comparison stays due if the push is killed. */
export function recordOverlaps(db: Database, destination: string, chunkIds: readonly number[]): void {
  const predecessors = savedPredecessors(db, destination) ?? [];
  const overlapped = predecessors.filter(
    ({ isDue, label, firstMs, lastMs }) =>
      !isDue && scalar(db, OVERLAPS, JSON.stringify(chunkIds), label, lastMs, firstMs),
  );
  for (const predecessor of overlapped) predecessor.isDue = true;
  if (overlapped.length > 0) savePredecessors(db, destination, predecessors);
}
