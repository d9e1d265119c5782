import { crc32 } from 'node:zlib';
import { DamageError, type Database, first, run } from '../sqlite/database.js';

/*
 * The arrays that a chunk keeps. SQLite notices damage to its own structures but not inside a long value, so each
 * array has a checksum, which is tested on every read. It starts from the array's id, to catch a misplaced one too.
 */

/** The order is part of the database format. */
export const COLUMN_NAMES = [
  'line',
  'time',
  'bytes',
  'kind',
  'client',
  'path',
  'query',
  'referer',
  'agent',
  'detail',
  'duration',
] as const;

export type ColumnName = (typeof COLUMN_NAMES)[number];

/** Unlike the columns, these have an entry for every line, and cannot be built again from the rows. */
export const LINE_ARRAYS = ['hashes', 'fingerprints', 'sources'] as const;
export type ArrayName = ColumnName | (typeof LINE_ARRAYS)[number];

const SLOTS: readonly ArrayName[] = ['hashes', ...COLUMN_NAMES, 'fingerprints', 'sources'];
const SLOTS_PER_CHUNK = 16;

function slotId(chunkId: number, name: ArrayName): number {
  return chunkId * SLOTS_PER_CHUNK + SLOTS.indexOf(name);
}

function checksumOf(id: number, data: Buffer): number {
  // zlib answers 0 for an empty buffer that has no address, whatever the start.
  return data.length === 0 ? id >>> 0 : crc32(data, id >>> 0);
}

export function saveArray(db: Database, chunkId: number, name: ArrayName, values: ArrayBufferView): void {
  const id = slotId(chunkId, name);
  const data = Buffer.from(values.buffer, values.byteOffset, values.byteLength);
  run(db, 'INSERT OR REPLACE INTO chunk_arrays VALUES (?, ?, ?)', id, data, checksumOf(id, data));
}

export interface StoredArray {
  readonly data: ArrayBuffer;
  /** False for an array from before checksums, which nothing vouches for. */
  readonly isSigned: boolean;
}

/** Throws a `DamageError` for an array that is missing or fails its checksum. */
export function loadArray(db: Database, chunkId: number, name: ArrayName): StoredArray {
  const id = slotId(chunkId, name);
  const sql = 'SELECT data, checksum FROM chunk_arrays WHERE id = ?';
  const { data, checksum } = first<{ data: unknown; checksum: number | null }>(db, sql, id) ?? {};
  if (!Buffer.isBuffer(data) || (checksum !== null && checksum !== checksumOf(id, data)))
    throw new DamageError(db.name);
  // Typed arrays need their bytes at an aligned offset.
  const whole = data.byteLength === data.buffer.byteLength ? data : new Uint8Array(data);
  return { data: whole.buffer as ArrayBuffer, isSigned: checksum !== null };
}

export function hasArray(db: Database, chunkId: number, name: ArrayName): boolean {
  return first(db, 'SELECT 1 FROM chunk_arrays WHERE id = ?', slotId(chunkId, name)) !== undefined;
}

export function dropArrays(db: Database, chunkId: number, names: readonly ArrayName[] = SLOTS): void {
  const ids = JSON.stringify(names.map((name) => slotId(chunkId, name)));
  run(db, 'DELETE FROM chunk_arrays WHERE id IN (SELECT value FROM json_each(?))', ids);
}

/** An SQL condition on `chunk_arrays` that selects these arrays of every chunk. */
export function isArray(names: readonly ArrayName[]): string {
  return `id % ${SLOTS_PER_CHUNK} IN (${names.map((name) => SLOTS.indexOf(name))})`;
}

/** Whether every array that has a checksum passes it. */
export function checksumsHold(db: Database): boolean {
  const sql = 'SELECT id, data, checksum FROM chunk_arrays WHERE checksum IS NOT NULL';
  for (const { id, data, checksum } of db.prepare<[], { id: number; data: Buffer; checksum: number }>(sql).iterate())
    if (checksum !== checksumOf(id, data)) return false;
  return true;
}
