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

function withoutOrigin(raw: string): string {
  return raw.slice(originOf(raw)?.length ?? 0) || '/';
}

function roleNumber(raw: string): number {
  return ROLES.indexOf(roleOfPath(withoutOrigin(raw)));
}

/** As `Step.path`, which is never 0. */
export function hashOfPath(raw: string): number {
  return hashOf(withoutOrigin(raw));
}

const notesOfShape = perShape((shape) => ({ code: codeOfPath(shape), role: roleNumber(shape) }));

export function addNotesOfPath(row: ValueRow, notes: number[]): void {
  const raw = typeof row === 'string' ? row : String(row[0]);
  const known = notesOfShape(raw);
  notes.push(
    typeof row === 'string' ? (known?.code ?? codeOfPath(raw)) : 0,
    known?.role ?? roleNumber(raw),
    hashOfPath(raw),
  );
}

/** The notes of some rows of `paths`, for `PathNotes.add`. */
export function notesOfPaths(rows: readonly ValueRow[]): Int32Array {
  const notes: number[] = [];
  for (const row of rows) addNotesOfPath(row, notes);
  return new Int32Array(notes);
}

/** Stands for a code and a role that came too late for a place in the list of pairs. */
const UNLISTED = 2 ** 16 - 1;
/** A hash takes twice the room of the other notes, and the least work. So only this many are kept. */
const MOST_HASHES = 1_500_000;

/** The notes of stored paths, by id. Most paths share a few pairs of a code and a role, and take two bytes for theirs. */
export class PathNotes {
  /** It is 0 for a path whose hash has not been kept. */
  readonly hashes = new NumbersById();
  #hashCount = 0;
  /** The place of each path's pair in the two lists. */
  readonly #places = new NumbersById(Uint16Array);
  readonly #codes = [0];
  readonly #roles = [0];
  /** By role and code. */
  readonly #placeOfPair = ROLES.map(() => new Map<number, number>());
  readonly #unlistedCodes = new NumbersById();
  readonly #unlistedRoles = new NumbersById(Uint8Array);

  /** `ids` begins with those of the rows that the notes were made from. */
  add(ids: ArrayLike<number>, notes: Int32Array): void {
    for (let i = 0, at = 0; at < notes.length; i++, at += NOTES_PER_PATH) {
      this.#set(ids[i], notes[at + CODE], notes[at + ROLE]);
      if (++this.#hashCount <= MOST_HASHES || this.hashes.get(ids[i]) !== 0) this.hashes.set(ids[i], notes[at + HASH]);
    }
  }

  has(id: number): boolean {
    return this.#places.get(id) !== 0;
  }

  /** As in triage/site/path-codes.ts. A path that is odd has none, nor at first has one that needs decoding. */
  code(id: number): number {
    const place = this.#places.get(id);
    return place === UNLISTED ? this.#unlistedCodes.get(id) : this.#codes[place];
  }

  setCode(id: number, code: number): void {
    this.#set(id, code, this.role(id));
  }

  /** A place in `ROLES`. */
  role(id: number): number {
    const place = this.#places.get(id);
    return place === UNLISTED ? this.#unlistedRoles.get(id) : this.#roles[place];
  }

  #set(id: number, code: number, role: number): void {
    const place = this.#placeOfPair[role].get(code) ?? this.#list(code, role);
    this.#places.set(id, place);
    if (place !== UNLISTED) return;
    this.#unlistedCodes.set(id, code);
    this.#unlistedRoles.set(id, role);
  }

  #list(code: number, role: number): number {
    const place = this.#codes.length;
    if (place === UNLISTED) return place;
    this.#codes.push(code);
    this.#roles.push(role);
    this.#placeOfPair[role].set(code, place);
    return place;
  }
}
