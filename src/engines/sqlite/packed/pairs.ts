import { release } from '../../../store/columns/release.js';
import { scratch } from '../dictionary/scratch.js';

/** Above this many left values, `#latest` would take too much memory. */
const MOST_CACHED_LEFTS = 1_000_000;

function slotOf(left: number, right: number, mask: number): number {
  const hash = Math.imul(Math.imul(left, 0x9e3779b1) ^ right, 0x85ebca6b);
  return (hash ^ (hash >>> 15)) & mask;
}

/**
 * Numbers the distinct pairs of two columns of codes, so that a group of several values has one small number.
 * | The first pair with a given right value takes that value as its number. So a right value that never repeats, like
 * most queries, needs no hash look-up. Other pairs are numbered from `rightRange` on.
 */
export class Pairs {
  /** Every number that can ever be given is below this. */
  readonly most: number;
  /** Every number given so far is below this. */
  count: number;
  readonly #rightRange: number;
  /** The left value of each pair, plus one. 0 marks an unused number. */
  readonly #lefts: Int32Array;
  /** The right value of each pair whose number is `rightRange` or more. */
  readonly #rights: Int32Array;
  /** A hash table of those pairs, with linear probing. */
  #slots = new Int32Array(1024);
  /**
   * Caches the last look-up of each left value, as the right value plus one and the pair. Most paths come without a
   * query every time.
   */
  readonly #latest: Int32Array;

  /** Left and right values are below their ranges. It is quickest if the right has the wider range. */
  constructor(leftRange: number, rightRange: number, requests: number) {
    this.count = this.#rightRange = rightRange;
    this.most = rightRange + requests;
    this.#lefts = scratch(new Int32Array(this.most));
    this.#rights = scratch(new Int32Array(requests));
    this.#latest = scratch(new Int32Array(leftRange <= MOST_CACHED_LEFTS ? 2 * leftRange : 0));
  }

  /** Overwrites each left value with the number of its pair. */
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
