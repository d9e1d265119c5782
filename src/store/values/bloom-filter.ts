/** At most 2^21 words, or 8 MiB. With ten million hashes, that gives about 6% false positives. */
const MOST_WORD_BITS = 21;

function wordBits(expected: number): number {
  return Math.min(MOST_WORD_BITS, Math.ceil(Math.log2(expected + 2)));
}

/** Picks four bits within one word, so that a test costs only one cache miss. */
function bitsOf(hash: number): number {
  const mixed = Math.imul(hash, 0x9e37_79b1);
  return (1 << (mixed >>> 27)) | (1 << (mixed >>> 22)) | (1 << (mixed >>> 17)) | (1 << (mixed >>> 12));
}

/** Tells that a hash is certainly not in the index's pages, which spares reading a page for almost every new value. */
export class BloomFilter {
  readonly #words: Int32Array;
  readonly #shift: number;

  constructor(expected: number) {
    this.#words = new Int32Array(2 ** wordBits(expected));
    this.#shift = 32 - wordBits(expected);
  }

  isLargeEnoughFor(expected: number): boolean {
    return this.#shift <= 32 - wordBits(expected);
  }

  addPairs(pairs: Uint32Array): void {
    for (let at = 1; at < pairs.length; at += 2) this.#words[pairs[at] >>> this.#shift] |= bitsOf(pairs[at]);
  }

  mayHave(hash: number): boolean {
    const bits = bitsOf(hash);
    return (this.#words[hash >>> this.#shift] & bits) === bits;
  }
}
