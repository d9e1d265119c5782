import { ADDED_ATTRIBUTES, ATTRIBUTES, type AttributeName, REQUEST_ATTRIBUTES } from '../../../query/attributes.js';
import { attribute } from '../../../query/expression.js';
import type { Value } from '../../../query/question.js';
import type { DictionaryName } from '../../../store/columns/batch.js';
import { DamageError, type Database, scalar } from '../../../store/sqlite/database.js';
import { Statement } from '../../sqlite/statement.js';
import { RowBinary } from './row-binary.js';

/*
 * Nearly all of a row follows from one shared value each: its client, its path, its agent. So each value is worked out
 * and encoded once, in a few pieces, and a row is copied together from those.
 */

/** A value's columns; its added attributes, which go among the values of `extra`; and its part of the target. */
export const PIECE = { columns: 0, added: 1, target: 2, targetHex: 3 } as const;
type Piece = (typeof PIECE)[keyof typeof PIECE];

/** What a dictionary gives to a row besides its attributes. All SQL is over the aliases of `sqlite/statement.ts`. */
export interface Contribution {
  readonly columns?: readonly string[];
  readonly from?: readonly string[];
  write?(out: RowBinary, values: readonly Value[]): void;
  /** As text, and in hex where that text is not the bytes themselves. */
  readonly target?: readonly [text: string, hex: string];
}

const PIECES = Object.keys(PIECE).length;
/** Ids are dense, so their last bits pick a slot. A value that has lost its slot is encoded again. */
const SLOTS = 2 ** 18;
const MOST_KEPT_VALUES = 500_000;
const MOST_KEPT_BYTES = 32 * 2 ** 20;

/** Those of a table of attributes that follow from this dictionary alone. */
export function attributesOf(name: DictionaryName, table: object): AttributeName[] {
  return (Object.keys(table) as AttributeName[]).filter((each) => String(ATTRIBUTES[each].sources) === name);
}

/** The encoded values of one dictionary. */
export class SharedValues {
  readonly name: DictionaryName;
  readonly columns: readonly string[];
  readonly #contribution: Contribution;
  readonly #isText: readonly boolean[];
  /** What is read of a value: its own and added attributes, here the target's two pieces, its id, and `from`. */
  readonly #targetAt: number;
  readonly #select: string;
  /** In each slot an id plus one, and its value's place: where in `#bounds` its pieces start. */
  readonly #ids = new Float64Array(SLOTS);
  readonly #places = new Int32Array(SLOTS);
  #bounds = [0];
  readonly #encoded = new RowBinary(2 ** 16);

  constructor(name: DictionaryName, contribution: Contribution = {}) {
    const { columns = [], from = [], target = ["''", "''"] } = contribution;
    const [own, added] = [attributesOf(name, REQUEST_ATTRIBUTES), attributesOf(name, ADDED_ATTRIBUTES)];
    this.name = name;
    this.columns = [...own, ...columns];
    this.#contribution = contribution;
    this.#isText = own.map((each) => ATTRIBUTES[each].type === 'text');
    this.#targetAt = own.length + added.length;
    const statement = new Statement('hits');
    const read = [...own, ...added].map(attribute);
    // One JSON array leaves SQLite faster than single values. Joining makes plain text of what it knows to be JSON.
    const values = [...own, ...added].map((each, i) => statement.compile(read[i]) + (each === 'extra' ? " || ''" : ''));
    this.#select = `SELECT '[' || group_concat(json_array(${[...values, ...target, `h.${name}_id`, ...from]})) || ']'
      ${statement.fromChosen(`(SELECT value AS ${name}_id FROM json_each(?)) h`, [], read)}`;
  }

  forget(): void {
    // Filling slots that were never used would only make the system hand over their memory.
    if (this.#bounds.length > 1) this.#ids.fill(0);
    this.#bounds = [0];
    this.#encoded.length = 0;
  }

  /** The place of each id's value, which is valid until the next call. */
  placesOf(db: Database, ids: Float64Array): Int32Array {
    if (this.#bounds.length > MOST_KEPT_VALUES * PIECES || this.#encoded.length > MOST_KEPT_BYTES) this.forget();
    const places = new Int32Array(ids.length);
    const unknown: number[] = [];
    for (let i = 0; i < ids.length; i++) {
      const slot = ids[i] & (SLOTS - 1);
      if (this.#ids[slot] !== ids[i] + 1) {
        this.#ids[slot] = ids[i] + 1;
        this.#places[slot] = this.#bounds.length - 1 + PIECES * unknown.length;
        unknown.push(ids[i]);
      }
      places[i] = this.#places[slot];
    }
    const found: Value[][] = JSON.parse(scalar(db, this.#select, JSON.stringify(unknown)) ?? '[]');
    for (let i = 0; i < unknown.length; i++) {
      if (found[i]?.[this.#targetAt + 2] !== unknown[i]) throw new DamageError(db.name);
      this.#encode(found[i]);
    }
    return places;
  }

  size(place: number, piece: Piece): number {
    return this.#bounds[place + piece + 1] - this.#bounds[place + piece];
  }

  copy(place: number, piece: Piece, out: RowBinary): void {
    out.copy(this.#encoded, this.#bounds[place + piece], this.#bounds[place + piece + 1]);
  }

  bytes(place: number, piece: Piece): Buffer {
    return this.#encoded.slice(this.#bounds[place + piece], this.#bounds[place + piece + 1]);
  }

  #encode(values: readonly Value[]): void {
    const out = this.#encoded;
    const bounds = this.#bounds;
    const isText = this.#isText;
    const targetAt = this.#targetAt;
    for (let i = 0; i < isText.length; i++) out.nullable(values[i], isText[i]);
    this.#contribution.write?.(out, values.slice(targetAt + 3));
    bounds.push(out.length);
    for (let i = isText.length; i < targetAt; i++) out.string(String(values[i] ?? ''));
    bounds.push(out.length);
    for (let i = targetAt; i < targetAt + 2; i++) {
      if (values[i]) out.characters(String(values[i]));
      bounds.push(out.length);
    }
  }
}
