/** A number for each `Step.path`, 0 at first. It is several times faster than a `Map`, and stays outside the heap. */
export class PathTally {
  /** Each slot has a path and its number. No path is 0, so that marks a free slot. */
  #slots = new Float64Array(2 * 16);
  #size = 0;

  get(path: number): number {
    return this.#slots[this.#placeOf(path) + 1];
  }

  /** Returns the number that the path had before. */
  set(path: number, value: number): number {
    const at = this.#claim(path) + 1;
    const before = this.#slots[at];
    this.#slots[at] = value;
    return before;
  }

  /** Returns the sum. */
  add(path: number, value: number): number {
    const at = this.#claim(path) + 1;
    this.#slots[at] += value;
    return this.#slots[at];
  }

  #placeOf(path: number): number {
    const slots = this.#slots;
    const mask = slots.length - 1;
    let at = (2 * path) & mask;
    while (slots[at] !== path && slots[at] !== 0) at = (at + 2) & mask;
    return at;
  }

  #claim(path: number): number {
    const at = this.#placeOf(path);
    if (this.#slots[at] === path) return at;
    this.#slots[at] = path;
    return 3 * ++this.#size > this.#slots.length ? this.#growFor(path) : at;
  }

  #growFor(path: number): number {
    const old = this.#slots;
    this.#slots = new Float64Array(2 * old.length);
    for (let at = 0; at < old.length; at += 2) {
      if (old[at] === 0) continue;
      const to = this.#placeOf(old[at]);
      this.#slots[to] = old[at];
      this.#slots[to + 1] = old[at + 1];
    }
    return this.#placeOf(path);
  }
}
