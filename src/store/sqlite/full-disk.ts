import { existsSync, statSync } from 'node:fs';
import { freeBytes, isWritable } from './files.js';

/** SQLite writes a page at a time, so a disk that has refused one has less room than this. */
const FULL_BYTES = 2 ** 20;

/** Where SQLite sorts, and builds a database anew (sqlite.org/tempfiles.html, section 5). */
function temporaryDirectory(): string {
  const { SQLITE_TMPDIR, TMPDIR } = process.env;
  const places = [SQLITE_TMPDIR, TMPDIR, '/var/tmp', '/usr/tmp', '/tmp'];
  return places.find((place) => place && isWritable(place) && statSync(place).isDirectory()) ?? '.';
}

/**
 * Says which disk is full, since SQLite does not. By now SQLite has deleted its temporary files, while the WAL has kept
 * its size. So the database's disk is to blame only if it is still full. For a temporary database, `path` is empty.
 */
export function fullDiskProblem(path: string): string {
  const directory = temporaryDirectory();
  const isOwnDisk =
    existsSync(path) && (statSync(path).dev === statSync(directory).dev || freeBytes(path) < FULL_BYTES);
  return isOwnDisk
    ? 'the disk is full. Free some space.'
    : `the temporary directory ${directory} is full. Free some space there, or name another in SQLITE_TMPDIR.`;
}
