/** The array, or a larger copy of it if `index` is past its end. */
export function withRoomFor(array: Int32Array, index: number): Int32Array {
  if (index < array.length) return array;
  const larger = new Int32Array(2 * index + 1);
  larger.set(array);
  return larger;
}

export function joinArrays<Values extends Uint32Array | Float64Array>(
  Type: new (length: number) => Values,
  parts: readonly ArrayLike<number>[],
): Values {
  const all = new Type(parts.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const part of parts) {
    all.set(part, at);
    at += part.length;
  }
  return all;
}

/** Returns the first index in a sorted array whose value is not less than `wanted`. */
export function lowerBound(wanted: number, values: ArrayLike<number>): number {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

const PAGE_BITS = 16;
const IN_PAGE = 2 ** PAGE_BITS - 1;

type PageType = new (length: number) => Int32Array | Uint16Array | Uint8Array;

/**
 * A sparse array of integers, all 0 at first. It is allocated in pages, so it never has to be copied to grow.
 */
export class NumbersById {
  readonly #pages: (InstanceType<PageType> | undefined)[] = [];
  readonly #Page: PageType;

  constructor(Page: PageType = Int32Array) {
    this.#Page = Page;
  }

  get(id: number): number {
    return this.#pages[id >>> PAGE_BITS]?.[id & IN_PAGE] ?? 0;
  }

  /** Writes the number of each id to the same place in `into`. */
  gather(ids: Int32Array, into: Int32Array): void {
    for (let i = 0; i < ids.length; i++) into[i] = this.get(ids[i]);
  }

  set(id: number, value: number): void {
    const page = this.#pages[id >>> PAGE_BITS] ?? new this.#Page(IN_PAGE + 1);
    this.#pages[id >>> PAGE_BITS] = page;
    page[id & IN_PAGE] = value;
  }
}

/** A list of numbers that grows outside the heap. */
export class NumberList {
  #values = new Float64Array(16);
  #length = 0;

  get values(): Float64Array {
    return this.#values.subarray(0, this.#length);
  }

  push(value: number): void {
    if (this.#length === this.#values.length) {
      const larger = new Float64Array(2 * this.#length);
      larger.set(this.#values);
      this.#values = larger;
    }
    this.#values[this.#length++] = value;
  }
}
