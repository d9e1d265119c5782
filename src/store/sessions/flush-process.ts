import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../sqlite/database.js';
import { walBytes } from '../sqlite/files.js';
import { setting } from '../sqlite/settings.js';
import { tryFlush, tryRest } from './journal.js';
import { WriteLock } from './write-lock.js';

/*
 * Left behind by a writer that ended while a reader still needed the old pages. It empties the WAL when that reader
 * is gone, which the reader itself cannot do if it is killed, is another program, or may only read.
 */

const [path, token] = process.argv.slice(2);

/** True when nothing is left to do, or a later writer has left a process of its own. */
function attempt(): boolean {
  const lock = new WriteLock(path);
  if (!lock.tryTake()) return false;
  const db = connect(path, { fileMustExist: true, timeout: 1000 });
  try {
    if (setting(db, 'flusher') !== token) return true;
    db.pragma('busy_timeout = 0');
    if (!tryFlush(db)) return false;
    tryRest(db);
    return true;
  } finally {
    db.close();
    lock.release();
  }
}

while (existsSync(path) && walBytes(path) > 0) {
  const started = performance.now();
  if (attempt()) break;
  // Opening a large WAL means reading all of it, so the pause grows with the cost.
  await sleep(Math.max(50, 20 * (performance.now() - started)));
}
