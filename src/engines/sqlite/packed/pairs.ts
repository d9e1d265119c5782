import { release } from '../../../store/columns/release.js';

/* Numbers the pairs of two columns of small numbers, so that groups of several values are small numbers too. */

export interface Pairs {
  /** No number reaches this, whatever is yet to come. */
  readonly most: number;
  /** No number so far reaches this. */
  readonly count: number;
  /** Puts the number of each pair in the place of its left. */
  number(lefts: Int32Array, rights: Int32Array, count: number): void;
  left(pair: number): number;
  right(pair: number): number;
}

const MOST_DIRECT = 1_000_000;

/** Every possible pair has its number. */
class AllPairs implements Pairs {
  readonly most: number;
  readonly count: number;
  readonly #rightRange: number;

  constructor(leftRange: number, rightRange: number) {
    this.most = this.count = leftRange * rightRange;
    this.#rightRange = rightRange;
  }

  number(lefts: Int32Array, rights: Int32Array, count: number): void {
    const range = this.#rightRange;
    for (let i = 0; i < count; i++) lefts[i] = lefts[i] * range + rights[i];
  }

  left(pair: number): number {
    return Math.floor(pair / this.#rightRange);
  }

  right(pair: number): number {
    return pair % this.#rightRange;
  }
}

function slotOf(left: number, right: number, mask: number): number {
  const hash = Math.imul(Math.imul(left, 0x9e3779b1) ^ right, 0x85ebca6b);
  return (hash ^ (hash >>> 15)) & mask;
}

/**
 * Pairs are numbered as they come. The first with each right takes that right's own number, so that a value that never
 * repeats, such as most queries, needs no search. The arrays take memory only as they fill.
 */
class SeenPairs implements Pairs {
  readonly most: number;
  count: number;
  readonly #rightRange: number;
  /** Plus one, by pair. */
  readonly #lefts: Int32Array;
  /** Of the pairs from the right's range on. */
  readonly #rights: Int32Array;
  /** An open hash table of those pairs. */
  #slots = new Int32Array(1024);
  /** For each left, the right plus one that was last searched for, and their pair. Most paths come without a query. */
  readonly #latest: Int32Array;

  constructor(leftRange: number, rightRange: number, requests: number) {
    this.count = this.#rightRange = rightRange;
    this.most = rightRange + requests;
    this.#lefts = new Int32Array(this.most);
    this.#rights = new Int32Array(requests);
    this.#latest = new Int32Array(leftRange <= MOST_DIRECT ? 2 * leftRange : 0);
  }

  number(lefts: Int32Array, rights: Int32Array, count: number): void {
    const known = this.#lefts;
    const latest = this.#latest;
    for (let i = 0; i < count; i++) {
      const left = lefts[i] + 1;
      const right = rights[i];
      if (known[right] === 0) known[right] = left;
      const at = 2 * lefts[i];
      if (known[right] === left) lefts[i] = right;
      else if (at >= latest.length) lefts[i] = this.#search(left, right);
      else {
        if (latest[at] !== right + 1) {
          latest[at] = right + 1;
          latest[at + 1] = this.#search(left, right);
        }
        lefts[i] = latest[at + 1];
      }
    }
  }

  left(pair: number): number {
    return this.#lefts[pair] - 1;
  }

  right(pair: number): number {
    return pair < this.#rightRange ? pair : this.#rights[pair - this.#rightRange];
  }

  #search(left: number, right: number): number {
    const slots = this.#slots;
    const mask = slots.length - 1;
    let slot = slotOf(left, right, mask);
    for (let pair = slots[slot]; pair !== 0; pair = slots[slot]) {
      if (this.#lefts[pair] === left && this.#rights[pair - this.#rightRange] === right) return pair;
      slot = (slot + 1) & mask;
    }
    const pair = this.count++;
    slots[slot] = pair;
    this.#lefts[pair] = left;
    this.#rights[pair - this.#rightRange] = right;
    if (3 * (pair - this.#rightRange) > 2 * mask) this.#grow();
    return pair;
  }

  #grow(): void {
    const slots = new Int32Array(2 * this.#slots.length);
    const mask = slots.length - 1;
    for (let pair = this.#rightRange; pair < this.count; pair++) {
      let slot = slotOf(this.#lefts[pair], this.#rights[pair - this.#rightRange], mask);
      while (slots[slot] !== 0) slot = (slot + 1) & mask;
      slots[slot] = pair;
    }
    release(this.#slots);
    this.#slots = slots;
  }
}

/** For so many requests, with lefts and rights below these ranges. It is quickest if the right has the wider. */
export function pairsOf(leftRange: number, rightRange: number, requests: number): Pairs {
  const isSmall = leftRange * rightRange <= Math.min(MOST_DIRECT, 4 * requests);
  return isSmall ? new AllPairs(leftRange, rightRange) : new SeenPairs(leftRange, rightRange, requests);
}
