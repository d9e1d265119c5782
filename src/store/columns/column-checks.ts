import { column, type Database, first, isDamage } from '../sqlite/database.js';
import { dropSetting, setting } from '../sqlite/settings.js';
import { type ArrayName, COLUMN_NAMES, hasArray, loadArray, type StoredArray, saveArray } from './chunk-arrays.js';
import { columnsOfRows, extentOf, pack } from './columns.js';

/* Checks a chunk's packed columns against its rows, and its line hashes against its row in `chunks`. */

/**
 * Returns the result of `read`, or undefined if it met damage. After damage, SQLite refuses to write in the same
 * transaction.
 */
export function unlessDamaged<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (isDamage(error)) return undefined;
    throw error;
  }
}

/** Returns the chunk's columns if they, and its counts and times in `chunks`, agree with its rows. */
export function intactColumns(db: Database, chunkId: number): Map<ArrayName, StoredArray> | undefined {
  return unlessDamaged(() => {
    const hits = columnsOfRows(db, chunkId);
    const record = first<Record<string, unknown>>(db, 'SELECT * FROM chunks WHERE id = ?', chunkId);
    if (Object.entries(extentOf(hits)).some(([key, value]) => record?.[key] !== value)) return undefined;
    const arrays = new Map<ArrayName, StoredArray>();
    for (const name of hits.time.length === 0 ? [] : COLUMN_NAMES) {
      const stored = loadArray(db, chunkId, name);
      if (!Buffer.from(stored.data).equals(Buffer.from(pack(name, hits[name]).buffer))) return undefined;
      arrays.set(name, stored);
    }
    return arrays;
  });
}

/** Returns the chunk's line hashes if they agree with its row in `chunks`, or are marked as lost. */
function intactHashes(db: Database, chunkId: number): StoredArray | undefined {
  return unlessDamaged(() => {
    const stored = loadArray(db, chunkId, 'hashes');
    if (stored.hasChecksum && stored.data.byteLength === 0) return stored;
    const sql = 'SELECT lines, first_hash, last_hash FROM chunks WHERE id = ?';
    const record = first<{ lines: number; first_hash: number; last_hash: number }>(db, sql, chunkId);
    if (!record || stored.data.byteLength !== 4 * record.lines) return undefined;
    const hashes = new Uint32Array(stored.data);
    const fits = hashes[0] === record.first_hash && hashes.at(-1) === record.last_hash;
    // Even without a checksum, zeroed bytes can be noticed, because neighbouring hashes are never equal.
    const isWiped = !stored.hasChecksum && hashes.some((hash, i) => hash === hashes[i - 1]);
    return fits && !isWiped ? stored : undefined;
  });
}

/** Returns a chunk's undamaged line arrays, and whether none is damaged or missing. */
export function intactLineArrays(
  db: Database,
  chunkId: number,
): { arrays: Map<ArrayName, ArrayBuffer>; isWhole: boolean } {
  const sql = 'SELECT lines, repeats + copies AS marked FROM chunks WHERE id = ?';
  const { lines = 0, marked = 0 } = first<{ lines: number; marked: number }>(db, sql, chunkId) ?? {};
  const hashes = intactHashes(db, chunkId);
  const arrays = new Map<ArrayName, ArrayBuffer>(hashes ? [['hashes', hashes.data]] : []);
  let isWhole = hashes !== undefined;
  for (const [name, width, isNeeded] of [
    ['fingerprints', 4, false],
    ['sources', 8, marked > 0],
  ] as const) {
    if (!isNeeded && unlessDamaged(() => hasArray(db, chunkId, name)) === false) continue;
    const data = unlessDamaged(() => loadArray(db, chunkId, name).data);
    if (data?.byteLength === width * lines) arrays.set(name, data);
    else isWhole = false;
  }
  return { arrays, isWhole };
}

/** Release 1.0 could store a chunk without a column of durations. */
function addDurations(db: Database, chunkId: number): void {
  if (!hasArray(db, chunkId, 'line') || hasArray(db, chunkId, 'duration')) return;
  saveArray(db, chunkId, 'duration', pack('duration', columnsOfRows(db, chunkId).duration));
}

export function lacksChecksums(db: Database): boolean {
  return setting(db, 'unsigned-columns') !== undefined;
}

const CHUNKS_AT_ONCE = 256;

/**
 * Finishes the migration from release 1.0 by giving a checksum to each array that agrees with the rows. It runs outside
 * the migration's transaction, so that a damaged chunk cannot stop the migration. If it is interrupted, the next writer
 * runs it again.
 */
export function addMissingChecksums(db: Database): void {
  if (!lacksChecksums(db)) return;
  const ids = column<number>(db, 'SELECT id FROM chunks');
  for (let at = 0; at < ids.length; at += CHUNKS_AT_ONCE) {
    const arrays = ids.slice(at, at + CHUNKS_AT_ONCE).flatMap((id) => {
      unlessDamaged(() => addDurations(db, id));
      const intact = [...(intactColumns(db, id) ?? []), ['hashes', intactHashes(db, id)] as const];
      return intact.flatMap(([name, array]) => (array?.hasChecksum === false ? [{ id, name, data: array.data }] : []));
    });
    unlessDamaged(
      db.transaction(() => {
        for (const { id, name, data } of arrays) saveArray(db, id, name, new Uint8Array(data));
      }),
    );
  }
  dropSetting(db, 'unsigned-columns');
}
