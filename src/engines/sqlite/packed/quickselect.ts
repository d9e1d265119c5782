/*
 * These two partition a range: they move the matching values to its front, and return where those end. They have no
 * branch on the values, so the processor mispredicts nothing. One shared loop with a switch takes about a third longer.
 */

function moveLess(values: Float64Array, start: number, end: number, pivot: number): number {
  let moved = start;
  for (let i = start; i < end; i++) {
    const value = values[i];
    values[i] = values[moved];
    values[moved] = value;
    moved += +(value < pivot);
  }
  return moved;
}

function moveNotGreater(values: Float64Array, start: number, end: number, pivot: number): number {
  let moved = start;
  for (let i = start; i < end; i++) {
    const value = values[i];
    values[i] = values[moved];
    values[moved] = value;
    moved += +!(value > pivot);
  }
  return moved;
}

/**
 * Quickselect: returns the value that would be at `index` if the range were sorted, in linear time. Afterwards no
 * greater value is before `index`, and no smaller one after it. The pivot is random, so that no order of values is
 * slow.
 */
export function valueAtRank(values: Float64Array, index: number, start = 0, end = values.length): number {
  let low = start;
  let high = end;
  while (high - low > 1 && index >= low) {
    const pivot = values[low + Math.floor(Math.random() * (high - low))];
    const less = moveLess(values, low, high, pivot);
    if (index < less) high = less;
    // If the pivot is the minimum, skip all values that equal it. Otherwise many equal values would stall the search.
    else low = less > low ? less : moveNotGreater(values, low, high, pivot);
  }
  return values[index];
}

/** Finds the nth greatest in a stream of values, in memory for 2n of them. */
export class NthGreatest {
  readonly #n: number;
  readonly #values: Float64Array;
  #count = 0;
  #value = -Infinity;

  constructor(n: number) {
    this.#n = n;
    this.#values = new Float64Array(2 * n);
  }

  add(value: number): void {
    if (value <= this.#value) return;
    this.#values[this.#count++] = value;
    if (this.#count === this.#values.length) this.value();
  }

  /** Returns -Infinity while there are fewer than n values. */
  value(): number {
    const extra = this.#count - this.#n;
    if (extra < 0) return this.#value;
    this.#value = valueAtRank(this.#values, extra, 0, this.#count);
    this.#values.copyWithin(0, extra, this.#count);
    this.#count = this.#n;
    return this.#value;
  }
}
