import type { LoggedRequest } from '../../parse/parse-stream.js';
import { type ChunkOptions, optionsOf } from '../../store/chunks/chunk-options.js';
import { type Fork, firstRequests } from '../../store/chunks/chunk-tree.js';
import { type Chunk, chunkById } from '../../store/chunks/chunks.js';
import type { Database } from '../../store/sqlite/database.js';
import { MINUTE } from '../../time/calendar.js';

/** Any two time zones differ by a multiple of this. */
export const ZONE_STEP_MS = 15 * MINUTE;
/** Of the logs that start alike, the latest few are tried. */
const MOST_ALIKE = 4;

/** From the most telling to the least, since the client may have been read in another way, and the size may be cut. */
function keysOf(
  { time_ms, client, bytes }: Pick<LoggedRequest, 'time_ms' | 'client' | 'bytes'>,
  path: string | null,
): string[] {
  const key = `${time_ms % ZONE_STEP_MS} ${path}`;
  return [`${key} ${client} ${bytes}`, `${key} ${client}`, key];
}

/** Finds, among very many logs, those that an input which ends inside its first request may be the start of. */
export class FirstRequests {
  readonly #db: Database;
  readonly #fork: Fork;
  readonly #chunkIds = new Map<string, number[]>();
  /** Every way in which those logs were read. */
  readonly #options = new Map<string, ChunkOptions>();
  #lastId = 0;

  constructor(db: Database, fork: Fork) {
    this.#db = db;
    this.#fork = fork;
  }

  candidates(read: (options: ChunkOptions) => LoggedRequest | undefined): Chunk[] {
    for (const first of firstRequests(this.#db, this.#fork, this.#lastId)) {
      for (const key of keysOf(first, first.path))
        this.#chunkIds.set(key, [first.chunkId, ...(this.#chunkIds.get(key) ?? [])].slice(0, MOST_ALIKE));
      this.#options.set(first.options + first.read_as, optionsOf(first));
      this.#lastId = first.chunkId;
    }
    const ids = [...this.#options.values()].flatMap((options) => {
      const request = read(options);
      const keys = request ? keysOf(request, request.target?.split('?')[0] ?? null) : [];
      return keys.flatMap((key) => this.#chunkIds.get(key) ?? []);
    });
    return [...new Set(ids)].flatMap((id) => chunkById(this.#db, id) ?? []);
  }
}
