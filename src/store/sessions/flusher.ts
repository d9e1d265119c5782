import { spawn } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { packageFile } from '../../package-files.js';
import type { Database } from '../sqlite/database.js';
import { walBytes } from '../sqlite/files.js';
import { describeHolders } from '../sqlite/lock-holders.js';
import { saveSetting } from '../sqlite/settings.js';
import type { WaitOptions } from '../sqlite/waiting.js';
import { tryFlush } from './journal.js';

/** A WAL shrinks back to this size. One that a reader has kept from shrinking is worth a warning. */
export const LARGE_WAL_BYTES = 256 * 2 ** 20;

const warned = new WeakSet<Database>();

/** For a writer that stays: empties a WAL that has grown large, or says once who keeps it from that. */
export function trimLargeWal(db: Database, { onWait }: WaitOptions): void {
  if (walBytes(db.name) <= LARGE_WAL_BYTES || tryFlush(db) || warned.has(db)) return;
  warned.add(db);
  onWait?.(`The -wal file beside ${db.name} will grow until ${describeHolders([db.name])} closes the database.`, true);
}

/** For a writer that ends while a reader still needs the old pages: starts flush-process.ts, and says so. */
export function leaveFlusher(db: Database, { onWait }: WaitOptions): void {
  const path = db.name;
  const token = String(Date.now());
  saveSetting(db, 'flusher', token);
  const script = fileURLToPath(packageFile('dist/store/sessions/flush-process.js'));
  spawn(process.execPath, [script, realpathSync(path), token], { cwd: '/', detached: true, stdio: 'ignore' })
    // Without it, the next command empties the WAL.
    .on('error', () => {})
    .unref();
  onWait?.(
    `${path} is being read by ${describeHolders([path])}. Until that ends, the latest changes are in the -wal file beside it, so copy it with "logsieve backup" only.`,
    walBytes(path) > LARGE_WAL_BYTES,
  );
}
