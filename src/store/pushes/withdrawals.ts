import { chunkById } from '../chunks/chunks.js';
import { goneLines, type LineRange, rangesWithout } from '../chunks/gone-lines.js';
import { all, type Database, run, scalar } from '../sqlite/database.js';

/*
 * Works out which rows a ClickHouse server must delete. Pruned requests are meant to stay there. So a chunk that has
 * pruned lines is withdrawn line by line, and any other chunk as a whole.
 */

export interface Withdrawals {
  /** The chunks to withdraw as a whole. */
  readonly chunks: readonly number[];
  /** Single rows, by their chunk and the number of their line. */
  readonly lines: readonly (readonly [chunkId: number, line: number])[];
  /** Forgotten people whose pruned requests the server may have, in chunks up to `lastPruned`. */
  readonly sealedSubjects: readonly string[];
  readonly lastPruned: number;
  /** Whether the server must also erase the older versions of rows from its disks. */
  readonly purge: boolean;
  /** The state to record once the withdrawals have succeeded. */
  readonly counts: readonly { readonly id: number; readonly withdrawals: number | null }[];
  readonly lastErasure: number;
}

function numbered(db: Database, chunkId: number, ranges: readonly LineRange[]): [number, number][] {
  const firstLine = chunkById(db, chunkId)?.first_line ?? 0;
  return ranges.flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, i): [number, number] => [chunkId, firstLine + first + i]),
  );
}

export function pendingWithdrawals(db: Database, destination: string): Withdrawals {
  const counts = all<{ id: number; withdrawals: number | null; lines: number }>(
    db,
    `SELECT chunk_id AS id, c.withdrawals, c.lines FROM pushes p LEFT JOIN chunks c ON c.id = chunk_id
     WHERE destination = ? AND c.withdrawals IS NOT p.withdrawals`,
    destination,
  );
  const erasures = all<{ id: number; chunk_id: number | null; subject: string | null }>(
    db,
    'SELECT * FROM erasures WHERE destination = ? ORDER BY id',
    destination,
  );
  const chunks: number[] = [];
  const lines = counts.flatMap(({ id, lines: count }) => {
    const pruned = goneLines(db, id, 'pruned');
    if (pruned.length === 0) chunks.push(id);
    return pruned.length === 0 ? [] : numbered(db, id, rangesWithout(pruned, count - 1));
  });
  const forgotten = [...new Set(erasures.flatMap(({ chunk_id }) => chunk_id ?? []))].flatMap((id) =>
    numbered(db, id, goneLines(db, id, 'forgotten')),
  );
  return {
    chunks,
    lines: [...lines, ...forgotten],
    sealedSubjects: erasures.flatMap(({ subject }) => subject ?? []),
    lastPruned: scalar(db, "SELECT coalesce(max(chunk_id), 0) FROM gone_lines WHERE cause = 'pruned'"),
    purge: erasures.length > 0,
    counts,
    lastErasure: erasures.at(-1)?.id ?? 0,
  };
}

/**
 * Records that the withdrawals are done. The rest of each affected chunk is sent again. An erasure then only awaits its
 * purge.
 */
export function recordWithdrawals(db: Database, destination: string, { counts, lastErasure }: Withdrawals): void {
  const pushed = 'destination = @destination AND chunk_id = @id';
  db.transaction(() => {
    for (const { id, withdrawals } of counts) {
      if (withdrawals === null) run(db, `DELETE FROM pushes WHERE ${pushed}`, { destination, id });
      else
        run(db, `UPDATE pushes SET revision = -1, withdrawals = @withdrawals WHERE ${pushed}`, {
          destination,
          id,
          withdrawals,
        });
    }
    run(
      db,
      'UPDATE erasures SET chunk_id = NULL, subject = NULL WHERE destination = ? AND id <= ?',
      destination,
      lastErasure,
    );
  })();
}

export function recordPurge(db: Database, destination: string, { lastErasure }: Withdrawals): void {
  run(db, 'DELETE FROM erasures WHERE destination = ? AND id <= ?', destination, lastErasure);
}
