import type { SelectedRows } from '../../../store/columns/selected-rows.js';
import type { GroupParts } from './group-parts.js';
import { type Key, keyOf, type PerRequest } from './keys.js';
import { Pairs } from './pairs.js';
import { largestChunkOf, type PackedScanner, type Selected } from './scanner.js';

function spread(into: Int32Array, numbers: PerRequest, count: number): Int32Array {
  if (typeof numbers === 'number') into.fill(numbers, 0, count);
  else into.set(numbers.subarray(0, count));
  return into;
}

/** Assigns each selected request the number of its group. Some numbers may stay unused. */
export class Grouping {
  readonly selected: Selected;
  /** The keys that are not constant, ordered by range, with the widest last. */
  readonly varying: readonly Key[];
  /** Those, and then the constant ones. */
  readonly keys: readonly Key[];
  /** The first entry numbers the pairs of the first two keys. Each later one pairs that result with the next key. */
  readonly #pairs: Pairs[] = [];
  readonly #lefts: Int32Array;
  readonly #rights: Int32Array;

  constructor(scanner: PackedScanner, selected: Selected, { bySource }: GroupParts) {
    this.selected = selected;
    const keys = [...bySource].map(([source, values]) => keyOf(scanner, selected, source, values));
    this.varying = keys.filter(({ isConstant }) => !isConstant).sort((a, b) => a.range - b.range);
    this.keys = [...this.varying, ...keys.filter(({ isConstant }) => isConstant)];
    for (const { range } of this.varying.slice(1))
      this.#pairs.push(new Pairs(this.#pairs.at(-1)?.most ?? this.keys[0].range, range, selected.count));
    this.#lefts = new Int32Array(largestChunkOf(selected));
    this.#rights = new Int32Array(largestChunkOf(selected));
  }

  /** Every group number that can ever be given is below this. */
  get most(): number {
    return this.#pairs.at(-1)?.most ?? this.keys[0]?.range ?? 1;
  }

  /** Every group number given so far is below this. */
  get count(): number {
    return this.#pairs.at(-1)?.count ?? this.most;
  }

  /** The caller may overwrite the result. It is valid until the next call. */
  groupsOf(rows: SelectedRows): PerRequest {
    const { count } = rows;
    const first = this.keys[0]?.codesOf(rows) ?? 0;
    if (this.#pairs.length === 0) return first;
    const groups = spread(this.#lefts, first, count);
    this.#pairs.forEach((pairs, i) => {
      const codes = this.keys[i + 1].codesOf(rows);
      pairs.number(groups, typeof codes === 'number' ? spread(this.#rights, codes, count) : codes, count);
    });
    return groups;
  }

  /** Returns a group's code in the key with this index. */
  codeOf(group: number, key: number): number {
    if (key >= this.varying.length) return 0;
    let rest = group;
    for (let i = this.#pairs.length - 1; i >= key; i--) rest = this.#pairs[i].left(rest);
    return key === 0 ? rest : this.#pairs[key - 1].right(rest);
  }
}
