import { NumbersById } from '../../text/typed-arrays.js';

/**
 * A chained hash table from a 32-bit key to the ids of stored lines. Keys may repeat. It takes about 11 bytes a line.
 */
export class LineIndex {
  /** The number of entries. Entries are numbered from 1. */
  size = 0;
  /**
   * `#heads` has the newest entry of each bucket. `#keys` and `#next` have each entry's key and the next older entry.
   */
  #heads = new Int32Array(1024);
  readonly #keys = new NumbersById();
  readonly #next = new NumbersById();
  /** Lines are added in runs of consecutive ids, so only the first entry of each run and its id are kept. */
  readonly #runStarts: number[] = [];
  readonly #runIds: number[] = [];

  /** Adds consecutive lines, starting with `firstId`. A line whose key is 0 can never be found. */
  add(firstId: number, keys: Uint32Array): void {
    this.#runStarts.push(this.size + 1);
    this.#runIds.push(firstId);
    let from = this.size + 1;
    for (let i = 0; i < keys.length; i++) this.#keys.set(++this.size, keys[i]);
    if (this.size > 2 * this.#heads.length)
      [this.#heads, from] = [new Int32Array(2 ** Math.ceil(Math.log2(this.size))), 1];
    const heads = this.#heads;
    for (let entry = from; entry <= this.size; entry++) {
      const key = this.#keys.get(entry);
      if (key === 0) continue;
      this.#next.set(entry, heads[key & (heads.length - 1)]);
      heads[key & (heads.length - 1)] = entry;
    }
  }

  /** The newest entry with this key, or the newest that is older than the entry `before`. 0 if there is none. */
  entry(key: number, before = 0): number {
    let entry = before > 0 ? this.#next.get(before) : this.#heads[key & (this.#heads.length - 1)];
    while (entry !== 0 && this.#keys.get(entry) !== (key | 0)) entry = this.#next.get(entry);
    return entry;
  }

  idOf(entry: number): number {
    let [low, high] = [0, this.#runStarts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (this.#runStarts[middle] <= entry) low = middle;
      else high = middle - 1;
    }
    return this.#runIds[low] + entry - this.#runStarts[low];
  }
}
