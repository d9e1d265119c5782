import { statSync } from 'node:fs';
import type { LRUCache } from 'lru-cache';
import type { Database } from '../../../store/sqlite/database.js';
import { lastSerial } from '../../../store/sqlite/settings.js';
import type { Compiled } from '../sql/statement.js';
import { sizedCache } from './sized-cache.js';

/*
 * A pass over a dictionary, such as finding the route of each path, can cost more than counting a million requests, and
 * the explorer needs it on every click. So the process caches the results for as long as the database is unchanged.
 */

const MOST_BYTES = 96 * 2 ** 20;
/** A dictionary with fewer ids is quick to read, so its results are cached only for one snapshot. */
const LEAST_SHARED_IDS = 1000;

type Arrays = Readonly<Record<string, Uint8Array | Int32Array | Float64Array>>;

function newCache(): LRUCache<string, Arrays> {
  return sizedCache(MOST_BYTES, (arrays) => Object.values(arrays).reduce((sum, array) => sum + array.byteLength, 0));
}

let shared = { state: '', results: newCache() };

/**
 * Returns a text that changes whenever the database does. Every write raises the serial, and the file's metadata
 * reveals a different database under the same name.
 */
export function stateOf(db: Database): string | undefined {
  const file = statSync(db.name, { bigint: true, throwIfNoEntry: false });
  return file && [file.dev, file.ino, file.size, file.ctimeNs, lastSerial(db)].join();
}

/** Caches results by the SQL that produced them. Callers must not modify a result. */
export class ResultCache {
  readonly #ofSnapshot = newCache();
  readonly #ofProcess: LRUCache<string, Arrays>;

  constructor(state: string | undefined) {
    if (state && state !== shared.state) shared = { state, results: newCache() };
    this.#ofProcess = state ? shared.results : this.#ofSnapshot;
  }

  get<Result extends Arrays>(key: Compiled): Result | undefined {
    const name = JSON.stringify(key);
    return (this.#ofSnapshot.get(name) ?? this.#ofProcess.get(name)) as Result | undefined;
  }

  set(key: Compiled, idLimit: number, result: Arrays): void {
    // What `geo` gives depends on files that the SQL does not name.
    const lasts = idLimit >= LEAST_SHARED_IDS && !key.sql.includes('geo(');
    (lasts ? this.#ofProcess : this.#ofSnapshot).set(JSON.stringify(key), result);
  }
}
