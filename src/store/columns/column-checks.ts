import { column, type Database, first, isDamage } from '../sqlite/database.js';
import { dropSetting, setting } from '../sqlite/settings.js';
import { type ArrayName, COLUMN_NAMES, hasArray, loadArray, type StoredArray, saveArray } from './chunk-arrays.js';
import { columnsOfRows, extentOf, pack } from './columns.js';

/* Holds a chunk's arrays against what they repeat: its columns against the rows, its line hashes against its record. */

/** The result of `read`, or undefined if it met damage. Inside a transaction, SQLite then refuses to write. */
export function unlessDamaged<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (isDamage(error)) return undefined;
    throw error;
  }
}

/** The chunk's columns, if they and its record say just what its rows say. */
export function soundColumns(db: Database, chunkId: number): Map<ArrayName, StoredArray> | undefined {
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

/** The chunk's line hashes, if they fit its record or are known to be lost. */
function soundHashes(db: Database, chunkId: number): StoredArray | undefined {
  return unlessDamaged(() => {
    const stored = loadArray(db, chunkId, 'hashes');
    if (stored.isSigned && stored.data.byteLength === 0) return stored;
    const sql = 'SELECT lines, first_hash, last_hash FROM chunks WHERE id = ?';
    const record = first<{ lines: number; first_hash: number; last_hash: number }>(db, sql, chunkId);
    if (!record || stored.data.byteLength !== 4 * record.lines) return undefined;
    const hashes = new Uint32Array(stored.data);
    const fits = hashes[0] === record.first_hash && hashes.at(-1) === record.last_hash;
    // Without a checksum, a wiped stretch still shows: hashes do not repeat.
    const isWiped = !stored.isSigned && hashes.some((hash, i) => hash === hashes[i - 1]);
    return fits && !isWiped ? stored : undefined;
  });
}

/** Those of a chunk's line arrays that are sound, and whether that is all that it should have. */
export function soundLineArrays(
  db: Database,
  chunkId: number,
): { arrays: Map<ArrayName, ArrayBuffer>; isWhole: boolean } {
  const sql = 'SELECT lines, repeats + copies AS marked FROM chunks WHERE id = ?';
  const { lines = 0, marked = 0 } = first<{ lines: number; marked: number }>(db, sql, chunkId) ?? {};
  const hashes = soundHashes(db, chunkId);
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

/** Format 1 allowed a chunk to go without its last column. */
function addDurations(db: Database, chunkId: number): void {
  if (!hasArray(db, chunkId, 'line') || hasArray(db, chunkId, 'duration')) return;
  saveArray(db, chunkId, 'duration', pack('duration', columnsOfRows(db, chunkId).duration));
}

export function hasUnsignedColumns(db: Database): boolean {
  return setting(db, 'unsigned-columns') !== undefined;
}

const CHUNKS_AT_ONCE = 256;

/**
 * Finishes the migration from format 1: gives checksums to the arrays that prove right. It is apart from the
 * migration's transaction so that a damaged chunk does not stop it, and starts again if it is cut short.
 */
export function signColumns(db: Database): void {
  if (!hasUnsignedColumns(db)) return;
  const ids = column<number>(db, 'SELECT id FROM chunks');
  for (let at = 0; at < ids.length; at += CHUNKS_AT_ONCE) {
    const arrays = ids.slice(at, at + CHUNKS_AT_ONCE).flatMap((id) => {
      unlessDamaged(() => addDurations(db, id));
      const sound = [...(soundColumns(db, id) ?? []), ['hashes', soundHashes(db, id)] as const];
      return sound.flatMap(([name, array]) => (array?.isSigned === false ? [{ id, name, data: array.data }] : []));
    });
    unlessDamaged(
      db.transaction(() => {
        for (const { id, name, data } of arrays) saveArray(db, id, name, new Uint8Array(data));
      }),
    );
  }
  dropSetting(db, 'unsigned-columns');
}
