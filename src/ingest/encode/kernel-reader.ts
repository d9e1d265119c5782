import type { ChosenFormat } from '../../formats/format.js';
import type { LineReader } from '../../formats/reader/line-reader.js';
import type { Kernel } from '../../kernel/kernel.js';
import { Stop } from '../../kernel/protocol.js';
import { type ReadingReporter, type Remarks, remarksOn } from '../../parse/reading-report.js';
import { clientHeaders } from '../../parse/real-client.js';
import type { ByteString } from '../../text/bytes.js';
import { firstForwarded, numberFates } from './hole-lessons.js';
import { type KernelLayout, kernelLayout } from './kernel-layout.js';
import type { RowEncoder } from './row-encoder.js';

/**
 * A line that fits no layout is tried on all of them, and making one costs as much as reading dozens of lines. So there
 * are this many at most, and no more are tried in one chunk.
 */
const MOST_LAYOUTS = 16;
/** About 60,000 frames fit. More would no longer repeat often enough to be worth their memory. */
const MOST_FRAME_BYTES = 8 * 2 ** 20;
/**
 * Learning a frame costs more than reading its line, and in some logs no frame recurs. So a chunk tries only this many, and
 * one more for each line that the kernel has read.
 */
const FREE_LESSONS = 200;

interface Limits {
  /** Lines up to this time are left to the plain parser. */
  readonly after: number;
  /** Whether inert values are stored as they are. */
  readonly fillsHoles: boolean;
}

/**
 * Has the kernel read the lines of a log's leading format, and teaches it by those that it leaves to the plain parser.
 * kernel/assembly/frames.ts has the idea.
 */
export class KernelReader {
  readonly #kernel: Kernel;
  readonly #reader: LineReader;
  readonly #rows: RowEncoder;
  readonly #limits: Limits;
  /** The format that the kernel's layouts and frames belong to. */
  #format: ChosenFormat | undefined;
  #layouts: KernelLayout[] = [];
  #triesLeft = 0;
  #lessonsLeft = 0;
  readonly #remarksByFrame = new Map<number, Remarks>();
  /** Why the line after the last `read` was left. */
  #stop = Stop.Unusual;

  constructor(kernel: Kernel, reader: LineReader, rows: RowEncoder, limits: Limits) {
    this.#kernel = kernel;
    this.#reader = reader;
    this.#rows = rows;
    this.#limits = limits;
  }

  /** `isElsewhere` says that these lines do not follow the last ones. */
  startChunk(isElsewhere: boolean): void {
    if (isElsewhere || this.#layouts.length === MOST_LAYOUTS) this.#forgetLayouts();
    else if (this.#rows.wasRenumbered || this.#kernel.calls.frameBytes() > MOST_FRAME_BYTES) this.#forgetFrames();
    this.#triesLeft = MOST_LAYOUTS - this.#layouts.length;
    this.#lessonsLeft = FREE_LESSONS;
  }

  /** Adds rows for the lines from `first` on. Returns the index of the first line that is left, or else `limit`. */
  read(first: number, limit: number, reporter: ReadingReporter): number {
    const { calls } = this.#kernel;
    const format = this.#reader.leadingFormat;
    this.#stop = Stop.Unusual;
    if (!format?.parse.planOf) return first;
    if (format !== this.#format) this.#forgetLayouts();
    this.#format = format;
    const end = Math.min(limit, first + reporter.unwanted);
    const stopped = calls.readLines(first, end, this.#limits.after);
    if (stopped < end) this.#stop = calls.stopReason();
    if (stopped === first) return first;
    this.#reader.lines += stopped - first;
    this.#lessonsLeft += stopped - first;
    reporter.addUnseen(stopped - first, format.name);
    for (let line = first; line < stopped && this.#remarksByFrame.size > 0; line++) {
      const remarks = this.#remarksByFrame.get(calls.frameOf(line));
      if (remarks) reporter.addRemarks(line, remarks);
    }
    return stopped;
  }

  /** Call this once the line that `read` has left has a row. */
  learnFrom(line: ByteString, index: number): void {
    if (!this.#reader.wasUsual || !this.#format) return;
    if (this.#stop === Stop.NewFrame && this.#lessonsLeft > 0) this.#learnFrame(this.#format, line, index);
    else if (this.#stop === Stop.NewLayout && this.#triesLeft > 0) this.#learnLayout(line);
  }

  #learnLayout(line: ByteString): void {
    this.#triesLeft--;
    const plan = this.#format?.parse.planOf?.(line);
    const layout = plan && kernelLayout(plan, this.#limits.fillsHoles);
    const text = JSON.stringify(layout);
    if (!layout || this.#layouts.some((known) => JSON.stringify(known) === text)) return;
    this.#layouts.push(layout);
    for (const { ending, use, after, separator, unit } of layout.steps) {
      this.#kernel.send(after);
      this.#kernel.calls.addStep(ending, use, separator, layout.emptyIsAbsent, unit);
    }
  }

  #learnFrame(format: ChosenFormat, line: ByteString, index: number): void {
    const { calls } = this.#kernel;
    const { fields, state } = this.#reader.context;
    const { hasStatus, holes } = this.#layouts[calls.lastLayout()];
    this.#lessonsLeft--;
    // Whether a line without its status is a request may depend on anything in it.
    if ((hasStatus && Number.isNaN(fields.status)) || this.#rows.hadOwnCharset) return;
    const forwarded = calls.hasForwardedHole() ? firstForwarded(fields, line) : '';
    if (forwarded === undefined) return;
    const numbers = numberFates(format, state, line, this.#kernel.furtherNumbers(index));
    if (!numbers) return;
    this.#kernel.send(this.#rows.details.patternOf(fields, [...holes, ...numbers.names], forwarded));
    const frame = calls.learnFrame(
      fields.forwardedFor.present || clientHeaders(fields.extra) !== undefined,
      forwarded !== '' && forwarded === fields.client.value,
      numbers.duration,
    );
    const remarks = remarksOn(fields);
    if (frame !== 0 && remarks) this.#remarksByFrame.set(frame, remarks);
  }

  #forgetLayouts(): void {
    this.#kernel.calls.clearLayouts();
    this.#layouts = [];
    this.#forgetFrames();
  }

  #forgetFrames(): void {
    this.#kernel.calls.clearFrames();
    this.#remarksByFrame.clear();
  }
}
