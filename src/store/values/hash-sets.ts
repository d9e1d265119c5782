/* The two parts of a dictionary's index that are kept in memory. Both live in typed arrays, so they make no garbage. */

/**
 * Pairs of a row id and a hash, in an open table. Id 0 marks an empty slot. A hash's top bits pick its slot, so the
 * table is always nearly sorted.
 */
export class RecentPairs {
  size = 0;
  #pairs = new Uint32Array(2 * 1024);
  #shift = 22;

  add(id: number, hash: number): void {
    if (++this.size * 4 > this.#pairs.length) {
      const old = this.#pairs;
      this.#pairs = new Uint32Array(2 * old.length);
      this.#shift--;
      for (let at = 0; at < old.length; at += 2) if (old[at] !== 0) this.#place(old[at], old[at + 1]);
    }
    this.#place(id, hash);
  }

  /** Reads the places of many hashes. Their misses of the processor's cache overlap here, and would not in `find`. */
  prefetch(hashes: Uint32Array): number {
    const pairs = this.#pairs;
    let touched = 0;
    for (let i = 0; i < hashes.length; i++) touched ^= pairs[(hashes[i] >>> this.#shift) << 1];
    return touched;
  }

  /** The first id with this hash that passes the test, or 0. */
  find(hash: number, test: (id: number) => boolean): number {
    const pairs = this.#pairs;
    const mask = pairs.length - 1;
    for (let at = (hash >>> this.#shift) << 1; pairs[at] !== 0; at = (at + 2) & mask)
      if (pairs[at + 1] === hash && test(pairs[at])) return pairs[at];
    return 0;
  }

  /** Gives the pairs to `use` in the order of their hashes, and forgets them. */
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

/** 16 MiB, which is wrong about one hash in a hundred when it holds ten million. */
const MOST_WORD_BITS = 22;

function wordBits(expected: number): number {
  return Math.min(MOST_WORD_BITS, Math.ceil(Math.log2(expected + 2)));
}

/** Four bits of one word, so that a test misses the processor's cache only once. */
function bitsOf(hash: number): number {
  const mixed = Math.imul(hash, 0x9e37_79b1);
  return (1 << (mixed >>> 27)) | (1 << (mixed >>> 22)) | (1 << (mixed >>> 17)) | (1 << (mixed >>> 12));
}

/** A Bloom filter: it never denies a hash that it was given, and seldom claims another. */
export class HashFilter {
  readonly #words: Int32Array;
  readonly #shift: number;

  constructor(expected: number) {
    this.#words = new Int32Array(2 ** wordBits(expected));
    this.#shift = 32 - wordBits(expected);
  }

  suits(expected: number): boolean {
    return this.#shift <= 32 - wordBits(expected);
  }

  prefetch(hashes: Uint32Array): number {
    let touched = 0;
    for (let i = 0; i < hashes.length; i++) touched ^= this.#words[hashes[i] >>> this.#shift];
    return touched;
  }

  addPairs(pairs: Uint32Array): void {
    for (let at = 1; at < pairs.length; at += 2) this.#words[pairs[at] >>> this.#shift] |= bitsOf(pairs[at]);
  }

  mayHave(hash: number): boolean {
    const bits = bitsOf(hash);
    return (this.#words[hash >>> this.#shift] & bits) === bits;
  }
}
