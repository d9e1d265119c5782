import { ATTRIBUTES, type AttributeName, REQUEST_ATTRIBUTES } from '../../../query/attributes.js';
import { attribute } from '../../../query/expression.js';
import type { Value } from '../../../query/question.js';
import type { DictionaryName } from '../../../store/columns/dictionaries.js';
import { DamageError, type Database, scalar } from '../../../store/sqlite/database.js';
import { Statement } from '../../sqlite/sql/statement.js';
import { RowBinary } from './row-binary.js';

/*
 * Nearly every column follows from one dictionary value, such as the request's client, path or agent. Each value is
 * therefore encoded once, and a row is copied together from the encoded values.
 */

/** The pieces of an encoded value: its columns, and its part of `target` and of `target_hex`. */
export const PIECE = { columns: 0, target: 1, targetHex: 2 } as const;
type Piece = (typeof PIECE)[keyof typeof PIECE];

/**
 * The columns that a dictionary fills besides its attributes. The SQL uses the aliases of `sqlite/sql/statement.ts`.
 */
export interface DictionaryColumns {
  readonly columns?: readonly string[];
  readonly from?: readonly string[];
  write?(out: RowBinary, values: readonly Value[]): void;
  /** SQL for the dictionary's part of the target: as text, and in hex where the text differs from the bytes. */
  readonly target?: readonly [text: string, hex: string];
}

const PIECES = Object.keys(PIECE).length;
/** Ids are dense, so an id's low bits pick its slot. A value whose slot was taken by another is encoded again. */
const SLOTS = 2 ** 18;
/** The encoded values are dropped beyond either limit, which bounds the memory of a push. */
const MOST_KEPT_VALUES = 500_000;
const MOST_KEPT_BYTES = 32 * 2 ** 20;

/** The attributes that follow from this dictionary alone. */
function attributesOf(name: DictionaryName): AttributeName[] {
  return (Object.keys(REQUEST_ATTRIBUTES) as AttributeName[]).filter(
    (each) => String(ATTRIBUTES[each].sources) === name,
  );
}

/** The encoded values of one dictionary. */
export class DictionaryEncoder {
  readonly name: DictionaryName;
  readonly columns: readonly string[];
  readonly #more: DictionaryColumns;
  readonly #isText: readonly boolean[];
  /** Reads each value's attributes, its two parts of the target, its id, and then `from`. */
  readonly #select: string;
  /** Each slot holds an id plus one, and that value's place: the index in `#bounds` where its pieces start. */
  readonly #ids = new Float64Array(SLOTS);
  readonly #places = new Int32Array(SLOTS);
  #bounds = [0];
  readonly #encoded = new RowBinary(2 ** 16);

  constructor(name: DictionaryName, more: DictionaryColumns = {}) {
    const { columns = [], from = [], target = ["''", "''"] } = more;
    const own = attributesOf(name);
    this.name = name;
    this.columns = [...own, ...columns];
    this.#more = more;
    this.#isText = own.map((each) => ATTRIBUTES[each].type === 'text');
    const statement = new Statement('hits');
    const read = own.map(attribute);
    // SQLite returns one JSON array faster than many rows. Appending '' keeps `extra` from being embedded as JSON.
    const values = own.map((each, i) => statement.compile(read[i]) + (each === 'extra' ? " || ''" : ''));
    this.#select = `SELECT '[' || group_concat(json_array(${[...values, ...target, `h.${name}_id`, ...from]})) || ']'
      ${statement.fromChosen(`(SELECT value AS ${name}_id FROM json_each(?)) h`, [], read)}`;
  }

  forget(): void {
    // Unused slots are not filled, because that would make the system allocate their memory.
    if (this.#bounds.length > 1) this.#ids.fill(0);
    this.#bounds = [0];
    this.#encoded.length = 0;
  }

  /** Returns the place of each id's encoded value. The places are valid until the next call. */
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
      if (found[i]?.[this.#isText.length + 2] !== unknown[i]) throw new DamageError(db.name);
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
    const targetAt = isText.length;
    for (let i = 0; i < isText.length; i++) out.nullable(values[i], isText[i]);
    this.#more.write?.(out, values.slice(targetAt + 3));
    bounds.push(out.length);
    for (let i = targetAt; i < targetAt + 2; i++) {
      if (values[i]) out.characters(String(values[i]));
      bounds.push(out.length);
    }
  }
}
