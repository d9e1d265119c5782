import { statSync } from 'node:fs';
import type { Database } from '../../../store/sqlite/database.js';
import { lastSerial } from '../../../store/sqlite/settings.js';
import { Recent } from '../recent.js';
import type { Compiled } from '../statement.js';

/*
 * Working something out for every value of a dictionary, such as the route of each path, can cost more than counting
 * a million requests, and a server is asked for it on every click. So the process remembers the results, which are
 * arrays of numbers, for as long as the database stays exactly as it is.
 */

const MOST_BYTES = 96 * 2 ** 20;
/** Smaller dictionaries are read in no time, so their results last only for the snapshot. */
const LEAST_LENGTH = 1000;

type Arrays = Readonly<Record<string, Uint8Array | Int32Array>>;

let shared = { state: '', results: new Recent<Arrays>(MOST_BYTES) };

/** Every write raises the serial. The file's own marks tell apart another database that has taken its name. */
export function stateOf(db: Database): string | undefined {
  const file = statSync(db.name, { bigint: true, throwIfNoEntry: false });
  return file && [file.dev, file.ino, file.size, file.ctimeNs, lastSerial(db)].join();
}

/** Results by the SQL that they were made from. Nobody may change one. */
export class DictionaryMemory {
  readonly #own = new Recent<Arrays>(MOST_BYTES);
  readonly #lasting: Recent<Arrays>;

  constructor(state: string | undefined) {
    if (state && state !== shared.state) shared = { state, results: new Recent(MOST_BYTES) };
    this.#lasting = state ? shared.results : this.#own;
  }

  recall<Result extends Arrays>(made: Compiled): Result | undefined {
    const name = JSON.stringify(made);
    return (this.#own.get(name) ?? this.#lasting.get(name)) as Result | undefined;
  }

  keep(made: Compiled, idLimit: number, result: Arrays): void {
    // What `geo` gives depends on files that the SQL does not name.
    const lasts = idLimit >= LEAST_LENGTH && !made.sql.includes('geo(');
    const bytes = Object.values(result).reduce((total, array) => total + array.byteLength, 0);
    (lasts ? this.#lasting : this.#own).keep(JSON.stringify(made), result, bytes);
  }
}
