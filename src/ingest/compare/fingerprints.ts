import { joinArrays } from '../../text/growing-array.js';

/** Fingerprints, each as often as it occurs. It takes about five bytes for each. */
export class Fingerprints {
  readonly #sorted: Uint32Array;
  /** Where those start that have the same top bits. Fingerprints are spread evenly, so that leaves a few to search. */
  readonly #starts: Uint32Array;
  readonly #shift: number;

  constructor(parts: readonly Uint32Array[]) {
    const sorted = joinArrays(Uint32Array, parts).sort();
    const shift = Math.min(31, Math.clz32(sorted.length) + 2);
    const starts = new Uint32Array(2 ** (32 - shift) + 1);
    for (let i = 0; i < sorted.length; i++) starts[(sorted[i] >>> shift) + 1]++;
    for (let i = 1; i < starts.length; i++) starts[i] += starts[i - 1];
    this.#sorted = sorted;
    this.#starts = starts;
    this.#shift = shift;
  }

  /** A fingerprint that is unknown is never counted. */
  count(fingerprint: number): number {
    const bucket = fingerprint >>> this.#shift;
    const end = this.#starts[bucket + 1];
    const first = this.#firstFrom(fingerprint, this.#starts[bucket], end);
    return fingerprint === 0 || this.#sorted[first] !== fingerprint
      ? 0
      : this.#firstFrom(fingerprint + 1, first, end) - first;
  }

  #firstFrom(fingerprint: number, from: number, to: number): number {
    let [low, high] = [from, to];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#sorted[middle] < fingerprint) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
