import { FORGOTTEN_LINE_WIDTH as WIDTH } from '../../store/columns/batch.js';
import { hashRange, viewOf } from './content-hash.js';

const [CLUE, SEED, HASH, CHUNK] = [0, 1, 2, 3];

/** A rejected line has no time to be found by. Its clue is negative, and too short to say anything of its content. */
export function clueOfRejected(kept: Uint8Array): number {
  return -1 - (hashRange(viewOf(kept), 0, kept.length, 0) & 0xffff);
}

/** Recognises forgotten lines wherever they turn up. It is given them as `packedForgottenLines` makes them. */
export class ForgottenLines {
  readonly #packed: Float64Array;
  #excepted: ReadonlySet<number> = new Set();

  constructor(packed: Float64Array) {
    this.#packed = packed;
  }

  /** Leaves the lines of these chunks aside from now on. */
  except(chunkIds: readonly number[]): void {
    this.#excepted = new Set(chunkIds);
  }

  has(clue: number, view: DataView, start: number, end: number): boolean {
    const packed = this.#packed;
    let [low, high] = [0, packed.length / WIDTH];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (packed[middle * WIDTH + CLUE] < clue) low = middle + 1;
      else high = middle;
    }
    for (let at = low * WIDTH; packed[at + CLUE] === clue; at += WIDTH) {
      const isSame = hashRange(view, start, end, packed[at + SEED] | 0) === (packed[at + HASH] | 0);
      if (isSame && !this.#excepted.has(packed[at + CHUNK])) return true;
    }
    return false;
  }
}
