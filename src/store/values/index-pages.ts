import { crc32 } from 'node:zlib';
import { asBuffer } from '../../text/bytes.js';
import { alignedBytes, DamageError, type Database, first, run } from '../sqlite/database.js';

/*
 * The stored part of a dictionary's index: pairs of a row id and its value's hash, sorted by hash and cut into pages. A
 * page's id is the dictionary's slot times 2^32, plus the page's last hash. Pairs with equal hashes share a page.
 */

/** This many pairs fill one 4 KiB page of the database file. */
const PAIRS_PER_PAGE = 500;
const HASHES = 2 ** 32;

interface Page {
  readonly id: number;
  readonly last_value: number;
  readonly checksum: number;
  readonly data: Buffer;
}

function checksumOf({ id, last_value, data }: Omit<Page, 'checksum'>): number {
  return crc32(data, (id ^ last_value) >>> 0);
}

function isIntact(page: Page): boolean {
  return Buffer.isBuffer(page.data) && checksumOf(page) === page.checksum;
}

export function areIndexPagesIntact(db: Database): boolean {
  for (const page of db.prepare<[], Page>('SELECT * FROM value_index').iterate()) if (!isIntact(page)) return false;
  return true;
}

/** The index of the first pair whose hash is not less than `hash`. Pairs are at even indexes. */
export function firstPair(pairs: Uint32Array, hash: number): number {
  let [low, high] = [0, pairs.length / 2];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (pairs[2 * middle + 1] < hash) low = middle + 1;
    else high = middle;
  }
  return 2 * low;
}

function merged(a: Uint32Array, b: Uint32Array, before: Uint32Array): Uint32Array {
  const pairs = new Uint32Array(before.length + a.length + b.length);
  pairs.set(before);
  for (let at = before.length, i = 0, j = 0; at < pairs.length; at += 2) {
    const isA = j === b.length || (i < a.length && a[i + 1] <= b[j + 1]);
    pairs[at] = isA ? a[i] : b[j];
    pairs[at + 1] = isA ? a[i + 1] : b[j + 1];
    if (isA) i += 2;
    else j += 2;
  }
  return pairs;
}

export class IndexPages {
  readonly #db: Database;
  readonly #base: number;

  constructor(db: Database, slot: number) {
    this.#db = db;
    this.#base = slot * HASHES;
  }

  /** Returns the id up to which the pages hold every value. */
  lastValue(): number {
    return this.#pageFrom(0)?.last_value ?? 0;
  }

  /** Estimates the number of pairs from the share of all hashes that the first page covers. */
  estimatedPairs(): number {
    const page = this.#pageFrom(0);
    return page ? Math.ceil(((page.data.length / 8) * HASHES) / (page.id - this.#base + 1)) : 0;
  }

  /** The pairs of the one page that may hold a hash. */
  around(hash: number): Uint32Array {
    return pairsOf(this.#pageFrom(hash));
  }

  *all(): Generator<Uint32Array> {
    for (let page = this.#pageFrom(0); page; page = this.#pageFrom(page.id - this.#base + 1)) yield pairsOf(page);
  }

  /** Merges sorted pairs into the pages, rewriting them all. `onPage` is called with each new page. */
  merge(added: Uint32Array, lastValue: number, onPage: (pairs: Uint32Array) => void): void {
    let unsaved: Uint32Array = new Uint32Array(0);
    for (let next = 0, taken = 0; next < HASHES; ) {
      const old = this.#pageFrom(next);
      if (old) run(this.#db, 'DELETE FROM value_index WHERE id = ?', old.id);
      next = old ? old.id - this.#base + 1 : HASHES;
      const end = firstPair(added, next);
      unsaved = merged(pairsOf(old), added.subarray(taken, end), unsaved);
      taken = end;
      while (unsaved.length > (next < HASHES ? 2 * PAIRS_PER_PAGE : 0)) {
        const lastHash = unsaved[Math.min(unsaved.length, 2 * PAIRS_PER_PAGE) - 1];
        const pairs = unsaved.subarray(0, firstPair(unsaved, lastHash + 1));
        this.#save(this.#base + lastHash, lastValue, pairs);
        onPage(pairs);
        unsaved = unsaved.subarray(pairs.length);
      }
    }
  }

  drop(): void {
    run(this.#db, 'DELETE FROM value_index WHERE id >= ? AND id < ?', this.#base, this.#base + HASHES);
  }

  #save(id: number, last_value: number, pairs: Uint32Array): void {
    const data = asBuffer(pairs);
    run(
      this.#db,
      'INSERT INTO value_index VALUES (?, ?, ?, ?)',
      id,
      last_value,
      checksumOf({ id, last_value, data }),
      data,
    );
  }

  #pageFrom(hash: number): Page | undefined {
    const sql = 'SELECT * FROM value_index WHERE id >= ? AND id < ? ORDER BY id LIMIT 1';
    const page = first<Page>(this.#db, sql, this.#base + hash, this.#base + HASHES);
    if (page && !isIntact(page)) throw new DamageError(this.#db.name);
    return page;
  }
}

function pairsOf(page: Page | undefined): Uint32Array {
  return new Uint32Array(page ? alignedBytes(page.data) : new ArrayBuffer(0));
}
