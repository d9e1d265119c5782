import { DICTIONARIES, type DictionaryName } from '../columns/batch.js';
import { type Database, scalar } from '../sqlite/database.js';
import { setting } from '../sqlite/settings.js';
import { HashFilter, RecentPairs } from './hash-sets.js';
import { firstPair, IndexPages } from './index-pages.js';

/*
 * Finds a dictionary's rows by the hash of their first column. An SQL index would write each new value to a random
 * page, which is most of the cost of a log whose paths or clients do not repeat. Here new values wait in memory, and
 * are merged into the stored pages many at a time. Those that were never merged are read from the dictionary again,
 * so a crash loses nothing, and an index that is dropped builds itself anew. A hash only proposes rows; the caller
 * compares the values.
 */

export interface IndexLimits {
  /** So many values wait in memory at most. */
  readonly mostWaiting: number;
  /** Fewer are quicker to read again at the next import than to merge. */
  readonly leastMerged: number;
}

const LIMITS: IndexLimits = { mostWaiting: 1_000_000, leastMerged: 8000 };
/** A merge rewrites every page, so it waits until it adds one value to so many. */
const VALUES_PER_ADDED = 32;
/** Looking a hash up in the pages costs as much as putting so many into a filter. */
const PAIRS_PER_LOOK_UP = 500;
const VALUES_PER_READ = 10_000;

/** It is stored, so it is part of the database format. The seed is the database's own, so no log can be made to collide. */
function hashText(text: string, seed: number): number {
  let hash = seed ^ text.length;
  let at = text.length & 1;
  if (at === 1) hash = Math.imul(hash ^ (text.charCodeAt(0) << 16), 0x297a_2d39);
  for (; at < text.length; at += 2) {
    hash = Math.imul(hash ^ (hash >>> 15) ^ text.charCodeAt(at) ^ (text.charCodeAt(at + 1) << 16), 0x2c1b_3c6d);
  }
  hash = Math.imul(hash ^ (hash >>> 16), 0x27d4_eb2f);
  return (hash ^ (hash >>> 15)) >>> 0;
}

/** The order is part of the database format. */
const SLOTS: readonly DictionaryName[] = ['kind', 'client', 'path', 'referer', 'agent'];

/** After rows were deleted: their ids may be given out again, and the hash of an address would give it away. */
export function dropValueIndex(db: Database, name: DictionaryName): void {
  if (SLOTS.includes(name)) new IndexPages(db, SLOTS.indexOf(name)).drop();
}

export class ValueIndex {
  /** What was prefetched, kept only so that the reads are not optimised away. */
  touched = 0;
  readonly #db: Database;
  readonly #name: DictionaryName;
  readonly #limits: IndexLimits;
  readonly #seed: number;
  readonly #pages: IndexPages;
  readonly #waiting = new RecentPairs();
  #lastId: number;
  #pairsInPages: number;
  #lookUps = 0;
  /** Of the hashes in the pages, once enough have been looked up to pay for it. */
  #filter: HashFilter | undefined;

  constructor(db: Database, name: DictionaryName, limits = LIMITS) {
    this.#db = db;
    this.#name = name;
    this.#limits = limits;
    this.#seed = Number(setting(db, 'value-seed')) | 0;
    this.#pages = new IndexPages(db, SLOTS.indexOf(name));
    this.#lastId = this.#pages.lastValue();
    this.#pairsInPages = Math.min(this.#lastId, this.#pages.estimatedPairs());
  }

  /** The hashes of values that are about to be looked up. */
  hashes(texts: readonly string[]): Uint32Array {
    const hashes = new Uint32Array(texts.length);
    for (let i = 0; i < texts.length; i++) hashes[i] = hashText(texts[i], this.#seed);
    this.touched = this.#waiting.prefetch(hashes) ^ (this.#filter?.prefetch(hashes) ?? 0);
    return hashes;
  }

  /** Takes in the dictionary's rows up to its last id. Every id that was given to `add` must be stored by now. */
  catchUp(lastId: number): void {
    const { table, columns } = DICTIONARIES[this.#name];
    const sql = `SELECT '[' || json_group_array(id) || ',' || json_group_array(value) || ']'
      FROM (SELECT id, ${columns[0]} AS value FROM ${table} WHERE id > ? ORDER BY id LIMIT ${VALUES_PER_READ})`;
    for (;;) {
      if (this.#waiting.size >= this.#limits.mostWaiting) this.#merge();
      if (this.#lastId >= lastId) return;
      const [ids, values]: [number[], string[]] = JSON.parse(scalar(this.#db, sql, this.#lastId));
      for (let i = 0; i < ids.length; i++) this.add(ids[i], hashText(values[i], this.#seed));
    }
  }

  add(id: number, hash: number): void {
    this.#waiting.add(id, hash);
    this.#lastId = id;
  }

  /** The first id with this hash that passes the test, or 0. */
  find(hash: number, test: (id: number) => boolean): number {
    const waiting = this.#waiting.find(hash, test);
    if (waiting !== 0 || this.#pairsInPages === 0 || this.#filter?.mayHave(hash) === false) return waiting;
    if (!this.#filter && ++this.#lookUps * PAIRS_PER_LOOK_UP > this.#pairsInPages) {
      this.#filter = new HashFilter(this.#pairsInPages);
      for (const pairs of this.#pages.all()) this.#filter.addPairs(pairs);
    }
    const pairs = this.#pages.around(hash);
    for (let at = firstPair(pairs, hash); pairs[at + 1] === hash; at += 2) if (test(pairs[at])) return pairs[at];
    return 0;
  }

  /** Stores the values that wait, if they are enough to be worth it. */
  save(): void {
    if (this.#waiting.size >= Math.max(this.#limits.leastMerged, this.#pairsInPages / VALUES_PER_ADDED)) this.#merge();
  }

  #merge(): void {
    this.#pairsInPages += this.#waiting.size;
    const filter = this.#filter?.suits(this.#pairsInPages) ? this.#filter : new HashFilter(this.#pairsInPages);
    this.#filter = filter;
    this.#waiting.drain((pairs) => this.#pages.merge(pairs, this.#lastId, (page) => filter.addPairs(page)));
  }
}
