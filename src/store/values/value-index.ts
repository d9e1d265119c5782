import { DICTIONARIES, type DictionaryName } from '../columns/dictionaries.js';
import { type Database, scalar } from '../sqlite/database.js';
import { setting } from '../sqlite/settings.js';
import { BloomFilter } from './bloom-filter.js';
import { firstPair, IndexPages } from './index-pages.js';
import { PendingPairs } from './pending-pairs.js';

/*
 * Finds a dictionary's rows by the hash of their first column. The caller confirms a match by comparing the values.
 * | An SQLite index on a hash column would write each new value to a random page. That is several times slower where
 * values do not repeat; docs/performance.md has the figures. Here new values are kept in memory, and merged into the
 * stored pages in bulk. The index is only derived: values that were never merged are read from the dictionary again. So
 * a crash loses nothing, and a dropped index rebuilds itself.
 */

export interface IndexLimits {
  /** A merge is forced when this many values are pending. */
  readonly mostPending: number;
  /** With fewer pending values than this, reading them again at the next import is quicker than merging. */
  readonly leastMerged: number;
}

/** So many pending values, and those of one more batch, fit a table of 8 MiB. */
const LIMITS: IndexLimits = { mostPending: 750_000, leastMerged: 8000 };
/** A merge rewrites every page. So `save` merges only if there is a pending value for every this many stored ones. */
const VALUES_PER_ADDED = 32;
/** One look-up in the pages costs as much as adding this many pairs to the Bloom filter. */
const PAIRS_PER_LOOK_UP = 500;
const VALUES_PER_READ = 10_000;

/**
 * These hashes are stored, so the function must never change. Each database has a random seed, so nobody can craft a
 * log that collides.
 */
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

/**
 * Call this after deleting rows. Their ids may be reused, and the hash of a forgotten address would give the address
 * away.
 */
export function dropValueIndex(db: Database, name: DictionaryName): void {
  if (SLOTS.includes(name)) new IndexPages(db, SLOTS.indexOf(name)).drop();
}

export class ValueIndex {
  readonly #db: Database;
  readonly #name: DictionaryName;
  readonly #limits: IndexLimits;
  readonly #seed: number;
  readonly #pages: IndexPages;
  readonly #pending = new PendingPairs();
  #lastId: number;
  #pairsInPages: number;
  #lookUps = 0;
  /** Covers the hashes in the pages. It is built once there have been enough look-ups to pay for that. */
  #filter: BloomFilter | undefined;

  constructor(db: Database, name: DictionaryName, limits = LIMITS) {
    this.#db = db;
    this.#name = name;
    this.#limits = limits;
    this.#seed = Number(setting(db, 'value-seed')) | 0;
    this.#pages = new IndexPages(db, SLOTS.indexOf(name));
    this.#lastId = this.#pages.lastValue();
    this.#pairsInPages = Math.min(this.#lastId, this.#pages.estimatedPairs());
  }

  hashOf(text: string): number {
    return hashText(text, this.#seed);
  }

  /** Indexes the dictionary's rows up to `lastId`. Every id that was given to `add` must be stored by now. */
  catchUp(lastId: number): void {
    const { table, columns } = DICTIONARIES[this.#name];
    const sql = `SELECT '[' || json_group_array(id) || ',' || json_group_array(value) || ']'
      FROM (SELECT id, ${columns[0]} AS value FROM ${table} WHERE id > ? ORDER BY id LIMIT ${VALUES_PER_READ})`;
    for (;;) {
      if (this.#pending.size >= this.#limits.mostPending) this.#merge();
      if (this.#lastId >= lastId) return;
      const [ids, values]: [number[], string[]] = JSON.parse(scalar(this.#db, sql, this.#lastId));
      for (let i = 0; i < ids.length; i++) this.add(ids[i], this.hashOf(values[i]));
    }
  }

  add(id: number, hash: number): void {
    this.#pending.add(id, hash);
    this.#lastId = id;
  }

  /** Returns the first id with this hash that passes the test, or 0. */
  find(hash: number, test: (id: number) => boolean): number {
    const pending = this.#pending.find(hash, test);
    if (pending !== 0 || this.#pairsInPages === 0 || this.#filter?.mayHave(hash) === false) return pending;
    if (!this.#filter && ++this.#lookUps * PAIRS_PER_LOOK_UP > this.#pairsInPages) {
      this.#filter = new BloomFilter(this.#pairsInPages);
      for (const pairs of this.#pages.all()) this.#filter.addPairs(pairs);
    }
    const pairs = this.#pages.around(hash);
    for (let at = firstPair(pairs, hash); pairs[at + 1] === hash; at += 2) if (test(pairs[at])) return pairs[at];
    return 0;
  }

  /** Merges the pending values into the pages, if there are enough of them to be worth it. */
  save(): void {
    if (this.#pending.size >= Math.max(this.#limits.leastMerged, this.#pairsInPages / VALUES_PER_ADDED)) this.#merge();
  }

  #merge(): void {
    this.#pairsInPages += this.#pending.size;
    const filter = this.#filter?.isLargeEnoughFor(this.#pairsInPages)
      ? this.#filter
      : new BloomFilter(this.#pairsInPages);
    this.#filter = filter;
    this.#pending.drain((pairs) => this.#pages.merge(pairs, this.#lastId, (page) => filter.addPairs(page)));
  }
}
