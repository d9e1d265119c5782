import { maySeekSecret } from '../rules/files.js';
import { NO_PATH, type PathTraits, pathTraits } from './path-traits.js';

/*
 * Nearly all paths are ordinary pages and assets, whose traits fit into one number, the path's code. So millions of
 * paths take little memory, and the parser can compute each code during the import.
 */

const [ORDINARY, FRONT, CONTENT, PAGE, FILE] = [1, 2, 4, 8, 16];
const FLAG_BITS = 5;

/** Returns 0 if the traits do not fit into a code. */
export function codeOfTraits(traits: PathTraits): number {
  const { role, section, script, isContent, isFile, isFront, software, probe, login, secret } = traits;
  if (script || software || probe || login || secret || (role !== 'page' && role !== 'asset')) return 0;
  const flags = (isFront ? FRONT : 0) | (isContent ? CONTENT : 0) | (role === 'page' ? PAGE : 0) | (isFile ? FILE : 0);
  return (section << FLAG_BITS) | flags | ORDINARY;
}

/** Returns the code of a path that needs no decoding, or 0 if the rules have to look at it. */
export function codeOfPath(path: string): number {
  return maySeekSecret(path) ? 0 : codeOfTraits(pathTraits(path, undefined));
}

export function sectionOfCode(code: number): number {
  return code >> FLAG_BITS;
}

export function isFrontCode(code: number): boolean {
  return (code & FRONT) !== 0;
}

export function traitsOfCode(code: number): PathTraits {
  return {
    ...NO_PATH,
    role: code & PAGE ? 'page' : 'asset',
    section: sectionOfCode(code),
    isContent: (code & CONTENT) !== 0,
    isFile: (code & FILE) !== 0,
    isFront: isFrontCode(code),
  };
}
