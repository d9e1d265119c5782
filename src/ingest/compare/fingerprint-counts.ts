import { joinArrays } from '../../text/typed-arrays.js';

/** Counts how often each fingerprint occurs among some lines, in about five bytes a line. */
export class FingerprintCounts {
  readonly #sorted: Uint32Array;
  /** Where each bucket starts in `#sorted`. The top bits of a fingerprint are its bucket, and each bucket is small. */
  readonly #bucketStarts: Uint32Array;
  readonly #shift: number;

  constructor(parts: readonly Uint32Array[]) {
    const sorted = joinArrays(Uint32Array, parts).sort();
    const shift = Math.min(31, Math.clz32(sorted.length) + 2);
    const starts = new Uint32Array(2 ** (32 - shift) + 1);
    for (let i = 0; i < sorted.length; i++) starts[(sorted[i] >>> shift) + 1]++;
    for (let i = 1; i < starts.length; i++) starts[i] += starts[i - 1];
    this.#sorted = sorted;
    this.#bucketStarts = starts;
    this.#shift = shift;
  }

  /** The fingerprint 0 means "not known", and always has a count of 0. */
  count(fingerprint: number): number {
    const bucket = fingerprint >>> this.#shift;
    const end = this.#bucketStarts[bucket + 1];
    const first = this.#lowerBound(fingerprint, this.#bucketStarts[bucket], end);
    return fingerprint === 0 || this.#sorted[first] !== fingerprint
      ? 0
      : this.#lowerBound(fingerprint + 1, first, end) - first;
  }

  #lowerBound(fingerprint: number, from: number, to: number): number {
    let [low, high] = [from, to];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#sorted[middle] < fingerprint) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
