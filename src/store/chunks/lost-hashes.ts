import { saveLineHashes } from '../columns/columns.js';
import { type Database, run } from '../sqlite/database.js';

/** For line hashes that were lost to damage: marks them as lost with an empty array, or puts them back. */
export function replaceLineHashes(db: Database, chunkId: number, hashes: Uint32Array): void {
  saveLineHashes(db, chunkId, hashes);
  // Rows are known in ClickHouse by these hashes, so the next push must withdraw them before it sends them again.
  run(db, 'UPDATE chunks SET withdrawals = withdrawals + 1, growing = 0 WHERE id = ?', chunkId);
}
