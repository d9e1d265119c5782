import { CHUNK_SPAN } from '../columns/line-ids.js';
import { all, type Database, scalar } from '../sqlite/database.js';

/*
 * Tells a reader that follows the database which requests are new. The greatest id is not enough: the last chunk of
 * each followed log grows, so a new request may have a lower id than an old one. But ids never change, and chunks grow
 * only at their end. So a reader remembers the last chunk, and the length of each chunk that is still growing.
 */

/** How far a reader has looked. It can be kept or sent as JSON. */
export interface ArrivalMark {
  readonly lastChunk: number;
  /** The number of lines seen in each chunk that may still grow, by the chunk's id. */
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

/** `ready` counts a chunk's complete lines. A line that is still being written does not count. */
const PROGRESS = `SELECT id, iif(provisional AND growing, 0, lines) AS ready, replaces, growing AS isIncomplete FROM chunks`;

/**
 * Returns the requests stored since a mark, and the mark for the next call. Each request is reported once, however
 * seldom this is called. Lines that are read again, by `--reread` or with another format, are not reported.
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

/** Returns a mark for the present moment. */
export function markArrivals(db: Database): ArrivalMark {
  const lastChunk = (): number => scalar(db, 'SELECT coalesce(max(id), 0) FROM chunks');
  return db.transaction(() => arrivalsSince(db, { lastChunk: lastChunk(), incomplete: {} }).mark)();
}
