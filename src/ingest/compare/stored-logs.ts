import { LRUCache } from 'lru-cache';
import { type Chunk, chunkById } from '../../store/chunks/chunks.js';
import { chunkOfLine, lineSources } from '../../store/chunks/line-arrays.js';
import { logsDuring } from '../../store/chunks/logs.js';
import type { Database } from '../../store/sqlite/database.js';
import { StoredLog } from './stored-log.js';

/**
 * A log is compared with its sources, and with this many other logs of its time. Thousands may cover the same second.
 */
const MOST_CONTEMPORARIES = 6;
/** Logs are cached, because the next log is mostly compared with the same contemporaries. */
const CACHED_LOGS = 64;

/** The stored logs of one label. */
export class StoredLogs {
  readonly #db: Database;
  readonly #label: string;
  readonly #logs = new LRUCache<number, StoredLog>({
    max: CACHED_LOGS,
    memoMethod: (id) => new StoredLog(this.#db, id),
  });
  readonly #logsByChunk = new Map<number, number | undefined>();

  constructor(db: Database, label: string) {
    this.#db = db;
    this.#label = label;
  }

  get(id: number): StoredLog {
    return this.#logs.memo(id);
  }

  /** Call this after changing a log's chunks. */
  invalidate({ id }: StoredLog): void {
    this.#logs.delete(id);
  }

  /** The logs whose lines a log repeats. */
  sourcesOf(log: StoredLog): StoredLog[] {
    const ids = new Set<number>();
    for (const chunk of log.chunks) for (const id of this.linesBySource(chunk, 'repeats').keys()) ids.add(id);
    return [...ids].map((id) => this.get(id));
  }

  contemporariesOf({ id, span }: StoredLog): StoredLog[] {
    const ids = logsDuring(this.#db, this.#label, span, MOST_CONTEMPORARIES + 1);
    return ids.flatMap((other) => (other === id ? [] : this.get(other)));
  }

  /** The indexes of a chunk's repeats or copies, grouped by the id of the log that holds their source. */
  linesBySource(chunk: Chunk, kind: 'repeats' | 'copies'): Map<number, number[]> {
    const byLog = new Map<number, number[]>();
    const sources = chunk[kind] > 0 ? lineSources(this.#db, chunk) : [];
    for (let i = 0; i < sources.length; i++) {
      // A repeat stores the id of its source, and a copy stores that id negated.
      const source = kind === 'repeats' ? sources[i] : -sources[i];
      const logId = source > 0 ? this.#logOf(chunkOfLine(source)) : undefined;
      if (logId !== undefined && !byLog.get(logId)?.push(i)) byLog.set(logId, [i]);
    }
    return byLog;
  }

  #logOf(chunkId: number): number | undefined {
    if (!this.#logsByChunk.has(chunkId)) this.#logsByChunk.set(chunkId, chunkById(this.#db, chunkId)?.log_id);
    return this.#logsByChunk.get(chunkId);
  }
}
