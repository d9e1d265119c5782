import type { Fields } from '../../formats/fields.js';
import type { ChosenFormat } from '../../formats/format.js';
import type { LineReader } from '../../formats/reader/line-reader.js';
import type { Kernel } from '../../kernel/kernel.js';
import { Stop } from '../../kernel/protocol.js';
import { hopsIn } from '../../net/forwarding.js';
import { type ReadingReporter, type Remarks, remarksOn } from '../../parse/reading-report.js';
import { clientHeaders } from '../../parse/real-client.js';
import type { ByteString } from '../../text/bytes.js';
import { type KernelLayout, kernelLayout } from './kernel-layout.js';
import type { RowEncoder } from './row-encoder.js';

/**
 * A line that fits no layout is tried on all of them, and making one costs as much as reading dozens of lines. So there
 * are this many at most, and no more are tried in one chunk.
 */
const MOST_LAYOUTS = 16;
/** About 60,000 frames fit. More would no longer repeat often enough to be worth their memory. */
const MOST_FRAME_BYTES = 8 * 2 ** 20;

interface Limits {
  /** Lines up to this time are left to the plain parser. */
  readonly after: number;
  /** Whether inert values are stored as they are. */
  readonly fillsHoles: boolean;
}

/** The first address of a request's forwarding list, unless the line has it twice, and so does not show which one counted. */
function firstForwarded({ forwardedFor }: Fields, line: ByteString): string | undefined {
  const [first, ...others] = hopsIn(forwardedFor.value ?? '');
  const isSingle = line.indexOf(first) === line.lastIndexOf(first) && !others.includes(first);
  return isSingle ? first : undefined;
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
    reporter.addUnseen(stopped - first, format.name);
    for (let line = first; line < stopped && this.#remarksByFrame.size > 0; line++) {
      const remarks = this.#remarksByFrame.get(calls.frameOf(line));
      if (remarks) reporter.addRemarks(line, remarks);
    }
    return stopped;
  }

  /** Call this once the line that `read` has left has a row. */
  learnFrom(line: ByteString): void {
    if (!this.#reader.wasUsual) return;
    if (this.#stop === Stop.NewFrame) this.#learnFrame(line);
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

  #learnFrame(line: ByteString): void {
    const { calls } = this.#kernel;
    const { fields } = this.#reader.context;
    const { hasStatus, holes } = this.#layouts[calls.lastLayout()];
    // Whether a line without its status is a request may depend on anything in it.
    if ((hasStatus && Number.isNaN(fields.status)) || this.#rows.hadOwnCharset) return;
    const hasHeaders = clientHeaders(fields.extra) !== undefined;
    const forwarded = calls.hasForwardedHole() ? firstForwarded(fields, line) : undefined;
    // With a header that names the client, it matters whether the first address is a proxy's.
    if (calls.hasForwardedHole() && (hasHeaders || !forwarded)) return;
    if (holes.length > 0 || forwarded) this.#kernel.send(this.#rows.details.patternOf(fields, holes, forwarded));
    const isForwarded = forwarded !== undefined && forwarded === fields.client.value;
    const frame = calls.learnFrame(fields.forwardedFor.present || hasHeaders, isForwarded);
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
