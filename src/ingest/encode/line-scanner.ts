import { isHarmless } from '../../formats/not-requests.js';
import { PIECE_SIZE } from '../../input/blocks.js';
import type { Kernel } from '../../kernel/kernel.js';
import { Column } from '../../kernel/protocol.js';
import { ForgottenPeople } from '../../parse/forgotten-people.js';
import type { Privacy } from '../../parse/privacy.js';
import { ReadingReporter } from '../../parse/reading-report.js';
import { exampleOf } from '../../parse/rejected-example.js';
import { RequestReader } from '../../parse/request-reader.js';
import { KEPT_OF_REJECT, type RejectRow } from '../../store/columns/batch.js';
import { asBuffer, type ByteString, readBytes, viewOf } from '../../text/bytes.js';
import { checksum } from '../line-hashes.js';
import { KernelReader } from './kernel-reader.js';
import type { ChunkFacts, ParseJob, ParserSetup } from './parsed-chunk.js';
import type { RowEncoder } from './row-encoder.js';

/** A chunk that is being read, and what has been found in it so far. */
interface Reading {
  readonly view: DataView;
  readonly ends: Uint32Array;
  readonly reporter: ReadingReporter;
  readonly rejects: RejectRow[];
  readonly forgotten: number[];
  firstRejected?: ChunkFacts['firstRejected'];
}

interface Parts {
  readonly kernel: Kernel;
  readonly privacy: Privacy;
  readonly rows: RowEncoder;
  readonly isPlain: boolean;
}

function startOf(line: number, ends: Uint32Array): number {
  return line === 0 ? 0 : ends[line - 1] + 1;
}

/** Reads the lines of each chunk into rows. The kernel reads as many as it can, and the plain parser the others. */
export class LineScanner {
  readonly #kernel: Kernel;
  readonly #reader: RequestReader;
  readonly #kernelReader: KernelReader | undefined;
  readonly #rows: RowEncoder;
  readonly #privacy: Privacy;
  readonly #forgotten: ForgottenPeople | undefined;
  #hash = 0;
  /** The time of the last request, which stands in for the time of a rejected line. */
  #lastTime = 0;

  constructor(setup: ParserSetup, { kernel, privacy, rows, isPlain }: Parts) {
    this.#kernel = kernel;
    this.#rows = rows;
    this.#privacy = privacy;
    this.#reader = new RequestReader(setup);
    this.#reader.inheritLayouts(setup.recentStates);
    this.#forgotten = setup.forgotten?.people.length ? new ForgottenPeople(setup.forgotten) : undefined;
    const limits = { after: this.#forgotten?.until ?? -Infinity, fillsHoles: !privacy.hidesMore };
    this.#kernelReader = isPlain ? undefined : new KernelReader(kernel, this.#reader, rows, limits);
  }

  scan({ bytes: given, after, earlier }: ParseJob): ChunkFacts {
    const kernel = this.#kernel;
    const bytes = asBuffer(given);
    if (after) {
      this.#reader.restart(after.state, earlier && viewOf(earlier));
      this.#hash = after.hash;
      this.#lastTime = 0;
    }
    const count = kernel.startChunk(bytes, this.#hash);
    const ends = kernel.numbersAt(kernel.calls.lineEnds(), count);
    const hashes = kernel.numbersAt(kernel.calls.lineHashes(), count);
    const reporter = new ReadingReporter(this.#reader, this.#privacy);
    const reading: Reading = { view: viewOf(bytes), ends, reporter, rejects: [], forgotten: [] };
    this.#hash = hashes.at(-1) ?? this.#hash;
    this.#kernelReader?.startChunk(after !== undefined);
    for (let first = 0, last = 0; first < count; first = ++last) {
      const start = startOf(first, ends);
      while (last + 1 < count && ends[last] < start + PIECE_SIZE) last++;
      this.#scanPiece(reading, readBytes(bytes, start, ends[last] + 1), first, last + 1);
    }
    return {
      rejects: reading.rejects,
      forgotten: reading.forgotten,
      firstRejected: reading.firstRejected,
      ends,
      hashes,
      fingerprints: kernel.numbersAt(kernel.calls.lineFingerprints(), count),
      digest: new Uint8Array(checksum(bytes)),
      provisional: bytes.at(-1) !== 0x0a,
      state: { ...this.#reader.context.state },
      report: reporter.finish(),
    };
  }

  /** `text` holds the lines from `first` up to `limit`. */
  #scanPiece(reading: Reading, text: ByteString, first: number, limit: number): void {
    const { ends, reporter } = reading;
    const base = startOf(first, ends);
    this.#reader.preview(text);
    for (let next = first; next < limit; ) {
      const index = this.#kernelReader?.read(next, limit, reporter) ?? next;
      if (index > next) this.#lastTime = this.#kernel.calls.lastCell(Column.Time);
      if (index === limit) return;
      this.#readPlainly(reading, text.slice(startOf(index, ends) - base, ends[index] - base), index);
      next = index + 1;
    }
  }

  #readPlainly(reading: Reading, line: ByteString, index: number): void {
    const reader = this.#reader;
    const start = startOf(index, reading.ends);
    const outcome = reader.readAt(line, reading.view, start);
    // An unfinished rejected line is not checked, because it may yet become anybody's request.
    const isComplete =
      outcome === 'request' || (outcome !== 'skipped' && reading.ends[index] < reading.view.byteLength);
    if (this.#forgotten && isComplete && this.#isForgotten(this.#forgotten, line, outcome === 'request'))
      reading.forgotten.push(index);
    if (outcome === 'request') {
      this.#rows.add(index, reader.context.fields, reader.textOffset < 0 ? -1 : start + reader.textOffset);
      reading.reporter.add(index);
      this.#kernelReader?.learnFrom(line, index);
    } else if (outcome !== 'skipped') {
      reading.rejects.push([index, outcome.reason, this.#kept(line)]);
      if (!isHarmless(outcome.reason))
        reading.firstRejected ??= { ...exampleOf(outcome, (text) => this.#kept(text)), line: index };
    }
  }

  #isForgotten(people: ForgottenPeople, line: ByteString, isRequest: boolean): boolean {
    const { fields } = this.#reader.context;
    if (isRequest) this.#lastTime = fields.time;
    return isRequest ? people.madeRequest(fields) : people.areNamedIn(line.slice(0, KEPT_OF_REJECT), this.#lastTime);
  }

  /** The stored start of a rejected line. It is scrubbed before it is cut, so that half an address cannot escape. */
  #kept(line: ByteString): ByteString {
    return this.#privacy.line(line.slice(0, KEPT_OF_REJECT + 200)).slice(0, KEPT_OF_REJECT);
  }
}
