/** The table doubles when more than this share of its slots is taken, since probing then gets long. */
const MOST_LOAD = 0.78;

/**
 * The part of the index that is not merged into the pages yet: pairs of a row id and a hash, in a table with linear
 * probing. Id 0 marks an empty slot. The top bits of a hash pick its slot, so the table is always nearly sorted.
 */
export class PendingPairs {
  size = 0;
  #pairs = new Uint32Array(2 * 1024);
  #shift = 22;

  add(id: number, hash: number): void {
    if (++this.size > MOST_LOAD * (this.#pairs.length / 2)) {
      const old = this.#pairs;
      this.#pairs = new Uint32Array(2 * old.length);
      this.#shift--;
      for (let at = 0; at < old.length; at += 2) if (old[at] !== 0) this.#place(old[at], old[at + 1]);
    }
    this.#place(id, hash);
  }

  /** Returns the first id with this hash that passes the test, or 0. */
  find(hash: number, test: (id: number) => boolean): number {
    const pairs = this.#pairs;
    const mask = pairs.length - 1;
    for (let at = (hash >>> this.#shift) << 1; pairs[at] !== 0; at = (at + 2) & mask)
      if (pairs[at + 1] === hash && test(pairs[at])) return pairs[at];
    return 0;
  }

  /**
   * Calls `use` with the pairs sorted by hash, and empties the table. An insertion sort suits the nearly sorted pairs.
   */
  drain(use: (sorted: Uint32Array) => void): void {
    const pairs = this.#pairs;
    let end = 0;
    for (let at = 0; at < pairs.length; at += 2) {
      const id = pairs[at];
      const hash = pairs[at + 1];
      if (id === 0) continue;
      let to = end;
      for (; to > 0 && pairs[to - 1] > hash; to -= 2) {
        pairs[to] = pairs[to - 2];
        pairs[to + 1] = pairs[to - 1];
      }
      pairs[to] = id;
      pairs[to + 1] = hash;
      end += 2;
    }
    use(pairs.subarray(0, end));
    pairs.fill(0);
    this.size = 0;
  }

  #place(id: number, hash: number): void {
    const pairs = this.#pairs;
    const mask = pairs.length - 1;
    let at = (hash >>> this.#shift) << 1;
    while (pairs[at] !== 0) at = (at + 2) & mask;
    pairs[at] = id;
    pairs[at + 1] = hash;
  }
}
