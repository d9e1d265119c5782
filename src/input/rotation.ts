import { STDIN } from './sources.js';

/** What rotation adds to a file's name: a date or a Unix time, a number, and the ending of an archive. */
const ROTATION = /[._-]?(?:\d{4}-\d\d-\d\d|\d{6,})(?:[._-]\d+)?(?=[^/]*$)|(?:\.\d+)?(?:\.(?:gz|zst|bz2|xz|lz4))?$/g;

/** The name that all rotations of a log have in common. */
export function nameBeforeRotation(file: string): string {
  return file.replace(ROTATION, '');
}

export function areRotations(a: string, b: string): boolean {
  return a !== STDIN && nameBeforeRotation(a) === nameBeforeRotation(b);
}
