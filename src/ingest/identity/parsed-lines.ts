import type { TimeSpan } from '../../store/chunks/chunks.js';
import { extremes } from '../../store/columns/columns.js';
import { viewOf } from '../../text/bytes.js';
import type { ParseResult } from '../encode/parser-thread.js';
import { hashRange } from '../line-hashes.js';

/** A parsed chunk of an input, with access to each line by its index. */
export class ParsedLines {
  readonly parsed: ParseResult;
  readonly count: number;
  /** The time of each line, or NaN for a line that is not a request. */
  readonly times: Float64Array;
  readonly span: TimeSpan;
  readonly #view: DataView;
  readonly #rejected: ReadonlySet<number>;

  constructor(parsed: ParseResult) {
    const { line, time } = parsed.hits;
    const [first_time, last_time] = time.length > 0 ? extremes(time) : [null, null];
    this.parsed = parsed;
    this.count = parsed.hashes.length;
    this.times = new Float64Array(this.count).fill(Number.NaN);
    for (let row = 0; row < line.length; row++) this.times[line[row]] = time[row];
    this.span = { first_time, last_time };
    this.#view = viewOf(parsed.bytes);
    this.#rejected = new Set(parsed.rejects.map(([index]) => index));
  }

  /** The zone in which times without an offset were read, if the log has had any. */
  get zone(): string | undefined {
    const { lastLocalTime, zone } = this.parsed.state;
    return lastLocalTime === undefined ? undefined : zone;
  }

  /** The parser's state after these lines, as a chunk keeps it. */
  get storedState(): string {
    return JSON.stringify({ ...this.parsed.state, zone: this.zone });
  }

  isRequest(index: number): boolean {
    return !Number.isNaN(this.times[index]);
  }

  /** Whether a line is blank, a header or the like, and so neither a request nor rejected. */
  isSkipped(index: number): boolean {
    return !this.isRequest(index) && !this.#rejected.has(index);
  }

  bytesOf(index: number): Buffer {
    return this.parsed.bytes.subarray(this.#start(index), this.parsed.ends[index]);
  }

  /** The running hash that a line gives when it follows the running hash `seed`. */
  hashFrom(seed: number, index: number): number {
    return hashRange(this.#view, this.#start(index), this.parsed.ends[index], seed | 0) >>> 0;
  }

  #start(index: number): number {
    return index === 0 ? 0 : this.parsed.ends[index - 1] + 1;
  }
}
