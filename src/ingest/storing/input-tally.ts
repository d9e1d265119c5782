import { isHarmless } from '../../formats/not-requests.js';
import type { InputError } from '../../input/input-error.js';
import { poorReadingWarnings } from '../../parse/reading-warnings.js';
import { describeRejected } from '../../parse/rejected-example.js';
import type { ParsedChunk } from '../encode/parsed-chunk.js';
import type { ParsedLines } from '../identity/parsed-lines.js';
import { addCounts, type FileSummary, type LineCounts, noLines } from '../summary.js';
import { notALog, significantReject } from './not-a-log.js';

/** What a tally needs of its run. */
export interface TallyContext {
  /** The `--log-format`, or `''`. */
  readonly logFormat: string;
  readonly following: boolean;
  /** Set in an `import --reread`. */
  readonly reread: object | undefined;
  /** The notes of the run's summary. Each comes from a request that is stored. */
  readonly notes: string[];
  /** Adds counts to the run's summary. It is called between chunks, and may commit. */
  onCounts(counts: Partial<LineCounts>): void;
}

/** Counts the lines of one input, in its own summary and in the run's. */
export class InputTally {
  readonly counts = noLines();
  /** Of the lines that a reread has replaced: how many were requests before, and how many still are. */
  readonly reread = { before: 0, still: 0 };
  readonly #run: TallyContext;
  readonly #summary: FileSummary;
  /** How many notes the run had before this input. */
  readonly #earlierNotes: number;
  readonly #readCounts = { requests: 0, unread: 0, missing: { client: 0, target: 0, status: 0 } };
  readonly #warnings = new Set<string>();
  #firstRejected: ParsedChunk['firstRejected'];

  constructor(run: TallyContext, summary: FileSummary) {
    this.#run = run;
    this.#summary = summary;
    this.#earlierNotes = run.notes.length;
  }

  addKnown(lines: number): void {
    this.#add({ known: lines });
  }

  /** Counts the lines that have a 1 in `isNew` as new, rejected or skipped. All others count as known. */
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
    const skippable = count - hits.line.length - rejects.length;
    // If all requests of a chunk are known, its header and blank lines count as known too.
    const skipped =
      skippable > 0 && (read > 0 || skippable === count)
        ? Math.min(skippable, isNew.reduce((sum, each) => sum + each, 0) - read)
        : 0;
    if (firstRejected && isNew[firstRejected.line]) {
      this.#firstRejected ??= significantReject(parsed);
      this.#summary.first_rejected ??= describeRejected(firstRejected, firstLine + firstRejected.line);
    }
    if (read > 0 || this.#run.reread) this.#addReport(parsed, isNew);
    this.#add({ ...counts, skipped, known: count - read - skipped });
  }

  /** The reason to refuse the input, unless it has had a new request or a known line. */
  notALog(): InputError | undefined {
    const { new: added, known } = this.counts;
    return added + known > 0
      ? undefined
      : notALog(this.#firstRejected, this.#summary.first_rejected, this.#run.logFormat !== '');
  }

  /** Signs that the new lines were misread, or that little of them was understood. */
  warnings(): string[] {
    const { state, formats, file } = this.#summary;
    if (state !== 'done') return [];
    const poorReading = poorReadingWarnings(
      { ...this.#readCounts, formats },
      this.counts.known === 0 && !this.#run.following,
    );
    return [...this.#warnings, ...poorReading].map((warning) => `${file}: ${warning}`);
  }

  /** Call this after removing what the input stored. */
  rollBack(): void {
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
    this.#readCounts.requests += hits.line.length;
    if (significantReject(parsed))
      this.#readCounts.unread += rejects.filter(([, reason]) => !isHarmless(reason)).length;
    for (const name of ['client', 'target', 'status'] as const) this.#readCounts.missing[name] += report.missing[name];
    for (const warning of report.warnings) this.#warnings.add(warning);
  }

  #add(counts: Partial<LineCounts>): void {
    addCounts(this.counts, counts);
    addCounts(this.#summary, counts);
    this.#run.onCounts(counts);
  }
}
