import { type Database, scalar } from '../../../store/sqlite/database.js';
import { saveSetting, setting } from '../../../store/sqlite/settings.js';
import type { Layout } from '../schema/layout.js';
import type { Connection } from '../server/connection.js';

/*
 * A predecessor is a local database that this one may have been rebuilt from: any that had rows on the server before
 * this one's first push. Predecessors are looked up once and saved, so that later pushes can tell without asking the
 * server whether they send requests from a predecessor's span of time.
 */

/** What another database had pushed under one label. */
export interface Predecessor {
  readonly origin: string;
  readonly label: string;
  readonly firstMs: number;
  readonly lastMs: number;
  /** The highest version among its rows. If a higher version appears later, that database is still in use. */
  readonly version: number;
  /** A comparison is due, because we have since sent requests with its label and from its span of time. */
  isDue?: boolean;
  /** An earlier comparison showed that it read the same logs. The rows that showed this may be withdrawn by now. */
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

/** Returns undefined if the predecessors have not been looked up yet. */
export function savedPredecessors(db: Database, destination: string): Predecessor[] | undefined {
  const saved = setting(db, `predecessors:${destination}`);
  return saved === undefined ? undefined : JSON.parse(saved);
}

export function savePredecessors(db: Database, destination: string, predecessors: readonly Predecessor[]): void {
  saveSetting(db, `predecessors:${destination}`, JSON.stringify(predecessors));
}

const OVERLAPS = `SELECT count(*) FROM chunks
  WHERE id IN (SELECT value FROM json_each(?)) AND label = ? AND min_time <= ? AND max_time >= ?`;

/** Marks the comparisons that these chunks make due. Call it before sending them, so that a killed push loses none. */
export function recordOverlaps(db: Database, destination: string, chunkIds: readonly number[]): void {
  const predecessors = savedPredecessors(db, destination) ?? [];
  const overlapped = predecessors.filter(
    ({ isDue, label, firstMs, lastMs }) =>
      !isDue && scalar(db, OVERLAPS, JSON.stringify(chunkIds), label, lastMs, firstMs),
  );
  for (const predecessor of overlapped) predecessor.isDue = true;
  if (overlapped.length > 0) savePredecessors(db, destination, predecessors);
}
