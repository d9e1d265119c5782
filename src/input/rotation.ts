import { basename, extname } from 'node:path';
import { STDIN } from './sources.js';

/*
 * File names are judged by two rules. `nameBeforeRotation` is strict, because its answer alone can join two logs, and
 * `web-2.log` may be another server's. `mayBeCopyOf` is loose, because it only picks the files whose content is then
 * checked.
 */

/** What rotation adds to a file's name: a date or a Unix time, a number, and the extension of an archive. */
const ROTATION = /[._-]?(?:\d{4}-\d\d-\d\d|\d{6,})(?:[._-]\d+)?(?=[^/]*$)|(?:\.\d+)?(?:\.(?:gz|zst|bz2|xz|lz4))?$/g;

/** The name that all rotations of a log have in common. */
export function nameBeforeRotation(file: string): string {
  return file.replace(ROTATION, '');
}

export function areRotations(a: string, b: string): boolean {
  return a !== STDIN && nameBeforeRotation(a) === nameBeforeRotation(b);
}

/** Whether `name` is a log's name with any suffix, or with a number before its extension, as logrotate can put it. */
export function mayBeCopyOf(name: string, log: string): boolean {
  if (name.startsWith(log)) return /^[._-]/.test(name.slice(log.length));
  const extension = extname(log);
  const stem = basename(log, extension);
  const number = name.startsWith(stem) ? /^[._-]\d[\d_-]*/.exec(name.slice(stem.length))?.[0] : undefined;
  return number !== undefined && name.startsWith(stem + number + extension);
}
