import { ROLES, roleOfPath } from '../audience/roles.js';
import { hashOf } from '../audience/steps.js';
import { NumbersById } from '../text/typed-arrays.js';
import { perShape } from '../triage/path-shapes.js';
import { codeOfPath } from '../triage/site/path-codes.js';
import { originOf } from '../url/split.js';
import type { ValueRow } from './value-rows.js';

/*
 * What the site rules and the audience need to know of an ordinary path fits into three numbers, its notes. The parser
 * works them out while it has the text at hand, so that an import need not read its paths back in order to judge them.
 */

const [CODE, ROLE, HASH] = [0, 1, 2];
const NOTES_PER_PATH = 3;

function roleNumber(path: string): number {
  return ROLES.indexOf(roleOfPath(path));
}

const notesOfShape = perShape((shape) => ({ code: codeOfPath(shape), role: roleNumber(shape) }));

/** The notes of some rows of `paths`, for `PathNotes.add`. */
export function notesOfPaths(rows: readonly ValueRow[]): Int32Array {
  const notes = new Int32Array(NOTES_PER_PATH * rows.length);
  for (let i = 0, at = 0; i < rows.length; i++, at += NOTES_PER_PATH) {
    const row = rows[i];
    const raw = typeof row === 'string' ? row : String(row[0]);
    const path = raw.slice(originOf(raw)?.length ?? 0) || '/';
    const known = notesOfShape(raw);
    notes[at + CODE] = typeof row === 'string' ? (known?.code ?? codeOfPath(raw)) : 0;
    notes[at + ROLE] = known?.role ?? roleNumber(path);
    notes[at + HASH] = hashOf(path);
  }
  return notes;
}

/** The notes of stored paths, by id. All three are 0 for a path that has not been added. */
export class PathNotes {
  /** From triage/site/path-codes.ts. A path that is odd or needs decoding has none at first. */
  readonly codes = new NumbersById();
  /** Places in `ROLES`. */
  readonly roles = new NumbersById(Uint8Array);
  /** As `Step.path`, which is never 0. */
  readonly hashes = new NumbersById();

  /** `ids` begins with those of the rows that the notes were made from. */
  add(ids: ArrayLike<number>, notes: Int32Array): void {
    for (let i = 0, at = 0; at < notes.length; i++, at += NOTES_PER_PATH) {
      this.codes.set(ids[i], notes[at + CODE]);
      this.roles.set(ids[i], notes[at + ROLE]);
      this.hashes.set(ids[i], notes[at + HASH]);
    }
  }
}
