import { NumbersById } from '../../text/growing-array.js';

/** Finds the ids of stored lines by a 32-bit key, which may repeat. It takes about 11 bytes for each line. */
export class LineIndex {
  /** Entries count from 1. */
  size = 0;
  /** The last entry of each bucket, and for each entry its key and the one before it. */
  #lasts = new Int32Array(1024);
  readonly #keys = new NumbersById();
  readonly #earlier = new NumbersById();
  /** Entries stand for runs of ids: the first entry of each run, and its id. */
  readonly #runStarts: number[] = [];
  readonly #runIds: number[] = [];

  /** Adds the lines from `firstId` on. One whose key is 0 is left out. */
  add(firstId: number, keys: Uint32Array): void {
    this.#runStarts.push(this.size + 1);
    this.#runIds.push(firstId);
    let from = this.size + 1;
    for (let i = 0; i < keys.length; i++) this.#keys.set(++this.size, keys[i]);
    if (this.size > 2 * this.#lasts.length)
      [this.#lasts, from] = [new Int32Array(2 ** Math.ceil(Math.log2(this.size))), 1];
    const lasts = this.#lasts;
    for (let entry = from; entry <= this.size; entry++) {
      const key = this.#keys.get(entry);
      if (key === 0) continue;
      this.#earlier.set(entry, lasts[key & (lasts.length - 1)]);
      lasts[key & (lasts.length - 1)] = entry;
    }
  }

  /** The latest entry with a key, or the next one before the entry `before`. 0 if there is none. */
  entry(key: number, before = 0): number {
    let entry = before > 0 ? this.#earlier.get(before) : this.#lasts[key & (this.#lasts.length - 1)];
    while (entry !== 0 && this.#keys.get(entry) !== (key | 0)) entry = this.#earlier.get(entry);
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
