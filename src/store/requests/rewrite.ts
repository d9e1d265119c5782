import { type ByteString, readBytes, toBuffer } from '../../text/bytes.js';
import { markChanged } from '../chunks/chunks.js';
import { rebuildColumns } from '../columns/columns.js';
import { DICTIONARIES, type DictionaryName, idLimit } from '../columns/dictionaries.js';
import { CHUNK_SPAN } from '../columns/line-ids.js';
import { all, type Database, first, prepared, run } from '../sqlite/database.js';

/*
 * Changes requests that are already stored. A dictionary value is shared, so it is never edited. The requests are
 * pointed to a new value instead.
 */

interface TextValue {
  readonly raw: ByteString;
  readonly reading: string;
}

/** For each dictionary, the columns from which its other columns can be computed. */
export interface StoredValues {
  readonly kind: {
    readonly method: string | null;
    readonly protocol: string | null;
    readonly status: number | null;
    readonly host: string | null;
    readonly foreign_target: number;
  };
  readonly client: { readonly address: string };
  readonly path: TextValue;
  readonly query: TextValue;
  readonly referer: TextValue;
  readonly agent: TextValue;
  readonly detail: {
    readonly raw: string | null;
    readonly user: string | null;
    readonly forwarded_for: string | null;
    readonly extra: string | null;
  };
}

export function storedValue<Name extends DictionaryName>(db: Database, name: Name, id: number): StoredValues[Name] {
  return first(db, `SELECT * FROM ${DICTIONARIES[name].table} WHERE id = ?`, id) as StoredValues[Name];
}

/** Returns an array by id, with 1 for each value that meets an SQL condition and passes a test. */
export function markValues<Name extends DictionaryName>(
  db: Database,
  name: Name,
  condition: string,
  test: (value: StoredValues[Name]) => boolean = () => true,
): Uint8Array {
  const marks = new Uint8Array(idLimit(db, name));
  const values = prepared(db, `SELECT * FROM ${DICTIONARIES[name].table} WHERE id > 0 AND ${condition}`).iterate();
  for (const value of values as Iterable<StoredValues[Name] & { id: number }>) marks[value.id] = Number(test(value));
  return marks;
}

/** Whether any value of a dictionary passes a test. */
export function hasValue<Name extends DictionaryName>(
  db: Database,
  name: Name,
  test: (value: StoredValues[Name]) => boolean,
): boolean {
  const values = prepared(db, `SELECT * FROM ${DICTIONARIES[name].table} WHERE id > 0`).iterate();
  for (const value of values as Iterable<StoredValues[Name]>) if (test(value)) return true;
  return false;
}

/** Whether the stored content of any rejected line passes a test. */
export function hasReject(db: Database, test: (content: ByteString) => boolean): boolean {
  const rejects = prepared(db, 'SELECT content FROM rejects').iterate();
  for (const { content } of rejects as Iterable<{ content: Buffer }>) if (test(readBytes(content))) return true;
  return false;
}

/** The index of a request's line in its chunk, and the new ids of the values that change. */
export type Repointed = readonly [line: number, ids: Partial<Record<DictionaryName, number>>];

/** Gives some requests of a chunk other values, and renews what is derived from the chunk's rows. */
export function repointRequests(db: Database, chunkId: number, requests: readonly Repointed[]): void {
  if (requests.length === 0) return;
  for (const [line, ids] of requests) {
    const columns = Object.keys(ids).map((name) => `${name}_id = ?`);
    run(db, `UPDATE hits SET ${columns} WHERE id = ?`, ...Object.values(ids), chunkId * CHUNK_SPAN + line);
  }
  rebuildColumns(db, chunkId);
  markChanged(db, chunkId);
}

const REJECTS_AT_ONCE = 1000;

/** Passes the stored content of each rejected line through `revise`, and returns how many lines changed. */
export function rewriteRejects(db: Database, revise: (content: ByteString) => ByteString): number {
  const sql = `SELECT id, content FROM rejects WHERE id > ? ORDER BY id LIMIT ${REJECTS_AT_ONCE}`;
  let changed = 0;
  for (let after: number | undefined = 0; after !== undefined; ) {
    const rejects: { id: number; content: Buffer }[] = all(db, sql, after);
    for (const { id, content } of rejects) {
      const revised = toBuffer(revise(readBytes(content)));
      if (!revised.equals(content))
        changed += run(db, 'UPDATE rejects SET content = ? WHERE id = ?', revised, id).changes;
    }
    after = rejects.at(-1)?.id;
  }
  return changed;
}
