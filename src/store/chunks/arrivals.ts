import { CHUNK_SPAN } from '../columns/batch.js';
import { all, type Database, scalar } from '../sqlite/database.js';

/*
 * For readers that follow the database. Ids alone cannot say what is new, because the last chunk of each followed log
 * grows, and so a new request may have a lower id than an old one. Ids never change, though, and chunks grow only at
 * their end: it is enough to remember the last chunk, and how far each incomplete one had got.
 */

/** How far a reader has looked. It can be kept or sent as JSON. */
export interface ArrivalMark {
  readonly lastChunk: number;
  /** By the id of each chunk that may gain lines, how many it had. */
  readonly incomplete: Readonly<Record<number, number>>;
}

export interface Arrivals {
  /** The first and last id of each run of new lines, in order. Ids that belong to no request may be among them. */
  readonly ranges: [firstId: number, lastId: number][];
  readonly mark: ArrivalMark;
}

interface Progress {
  readonly id: number;
  readonly ready: number;
  readonly replaces: number | null;
  readonly isIncomplete: number;
}

/** A line that a follower has seen only the start of is not ready. */
const PROGRESS = `SELECT id, iif(provisional AND growing, 0, lines) AS ready, replaces, growing AS isIncomplete FROM chunks`;

/**
 * The requests stored since a mark, and the mark to ask with next. Each arrives once, however seldom one asks.
 * Repairs of known lines (a reread, or rejected lines tried with another format) are no arrivals.
 */
export function arrivalsSince(db: Database, { lastChunk, incomplete }: ArrivalMark): Arrivals {
  const chunks = all<Progress>(
    db,
    `${PROGRESS} WHERE id > ? UNION ${PROGRESS} WHERE growing
     UNION ${PROGRESS} WHERE id IN (SELECT key + 0 FROM json_each(?))`,
    lastChunk,
    JSON.stringify(incomplete),
  ).sort((a, b) => a.id - b.id);
  const ranges: Arrivals['ranges'] = [];
  const reached: Record<number, number> = {};
  for (const { id, ready, replaces, isIncomplete } of chunks) {
    // A request that arrived on an unfinished line does not arrive again when the line is finished.
    const repeated = replaces !== null && replaces <= lastChunk && incomplete[replaces] !== 0 ? 1 : 0;
    const seen = id > lastChunk ? repeated : (incomplete[id] ?? ready);
    if (ready > seen) ranges.push([id * CHUNK_SPAN + seen, id * CHUNK_SPAN + ready - 1]);
    if (isIncomplete) reached[id] = Math.max(seen, ready);
  }
  return { ranges, mark: { lastChunk: Math.max(lastChunk, chunks.at(-1)?.id ?? 0), incomplete: reached } };
}

/** A mark after which nothing has been stored yet. */
export function markArrivals(db: Database): ArrivalMark {
  const lastChunk = (): number => scalar(db, 'SELECT coalesce(max(id), 0) FROM chunks');
  return db.transaction(() => arrivalsSince(db, { lastChunk: lastChunk(), incomplete: {} }).mark)();
}
