import { NOTICE } from '../formats/not-requests.js';
import type { InputError } from '../input/input-error.js';
import { littleStored } from '../parse/reading-warnings.js';
import { describeRejected } from '../parse/rejected-example.js';
import type { ParsedChunk } from './encode/parsed-chunk.js';
import type { ParsedLines } from './identity/parsed-lines.js';
import { notALog, tellingReject } from './not-a-log.js';
import type { RunContext } from './run-context.js';
import { addCounts, type FileSummary, type LineCounts, noLines } from './summary.js';

/** Accounts for the lines of one input, in its own summary and in the run's. */
export class InputTally {
  readonly counts = noLines();
  /** Of the lines that a reread has replaced: how many were requests, and how many of those still are. */
  readonly reread = { before: 0, still: 0 };
  readonly #run: RunContext;
  readonly #summary: FileSummary;
  /** How many notes the inputs before this one left. */
  readonly #earlierNotes: number;
  readonly #yield = { requests: 0, unread: 0, lacking: { client: 0, target: 0, status: 0 } };
  readonly #doubts = new Set<string>();
  #firstRejected: ParsedChunk['firstRejected'];

  constructor(run: RunContext, summary: FileSummary) {
    this.#run = run;
    this.#summary = summary;
    this.#earlierNotes = run.notes.length;
  }

  addKnown(lines: number): void {
    this.#add({ known: lines });
  }

  /** Only the lines with a 1 in `isNew` count as the parser read them. */
  addParsed({ parsed, count }: ParsedLines, isNew: Uint8Array, firstLine: number): void {
    const { hits, rejects, flagged, firstRejected } = parsed;
    const newAmong = (lines: ArrayLike<number>): number => {
      let sum = 0;
      for (let i = 0; i < lines.length; i++) sum += isNew[lines[i]];
      return sum;
    };
    const counts = {
      new: newAmong(hits.line),
      rejected: newAmong(rejects.map(([line]) => line)),
      flagged: newAmong(flagged),
    };
    const read = counts.new + counts.rejected;
    const others = count - hits.line.length - rejects.length;
    // The headers of lines that are all known are known too.
    const skipped =
      read > 0 || others === count ? Math.min(others, isNew.reduce((sum, each) => sum + each, 0) - read) : 0;
    if (firstRejected && isNew[firstRejected.line]) {
      this.#firstRejected ??= tellingReject(parsed);
      this.#summary.first_rejected ??= describeRejected(firstRejected, firstLine + firstRejected.line);
    }
    if (read > 0 || this.#run.reread) this.#addReport(parsed, isNew);
    this.#add({ ...counts, skipped, known: count - read - skipped });
  }

  /** Why the input is no access log, if nothing so far says that it is one. */
  notALog(): InputError | undefined {
    const { new: added, known } = this.counts;
    return added + known > 0
      ? undefined
      : notALog(this.#firstRejected, this.#summary.first_rejected, this.#run.readAs !== '');
  }

  /** Signs that the new lines were misread, or that little of them was understood. */
  warnings(): string[] {
    const { state, formats, file } = this.#summary;
    if (state !== 'done') return [];
    const little = littleStored({ ...this.#yield, formats }, this.counts.known === 0 && !this.#run.following);
    return [...this.#doubts, ...little].map((warning) => `${file}: ${warning}`);
  }

  /** What the input stored has been taken back. */
  takeBack(): void {
    const lost = noLines();
    addCounts(lost, { ...this.counts, known: 0 }, -1);
    this.#add(lost);
    this.#run.notes.length = this.#earlierNotes;
    this.#summary.first_rejected = null;
    this.#summary.inferred = undefined;
  }

  #addReport(parsed: ParsedChunk, isNew: Uint8Array): void {
    const { hits, rejects, report } = parsed;
    const { formats, notes, notedLines, logFormat, example } = report;
    this.#summary.formats = [...new Set([...this.#summary.formats, ...formats])];
    if (logFormat && example)
      this.#summary.inferred = { log_format: logFormat, example: this.#summary.inferred?.example ?? example };
    for (const note of notes) {
      const [first, last] = notedLines.get(note) ?? [0, isNew.length];
      const isOfStoredLines = this.#run.reread || isNew.subarray(first, last + 1).includes(1);
      if (isOfStoredLines && !this.#run.notes.includes(note)) this.#run.notes.push(note);
    }
    this.#yield.requests += hits.line.length;
    if (tellingReject(parsed)) this.#yield.unread += rejects.filter(([, reason]) => reason !== NOTICE).length;
    for (const name of ['client', 'target', 'status'] as const) this.#yield.lacking[name] += report.lacking[name];
    for (const doubt of report.warnings) this.#doubts.add(doubt);
  }

  #add(counts: Partial<LineCounts>): void {
    addCounts(this.counts, counts);
    addCounts(this.#summary, counts);
    this.#run.progress(counts);
  }
}
