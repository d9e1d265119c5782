import type { Kernel } from '../../kernel/kernel.js';
import { Column } from '../../kernel/protocol.js';
import type { ValueRow } from '../../parse/value-rows.js';
import type { FindingRow, NewValues } from '../../store/columns/batch.js';
import type { DictionaryName } from '../../store/columns/dictionaries.js';
import type { ByteString } from '../../text/bytes.js';
import { withRoomFor } from '../../text/typed-arrays.js';
import type { AnalyzedValue } from './value-analyzer.js';

/**
 * Each dictionary's table in the kernel, with how many values and how many MiB it may hold before most of them are
 * evicted. These bound an import's memory.
 */
const TABLES: Readonly<Record<DictionaryName, readonly [column: Column, values: number, mebibytes: number]>> = {
  kind: [Column.Kind, 30_000, 3],
  client: [Column.Client, 250_000, 8],
  path: [Column.Path, 120_000, 8],
  query: [Column.Query, 30_000, 3],
  referer: [Column.Referer, 120_000, 8],
  agent: [Column.Agent, 30_000, 6],
  detail: [Column.Detail, 60_000, 3],
};

type Findings = readonly (readonly [rule: string, place: string, severity: number])[];
export type Analyze = (value: ByteString) => AnalyzedValue;

/** Analyzes the values that the kernel has numbered for one dictionary, and keeps the flags and findings of each. */
export class ValueCache {
  readonly column: Column;
  readonly #kernel: Kernel;
  readonly #limits: readonly [values: number, bytes: number];
  readonly #analyze: Analyze;
  /** How many values have been analyzed. */
  #count = 0;
  /** By the value's number: its flags times two, plus one if it has findings. */
  #traits: Int32Array = new Int32Array(1024);
  #findings = new Map<number, Findings>();
  #kept: number[] | undefined;

  constructor(kernel: Kernel, name: DictionaryName, analyze: Analyze) {
    const [column, values, mebibytes] = TABLES[name];
    this.column = column;
    this.#kernel = kernel;
    this.#limits = [values, mebibytes * 2 ** 20];
    this.#analyze = analyze;
  }

  /** Analyzes the values that are new since the last call, and returns them. `onRow` gets each in turn. */
  takeNew(onRow?: (row: ValueRow) => void): NewValues {
    const firstId = this.#count + 1;
    const rows: ValueRow[] = [];
    const byNames = new Map<string, number[]>();
    for (const value of this.#kernel.valuesFrom(this.column, firstId)) {
      const analyzed = this.#analyze(value);
      const index = rows.push(analyzed.row) - 1;
      const { names } = analyzed;
      onRow?.(analyzed.row);
      if (names !== undefined && !byNames.get(names)?.push(index)) byNames.set(names, [index]);
      this.#remember(++this.#count, analyzed);
    }
    return { kept: this.#kept, firstId, rows, byNames };
  }

  flags(number: number): number {
    return this.#traits[number] >> 1;
  }

  /** Adds the findings of a whole column. */
  collectFindings(numbers: () => Float64Array, lines: Float64Array, findings: FindingRow[]): void {
    if (this.#findings.size === 0) return;
    const [traits, values] = [this.#traits, numbers()];
    for (let row = 0; row < values.length; row++) {
      if ((traits[values[row] | 0] & 1) === 0) continue;
      for (const finding of this.#findings.get(values[row]) ?? []) findings.push([lines[row], ...finding]);
    }
  }

  /** Evicts most values if there are too many, and says whether it did. The numbers given out so far are then invalid. */
  evict(): boolean {
    const { calls } = this.#kernel;
    const [mostValues, mostBytes] = this.#limits;
    this.#kept = undefined;
    if (this.#count <= mostValues && calls.valueBytes(this.column) <= mostBytes) return false;
    const list = calls.keepRepeated(this.column, mostValues / 2, mostBytes / 2);
    this.#count = calls.valueCount(this.column);
    this.#kept = Array.from(this.#kernel.numbersAt(list, this.#count));
    const oldFindings = this.#findings;
    this.#findings = new Map();
    this.#kept.forEach((old, i) => {
      const findings = oldFindings.get(old);
      if (findings) this.#findings.set(i + 1, findings);
      this.#traits[i + 1] = this.#traits[old];
    });
    return true;
  }

  #remember(number: number, { flags, verdicts }: AnalyzedValue): void {
    this.#traits = withRoomFor(this.#traits, number);
    this.#traits[number] = flags * 2 + (verdicts.length > 0 ? 1 : 0);
    // `place` is cloned, because a slice of a value would keep all the chunk's new values in memory.
    if (verdicts.length > 0)
      this.#findings.set(
        number,
        verdicts.map(({ rule, place, severity }) => [rule, structuredClone(place), severity]),
      );
  }
}
