import { release } from '../../../store/columns/release.js';
import { scratch } from '../dictionary/scratch.js';

/** Above this many left values, `#latest` would take too much memory. */
const MOST_CACHED_LEFTS = 1_000_000;
const FIRST_SLOTS = 1024;

function slotOf(left: number, right: number, mask: number): number {
  const hash = Math.imul(Math.imul(left, 0x9e3779b1) ^ right, 0x85ebca6b);
  return (hash ^ (hash >>> 15)) & mask;
}

function grown(numbers: Int32Array, length: number): Int32Array {
  const longer = scratch(new Int32Array(length));
  longer.set(numbers);
  release(numbers);
  return longer;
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
  /** By right value: the left value of its first pair, plus one. 0 marks an unused number. */
  #firsts: Int32Array = new Int32Array(0);
  /** The other pairs, each as its left value plus one and its right value. There is room for one in each slot. */
  #others: Int32Array = new Int32Array(2 * FIRST_SLOTS);
  /** A hash table of those pairs, with linear probing. */
  #slots = new Int32Array(FIRST_SLOTS);
  /**
   * Caches the last look-up of each left value, as the right value plus one and the pair. Most paths come without a
   * query every time.
   */
  readonly #latest: Int32Array;

  /** Left and right values are below their ranges. It is quickest if the right has the wider range. */
  constructor(leftRange: number, rightRange: number, requests: number) {
    this.count = this.#rightRange = rightRange;
    this.most = rightRange + requests;
    this.#latest = scratch(new Int32Array(leftRange <= MOST_CACHED_LEFTS ? 2 * leftRange : 0));
  }

  /** Overwrites each left value with the number of its pair. These right values are below `limit`. */
  number(lefts: Int32Array, rights: Int32Array, count: number, limit = this.#rightRange): void {
    if (this.#firsts.length < limit) this.#firsts = grown(this.#firsts, Math.min(this.#rightRange, 2 * limit));
    const known = this.#firsts;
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
    return (pair < this.#rightRange ? this.#firsts[pair] : this.#others[2 * (pair - this.#rightRange)]) - 1;
  }

  right(pair: number): number {
    return pair < this.#rightRange ? pair : this.#others[2 * (pair - this.#rightRange) + 1];
  }

  /** How many pairs each left value has. */
  countsByLeft(leftRange: number): Uint32Array {
    const [counts, firsts] = [new Uint32Array(leftRange), this.#firsts];
    for (let right = 0; right < firsts.length; right++) if (firsts[right] !== 0) counts[firsts[right] - 1]++;
    for (let pair = this.#rightRange; pair < this.count; pair++) counts[this.left(pair)]++;
    return counts;
  }

  #search(left: number, right: number): number {
    const slots = this.#slots;
    const others = this.#others;
    const mask = slots.length - 1;
    let slot = slotOf(left, right, mask);
    for (let pair = slots[slot]; pair !== 0; pair = slots[slot]) {
      const at = 2 * (pair - this.#rightRange);
      if (others[at] === left && others[at + 1] === right) return pair;
      slot = (slot + 1) & mask;
    }
    const pair = this.count++;
    slots[slot] = pair;
    others[2 * (pair - this.#rightRange)] = left;
    others[2 * (pair - this.#rightRange) + 1] = right;
    if (3 * (pair - this.#rightRange) > 2 * mask) this.#grow();
    return pair;
  }

  #grow(): void {
    const length = 2 * this.#slots.length;
    release(this.#slots);
    const others = grown(this.#others, 2 * length);
    const slots = scratch(new Int32Array(length));
    for (let pair = this.#rightRange, at = 0; pair < this.count; pair++, at += 2) {
      let slot = slotOf(others[at], others[at + 1], length - 1);
      while (slots[slot] !== 0) slot = (slot + 1) & (length - 1);
      slots[slot] = pair;
    }
    [this.#slots, this.#others] = [slots, others];
  }
}
