import { renewFindings } from '../analysis/freshness.js';
import { LogsieveError } from '../errors.js';
import type { Bytes } from '../input/peek.js';
import { checkedParseOptions } from '../parse/options.js';
import { importOptionsText } from '../store/chunks/chunk-options.js';
import { abandonRun, type RunState, startRun, updateRun } from '../store/chunks/runs.js';
import { requestPurge } from '../store/pushes/pushes.js';
import type { WriteSession } from '../store/sessions/session.js';
import { Chores } from './chores.js';
import { Pipeline } from './encode/pipeline.js';
import { KnownContent } from './identity/known-content.js';
import { type Addition, repeatWarnings } from './identity/overlap.js';
import type { ImportOptions } from './import-options.js';
import { KnownLines } from './known-lines.js';
import { Pace } from './pace.js';
import { type Input, readInput } from './read-input.js';
import { accountForReread, REREAD_STOPPED } from './reread.js';
import type { RunContext } from './run-context.js';
import { addCounts, emptyFileSummary, emptySummary, type FileSummary, type LineCounts } from './summary.js';

/** A commit rewrites every index page touched. The work between two is what a crash can undo. */
const COMMITS = { leastMs: 2000, mostMs: 30_000, timesItsCost: 8 };

/** One `import` command: its record in the database, and its summary. `--follow` makes many passes in one run. */
export class ImportRun {
  readonly summary = emptySummary();
  readonly #session: WriteSession;
  readonly #options: ImportOptions;
  readonly #optionsText: string;
  readonly #id: number;
  readonly #knownLines: KnownLines;
  readonly #chores: Chores;
  /** While following, each name has one summary for all passes. */
  readonly #followed: Map<string, FileSummary> | undefined;
  #commits = new Pace(COMMITS);
  #pipeline: Pipeline | undefined;
  readonly #warned = new Set<FileSummary>();
  #progress = { file: '', bytesRead: 0, bytesTotal: 0 };

  constructor(session: WriteSession, options: ImportOptions, following = false) {
    const { label = '', reread = false, dryRun } = options;
    this.#session = session;
    this.#options = { ...options, ...checkedParseOptions(options) };
    this.#optionsText = importOptionsText(options);
    this.#knownLines = new KnownLines(JSON.parse(this.#optionsText), reread);
    this.#followed = following ? new Map() : undefined;
    this.#id = startRun(session.db, label);
    if (!dryRun) this.summary.run = this.#id;
    if (reread) this.summary.reread = 0;
    this.#chores = new Chores(session, options, this.summary);
  }

  /** Reads each input to its end, and commits. One that fails does not stop the others. Returns their summaries. */
  async pass(inputs: readonly Input[], isLast = true): Promise<FileSummary[]> {
    const session = this.#session;
    const { reread, signal } = this.#options;
    const pipeline = await this.#pipelineFor(inputs);
    this.#commits = new Pace(COMMITS, COMMITS.leastMs);
    session.begin();
    const { files, removedRows } = await this.#readAll(pipeline, inputs).catch((error: unknown) => {
      if (reread && error instanceof LogsieveError)
        abandonRun(session.db, this.#id, signal?.aborted ? 'stopped' : 'failed');
      throw error;
    });
    pipeline.writer.saveIndexes(isLast);
    const failed = !this.#followed && files.some(({ state }) => state === 'failed');
    this.#record(!isLast ? 'unfinished' : signal?.aborted ? 'stopped' : failed ? 'failed' : 'done');
    const { changed, hidesMore } = this.#knownLines;
    if (hidesMore) requestPurge(session.db);
    if (isLast) await this.close();
    await this.#chores.finish({
      pipeline,
      isLast,
      removed: removedRows || changed,
      hidden: hidesMore,
      closeParser: () => this.close(),
    });
    return files;
  }

  /** Whether a pass is called for although no input has changed. */
  hasChores(): boolean {
    return this.#chores.areDue();
  }

  /** Lets go of the parser. */
  async close(): Promise<void> {
    await this.#pipeline?.parser.close();
    this.#pipeline = undefined;
  }

  async #pipelineFor(inputs: readonly Input[]): Promise<Pipeline> {
    const sources = inputs.map(({ source }) => source);
    this.#progress = { file: '', bytesRead: 0, bytesTotal: sources.reduce((sum, { size }) => sum + size, 0) };
    if (!this.#pipeline?.suits(sources)) {
      await this.close();
      this.#pipeline = new Pipeline(this.#session, this.#options, sources);
      renewFindings(this.#session, this.#pipeline.rules);
    }
    this.#pipeline.writer.renewBudget();
    return this.#pipeline;
  }

  async #readAll(
    { parser, writer }: Pipeline,
    inputs: readonly Input[],
  ): Promise<{ files: FileSummary[]; removedRows: boolean }> {
    const { summary } = this;
    const session = this.#session;
    const { label = '', logFormat: readAs = '', reread, signal } = this.#options;
    const context: RunContext = {
      ...{ session, label, readAs, parser, writer },
      following: this.#followed !== undefined,
      runId: this.#id,
      options: this.#optionsText,
      content: new KnownContent(session.db, label, JSON.parse(this.#optionsText)),
      knownLines: this.#knownLines,
      notes: summary.notes,
      progress: (counts, urgent) => this.#advance(counts, urgent),
    };
    const additions: Addition[] = [];
    const files: FileSummary[] = [];
    let removedRows = false;
    for (const input of inputs) {
      if (signal?.aborted) break;
      const { source } = input;
      const [opened, file] = [input.open(), this.#fileSummary(source.name)];
      files.push(file);
      this.#progress.file = source.name;
      const ended = await readInput(
        context,
        { ...opened, bytes: this.#measured(opened.bytes) },
        { source, file, signal },
      );
      // A follower would say the same at every pass.
      const warnings = this.#followed && this.#warned.has(file) ? [] : ended.tally.warnings();
      if (warnings.length > 0) this.#warned.add(file);
      summary.warnings.push(...warnings);
      if (reread) accountForReread(summary, file, ended);
      if (!opened.resume && ended.added.length > 0)
        additions.push({ file: source.name, added: ended.added, walked: ended.walked });
      removedRows ||= ended.removedRows;
    }
    if (reread && signal?.aborted) throw new LogsieveError(REREAD_STOPPED);
    for (const warning of repeatWarnings(session.db, label, additions))
      summary.warnings.push(`${warning} To take this import back, run: logsieve undo ${this.#id}`);
    summary.warnings.push(...this.#knownLines.otherOptions.takeWarnings());
    return { files, removedRows };
  }

  #fileSummary(name: string): FileSummary {
    const earlier = this.#followed?.get(name);
    if (earlier) return Object.assign(earlier, { state: 'done', problem: null });
    const file = emptyFileSummary(name);
    this.summary.files.push(file);
    this.#followed?.set(name, file);
    return file;
  }

  async *#measured(bytes: Bytes): Bytes {
    for await (const piece of bytes) {
      this.#progress.bytesRead += piece.length;
      yield piece;
    }
  }

  #advance(counts: Partial<LineCounts>, urgent: boolean): void {
    const { summary } = this;
    addCounts(summary, counts);
    if ((urgent || this.#commits.isDue) && !this.#options.reread) this.#commit(urgent);
    const { new: added, known, rejected, skipped, flagged } = summary;
    this.#options.onProgress?.({ ...this.#progress, new: added, known, rejected, skipped, flagged });
  }

  #commit(isInputSlow: boolean): void {
    this.#chores.pruneRows();
    // A pipe may never end, and then neither would the wait for its findings.
    if (isInputSlow && this.#pipeline) this.#chores.judge(this.#pipeline);
    const committed = this.#commits.start();
    this.#record('unfinished');
    this.#session.commit();
    this.#session.begin();
    committed();
  }

  #record(state: RunState): void {
    updateRun(this.#session.db, this.#id, state, { ...this.summary, added: this.summary.new });
  }
}
