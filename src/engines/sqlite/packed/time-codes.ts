import { type Expression, leavesOf, nodesOf, type TimeSteps } from '../../../query/expression.js';
import type { ChunkExtent } from '../../../store/columns/columns.js';
import type { SelectedRows } from '../../../store/columns/selected-rows.js';
import type { Database } from '../../../store/sqlite/database.js';
import { commonDivisor } from '../../../text/numbers.js';
import { Statement } from '../sql/statement.js';

/**
 * If a chunk spans fewer steps than this, they are checked first. Often all have one code, and its times need not be
 * read.
 */
const FEW_STEPS = 16;

/** Whether an expression reads the time and nothing else. */
export function readsOnlyTime(value: Expression): boolean {
  const leaves = leavesOf(value);
  return leaves.length > 0 && leaves.every(({ kind }) => kind === 'time');
}

/** Returns the longest steps whose boundaries include those of all the given steps. */
function commonSteps(all: readonly TimeSteps[]): TimeSteps {
  const { origin } = all[0];
  const lengths = all.flatMap((steps) => [steps.length, Math.abs(steps.origin - origin)]);
  return { origin, length: lengths.reduce(commonDivisor, 0) || 1 };
}

/**
 * Assigns codes to the values of some expressions of the time. A value is constant within a step, such as an hour, so
 * SQL evaluates each step only once.
 */
export class TimeCodes {
  /** For each code, one time that has it. `values` holds what the expressions give for that time. */
  readonly times: number[] = [];
  readonly values: unknown[] = [];
  readonly #steps: TimeSteps;
  readonly #valueAt: (time: number) => unknown;
  readonly #byStep = new Map<number, number>();
  readonly #byValue = new Map<unknown, number>();
  #codes = new Int32Array(0);

  constructor(db: Database, values: readonly Expression[]) {
    this.#steps = commonSteps(nodesOf(values).flatMap((node) => (node.kind === 'time' ? [node.steps] : [])));
    const statement = new Statement('hits');
    const { sql, parameters } = statement.finish(`SELECT ${statement.together(values)} FROM (SELECT ? AS time_ms) h`);
    const prepared = db.prepare<[object, bigint]>(sql).pluck();
    this.#valueAt = (time) => prepared.get(parameters, BigInt(time));
  }

  /** Returns an upper bound on the number of codes that these chunks can have. */
  mostFor(chunks: readonly ChunkExtent[]): number {
    let [first, last, most] = [Infinity, -Infinity, 0];
    for (const { min_time, max_time, requests } of chunks) {
      const [from, to] = [this.#stepAt(min_time), this.#stepAt(max_time)];
      [first, last] = [Math.min(first, from), Math.max(last, to)];
      most += Math.min(to - from + 1, Math.max(requests, FEW_STEPS));
    }
    return Math.max(1, Math.min(most, last - first + 1));
  }

  /** Returns the code of each selected request, or a single code if they all have the same. */
  codesOf(rows: SelectedRows): Int32Array | number {
    const { chunk, count } = rows;
    const [first, last] = [this.#stepAt(chunk.min_time), this.#stepAt(chunk.max_time)];
    const code = this.#codeOf(first);
    let step = first + 1;
    if (last - first < FEW_STEPS) while (step <= last && this.#codeOf(step) === code) step++;
    if (step > last) return code;
    if (this.#codes.length < count) this.#codes = new Int32Array(2 * count);
    this.#fill(this.#codes, rows.numbers('time'), count, chunk.min_time - this.#steps.origin);
    return this.#codes;
  }

  #fill(codes: Int32Array, times: Float64Array, count: number, shift: number): void {
    const { length } = this.#steps;
    let from = 0;
    let to = 0;
    let code = 0;
    for (let i = 0; i < count; i++) {
      if (times[i] < from || times[i] >= to) {
        const step = Math.floor((times[i] + shift) / length);
        from = step * length - shift;
        to = from + length;
        code = this.#codeOf(step);
      }
      codes[i] = code;
    }
  }

  #stepAt(time: number): number {
    return Math.floor((time - this.#steps.origin) / this.#steps.length);
  }

  #codeOf(step: number): number {
    let code = this.#byStep.get(step);
    if (code !== undefined) return code;
    const time = this.#steps.origin + step * this.#steps.length;
    const value = this.#valueAt(time);
    code = this.#byValue.get(value);
    if (code === undefined) {
      code = this.times.push(time) - 1;
      this.values.push(value);
      this.#byValue.set(value, code);
    }
    this.#byStep.set(step, code);
    return code;
  }
}
