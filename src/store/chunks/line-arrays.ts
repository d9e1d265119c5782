import { dropArrays, hasArray, loadArray, saveArray } from '../columns/chunk-arrays.js';
import { CHUNK_SPAN } from '../columns/line-ids.js';
import { DamageError, type Database, run } from '../sqlite/database.js';

/* The arrays that have an entry for every line of a chunk, whether or not the line has a row. */

/** The running hash after each line. Empty if they were lost to damage. */
export function lineHashes(db: Database, chunkId: number): Uint32Array {
  const { data, hasChecksum } = loadArray(db, chunkId, 'hashes');
  if (!hasChecksum) throw new DamageError(db.name);
  return new Uint32Array(data);
}

export function saveLineHashes(db: Database, chunkId: number, hashes: Uint32Array): void {
  saveArray(db, chunkId, 'hashes', hashes);
}

/** Replaces damaged running hashes: with an empty array to mark them as lost, or with the right ones from the log. */
export function replaceLineHashes(db: Database, chunkId: number, hashes: Uint32Array): void {
  saveLineHashes(db, chunkId, hashes);
  // The keys of rows in ClickHouse come from these hashes. So the next push must withdraw the rows and send them again.
  run(db, 'UPDATE chunks SET withdrawals = withdrawals + 1, growing = 0 WHERE id = ?', chunkId);
}

interface Sized {
  readonly id: number;
  readonly lines: number;
}

/**
 * Returns the hash of each line by itself. It is 0 for a line that release 1.0 or 1.1 stored, until an import meets
 * that line again.
 */
export function lineFingerprints(db: Database, { id, lines }: Sized): Uint32Array {
  const isStored = hasArray(db, id, 'fingerprints');
  return isStored ? new Uint32Array(loadArray(db, id, 'fingerprints').data) : new Uint32Array(lines);
}

export function saveFingerprints(db: Database, chunkId: number, fingerprints: Uint32Array): void {
  saveArray(db, chunkId, 'fingerprints', fingerprints);
}

/** The source of a line whose import was undone. No chunk has the id 0, so the line counts as new again. */
export const UNDONE = 1;

/**
 * Returns for each line where its request or rejected line is stored:
 * - 0: under the line's own id.
 * - Positive: nowhere, because the line repeats the line with this id.
 * - Negative: under its own id, as a copy of the row of the line whose id is the absolute value.
 */
export function lineSources(db: Database, { id, lines }: Sized): Float64Array {
  const isStored = hasArray(db, id, 'sources');
  return isStored ? new Float64Array(loadArray(db, id, 'sources').data) : new Float64Array(lines);
}

export function saveSources(db: Database, chunkId: number, sources: Float64Array): void {
  let [repeats, copies] = [0, 0];
  for (let i = 0; i < sources.length; i++) {
    if (sources[i] > 0) repeats++;
    else if (sources[i] < 0) copies++;
  }
  if (repeats + copies > 0) saveArray(db, chunkId, 'sources', sources);
  else dropArrays(db, chunkId, ['sources']);
  run(db, 'UPDATE chunks SET repeats = ?, copies = ? WHERE id = ?', repeats, copies, chunkId);
}

export function chunkOfLine(id: number): number {
  return Math.floor(id / CHUNK_SPAN);
}
