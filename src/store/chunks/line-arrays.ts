import { CHUNK_SPAN } from '../columns/batch.js';
import { dropArrays, hasArray, loadArray, saveArray } from '../columns/chunk-arrays.js';
import { DamageError, type Database, run } from '../sqlite/database.js';

/* What a chunk keeps of each of its lines, whether or not the line has a row. */

/** The running hash after each line. Empty if they were lost to damage. */
export function lineHashes(db: Database, chunkId: number): Uint32Array {
  const { data, isSigned } = loadArray(db, chunkId, 'hashes');
  if (!isSigned) throw new DamageError(db.name);
  return new Uint32Array(data);
}

export function saveLineHashes(db: Database, chunkId: number, hashes: Uint32Array): void {
  saveArray(db, chunkId, 'hashes', hashes);
}

/** For running hashes that were lost to damage: marks them as lost with an empty array, or puts them back. */
export function replaceLineHashes(db: Database, chunkId: number, hashes: Uint32Array): void {
  saveLineHashes(db, chunkId, hashes);
  // Rows are known in ClickHouse by these hashes, so the next push must withdraw them before it sends them again.
  run(db, 'UPDATE chunks SET withdrawals = withdrawals + 1, growing = 0 WHERE id = ?', chunkId);
}

interface Sized {
  readonly id: number;
  readonly lines: number;
}

/** The hash of each line alone. It is 0 for a line that an earlier release stored and no import has met since. */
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
 * Where each line's request or rejected line is. 0: under the line's own id. Above 0: the line is a repeat, and this is
 * the id of the line that it repeats. Below 0: under its own id, as a copy of the line with the opposite id.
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
