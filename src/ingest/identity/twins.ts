import {
  childrenWithHead,
  type Fork,
  hasChildWithFirstLine,
  neighbouringHeads,
  nextTwin,
} from '../../store/chunks/chunk-tree.js';
import { headOf } from '../../store/chunks/chunks.js';
import { lineHashes } from '../../store/columns/columns.js';
import type { Database } from '../../store/sqlite/database.js';

/** For a new chunk: how many of its first lines also start other chunks, and a number that none of those has. */
export function twinOf(db: Database, fork: Fork, hashes: Uint32Array): { twin: number; shared: number } {
  if (!hasChildWithFirstLine(db, fork, hashes[0])) return { twin: 0, shared: 0 };
  const head = headOf(hashes);
  const siblings = [
    ...neighbouringHeads(db, fork, head).map((theirs) => new Uint32Array(new Uint8Array(theirs).buffer)),
    ...childrenWithHead(db, fork, head).map(({ id }) => lineHashes(db, id)),
  ];
  let shared = 0;
  for (const theirs of siblings) while (shared < hashes.length && hashes[shared] === theirs[shared]) shared++;
  return { twin: nextTwin(db, fork, hashes[0]), shared };
}
