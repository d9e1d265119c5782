import { all, column, type Database, scalar } from '../sqlite/database.js';
import { type Chunk, HEAD_LINES, headOf } from './chunks.js';

/*
 * Finds chunks among those that follow one parent. A directory of small files gives the root any number of children,
 * so no look-up here reads them all. Limits are written into the SQL, since binding one has SQLite plan it anew each time.
 */

/** A place in the tree of one label. */
export interface Fork {
  readonly parentId: number;
  readonly label: string;
}

const CHILDREN = 'FROM chunks WHERE parent_id = @parentId AND label = @label';
const FINISHED = `${CHILDREN} AND provisional = 0`;
const ABOVE_ANY_HEAD = Buffer.alloc(4 * HEAD_LINES + 1, 0xff);

export function hasChildren(db: Database, fork: Fork): boolean {
  return scalar(db, `SELECT EXISTS (SELECT 1 ${CHILDREN})`, fork) === 1;
}

export function someChildren(db: Database, fork: Fork, most: number): Chunk[] {
  return all(db, `SELECT * ${CHILDREN} LIMIT ${most}`, fork);
}

/** The lengths, up to `longest`, that provisional children have. Each step of the query jumps to the next. */
export function provisionalLengths(db: Database, fork: Fork, longest: number): number[] {
  if (scalar(db, `SELECT EXISTS (SELECT 1 ${CHILDREN} AND provisional = 1)`, fork) === 0) return [];
  return column(
    db,
    `WITH RECURSIVE lengths (n) AS (
       SELECT 0 UNION ALL SELECT (SELECT min(length) ${CHILDREN} AND provisional AND length > n) FROM lengths WHERE n < @longest
     ) SELECT n FROM lengths WHERE n BETWEEN 1 AND @longest`,
    { ...fork, longest },
  );
}

export function childrenWithHead(db: Database, fork: Fork, head: Buffer, provisional = false): Chunk[] {
  return all(db, `SELECT * ${CHILDREN} AND provisional = ${Number(provisional)} AND head = @head`, { ...fork, head });
}

export function hasChildWithFirstLine(db: Database, fork: Fork, firstHash: number): boolean {
  const head = headOf(Uint32Array.of(firstHash));
  const parameters = { parentId: fork.parentId, label: fork.label, head, end: Buffer.concat([head, ABOVE_ANY_HEAD]) };
  return scalar(db, `SELECT EXISTS (SELECT 1 ${FINISHED} AND head >= @head AND head < @end)`, parameters) === 1;
}

/** Some finished children whose head starts with `head` and is longer. */
export function childrenBeyond(db: Database, fork: Fork, head: Buffer, most: number): Chunk[] {
  const end = Buffer.concat([head, ABOVE_ANY_HEAD]);
  return all(db, `SELECT * ${FINISHED} AND head > @head AND head < @end LIMIT ${most}`, { ...fork, head, end });
}

/** The heads next to `head` in order. No other that differs from it has more first lines in common with it. */
export function neighbouringHeads(db: Database, fork: Fork, head: Buffer): Buffer[] {
  return [`SELECT max(head) ${FINISHED} AND head < @head`, `SELECT min(head) ${FINISHED} AND head > @head`]
    .map((sql) => scalar<Buffer | null>(db, sql, { ...fork, head }))
    .filter((found) => found !== null);
}

/** A twin number that no child with this first line has. */
export function nextTwin(db: Database, fork: Fork, firstHash: number): number {
  const sql = `SELECT coalesce(max(twin), 0) + 1 ${CHILDREN} AND first_hash = @firstHash AND twin > 0`;
  return scalar(db, sql, { ...fork, firstHash });
}

export interface FirstRequest {
  readonly chunkId: number;
  readonly options: string;
  readonly read_as: string;
  readonly time_ms: number;
  readonly client: string | null;
  readonly bytes: number | null;
  readonly path: string | null;
}

/** The first request of each child that is newer than the chunk `afterId`. */
export function firstRequests(db: Database, fork: Fork, afterId: number): FirstRequest[] {
  return all(
    db,
    `SELECT c.id AS chunkId, options, read_as, h.time_ms, address AS client, h.bytes, coalesce(p.shown, p.raw) AS path
     FROM chunks c NOT INDEXED
       CROSS JOIN hits h ON h.id = (SELECT min(id) FROM hits WHERE id >= c.id << 20)
       CROSS JOIN paths p ON p.id = h.path_id CROSS JOIN clients k ON k.id = h.client_id
     WHERE c.id > @afterId AND parent_id = @parentId AND label = @label AND requests > 0 ORDER BY c.id`,
    { ...fork, afterId },
  );
}
