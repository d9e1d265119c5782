import type { ValueRow } from '../../parse/value-rows.js';
import type { FindingRow, NewValues } from '../../store/columns/batch.js';
import type { DictionaryName } from '../../store/columns/dictionaries.js';
import { type ByteString, readBytes, viewOf } from '../../text/bytes.js';
import { withRoomFor } from '../../text/typed-arrays.js';
import { Interner } from './interner.js';
import { KeyBuffer } from './key-buffer.js';
import type { AnalyzedValue } from './value-analyzer.js';

/**
 * How many values and how many MiB each cache may hold before it evicts most of them. These bound an import's memory.
 */
const LIMITS: Readonly<Record<DictionaryName, readonly [values: number, mebibytes: number]>> = {
  kind: [30_000, 3],
  client: [250_000, 8],
  path: [120_000, 8],
  query: [30_000, 3],
  referer: [120_000, 8],
  agent: [30_000, 6],
  detail: [60_000, 3],
};

/** Values are looked up in groups of this size, which fit the processor's nearest caches. */
const PREFETCHED = 256;

/** Unique values gain nothing from a cache. After so many in a row, only one in `sample` is looked up. */
const UNREPEATED = { after: 5000, sample: 16 };

type Findings = readonly (readonly [rule: string, place: string, severity: number])[];
export type Analyze = (value: ByteString) => AnalyzedValue;

/** Numbers the values of one dictionary, and keeps the flags and findings that each value gives a request. */
export class ValueCache {
  readonly #limits: (typeof LIMITS)[DictionaryName];
  readonly #interner = new Interner();
  readonly #keyBuffer = new KeyBuffer();
  /** By the value's number: its flags times two, plus one if it has findings. */
  #traits: Int32Array = new Int32Array(1024);
  #findings = new Map<number, Findings>();
  #newRows: ValueRow[] = [];
  #byNames = new Map<string, number[]>();
  #newInARow = 0;
  #kept: number[] | undefined;
  /** The hashes of the ranges that are being looked up. */
  readonly #hashes = new Int32Array(PREFETCHED);

  constructor(name: DictionaryName) {
    this.#limits = LIMITS[name];
  }

  /** Whether the last `takeNew` changed the numbers of values. */
  get wasRenumbered(): boolean {
    return this.#kept !== undefined;
  }

  /** The number of one value. `analyze` is called if it is new. */
  numberOf(value: ByteString, analyze: Analyze): number {
    if (++this.#newInARow > UNREPEATED.after && this.#newInARow % UNREPEATED.sample !== 0) {
      this.#interner.size++;
      return this.#add(analyze(value));
    }
    this.#keyBuffer.load(value);
    const { view } = this.#keyBuffer;
    const number = this.#interner.intern(view, 0, value.length, this.#interner.hash(view, 0, value.length));
    if (number > 0) this.#newInARow = 0;
    return number < 0 ? this.#add(analyze(value)) : number;
  }

  /**
   * Numbers values that lie in the chunk's bytes, and writes each number to its row. `ranges` has a row, a start and an
   * end for each value. Looking up many values together is far faster than one by one.
   */
  numberRanges(numbers: Float64Array, ranges: Int32Array, bytes: Buffer, analyze: Analyze): void {
    const view = viewOf(bytes);
    for (let from = 0; from < ranges.length; from += 3 * PREFETCHED) {
      const some = ranges.subarray(from, from + 3 * PREFETCHED);
      const count = some.length / 3;
      this.#hashAll(view, some);
      this.#interner.prefetch(this.#hashes, count);
      for (let i = this.#lookUp(numbers, view, some, 0); i < count; i = this.#lookUp(numbers, view, some, i + 1))
        numbers[some[3 * i]] = this.#add(analyze(readBytes(bytes, some[3 * i + 1], some[3 * i + 2])));
    }
  }

  flags(number: number): number {
    return this.#traits[number] >> 1;
  }

  /** Adds the findings that a value gives its line. */
  addFindings(number: number, line: number, findings: FindingRow[]): void {
    for (const finding of this.#findings.get(number) ?? []) findings.push([line, ...finding]);
  }

  /** Adds the findings of a whole column. */
  collectFindings(numbers: Float64Array, lines: Float64Array, findings: FindingRow[]): void {
    const traits = this.#traits;
    for (let row = 0; row < numbers.length && this.#findings.size > 0; row++)
      if ((traits[numbers[row] | 0] & 1) !== 0) this.addFindings(numbers[row], lines[row], findings);
  }

  /** Returns the values that are new since the last call. Numbers that were given out before it become invalid. */
  takeNew(): NewValues {
    const interner = this.#interner;
    const firstId = interner.size - this.#newRows.length + 1;
    const values = { kept: this.#kept, firstId, rows: this.#newRows, byNames: this.#byNames };
    this.#newRows = [];
    this.#byNames = new Map();
    const [mostValues, mostBytes] = [this.#limits[0], this.#limits[1] * 2 ** 20];
    const isFull = interner.size > mostValues || interner.bytesUsed > mostBytes;
    this.#kept = isFull ? interner.keepRepeated(mostValues / 2, mostBytes / 2) : undefined;
    if (this.#kept) this.#renumber(this.#kept);
    return values;
  }

  #renumber(kept: readonly number[]): void {
    const oldFindings = this.#findings;
    this.#findings = new Map();
    kept.forEach((old, i) => {
      const findings = oldFindings.get(old);
      if (findings) this.#findings.set(i + 1, findings);
      this.#traits[i + 1] = this.#traits[old];
    });
  }

  #hashAll(view: DataView, ranges: Int32Array): void {
    for (let i = 0; 3 * i < ranges.length; i++)
      this.#hashes[i] = this.#interner.hash(view, ranges[3 * i + 1], ranges[3 * i + 2]);
  }

  /** Numbers values until one is new, and returns its index. It is a separate method so that V8 optimises it early. */
  #lookUp(numbers: Float64Array, view: DataView, ranges: Int32Array, from: number): number {
    const interner = this.#interner;
    const hashes = this.#hashes;
    let i = from;
    for (; 3 * i < ranges.length; i++) {
      const number = interner.intern(view, ranges[3 * i + 1], ranges[3 * i + 2], hashes[i]);
      if (number < 0) break;
      numbers[ranges[3 * i]] = number;
    }
    return i;
  }

  /** Records the analysis of the value that was interned last, and returns its number. */
  #add({ row, names, flags, verdicts }: AnalyzedValue): number {
    const number = this.#interner.size;
    this.#traits = withRoomFor(this.#traits, number);
    this.#traits[number] = flags * 2 + (verdicts.length > 0 ? 1 : 0);
    // `place` is cloned, because a slice of a line would keep the line's whole block in memory.
    if (verdicts.length > 0)
      this.#findings.set(
        number,
        verdicts.map(({ rule, place, severity }) => [rule, structuredClone(place), severity]),
      );
    const index = this.#newRows.push(row) - 1;
    if (names !== undefined && !this.#byNames.get(names)?.push(index)) this.#byNames.set(names, [index]);
    return number;
  }
}
