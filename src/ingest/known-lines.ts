import { LogsieveError } from '../errors.js';
import type { PrivacyOptions } from '../parse/privacy.js';
import {
  type ChunkOptions,
  lostPrivacy,
  mixedOptions,
  optionsOf,
  optionsText,
  withPrivacy,
} from '../store/chunks/chunk-options.js';
import { type Chunk, rejectedLines, requestLines, updateReading } from '../store/chunks/chunks.js';
import { addGoneLines, goneLines, rangesOf } from '../store/chunks/gone-lines.js';
import { replaceLineHashes } from '../store/chunks/lost-hashes.js';
import { finishInput } from '../store/chunks/runs.js';
import { lineHashes } from '../store/columns/columns.js';
import type { ParsedChunk, ParseJob } from './encode/parsed-chunk.js';
import { runningHashes } from './identity/content-hash.js';
import type { Position } from './identity/position.js';
import { asFlags, OtherOptions } from './other-options.js';
import type { RunContext } from './run-context.js';

/** An input has reached the first `lines` lines of a stored chunk. */
export interface Visit {
  readonly file: string;
  readonly chunk: Chunk;
  readonly lines: number;
  readonly bytes: Buffer;
  readonly position: Position;
  readonly earlier: ParseJob['earlier'];
  /** The chunks with forgotten lines that the input has come through. */
  readonly passed: readonly number[];
  /** The id of the input, which is recorded only if this is called. */
  inputId(): number;
}

/** What came of reading some of those lines a second time. */
export interface SecondReading {
  /** The chunk as it is now. */
  readonly chunk: Chunk;
  readonly parsed: ParsedChunk;
  /** How many of the lines were requests before, and how many of those still are. */
  readonly before: number;
  readonly still: number;
}

/**
 * Known lines are mostly passed over. They are read again if their import was undone, if they were rejected under
 * another format, or if the run is a reread. Lines that are gone are always left out.
 */
export class KnownLines {
  readonly otherOptions: OtherOptions;
  /** Whether any chunk was reread. */
  changed = false;
  /** Whether a reread has hidden more than the earlier reading did. */
  hidesMore = false;
  readonly #options: ChunkOptions;
  /** For a reread: how many lines of each chunk it has done. Two copies of a log lead through the same chunks. */
  readonly #done: Map<number, number> | undefined;

  constructor(options: ChunkOptions, isReread: boolean) {
    this.#options = options;
    this.otherOptions = new OtherOptions(options);
    this.#done = isReread ? new Map() : undefined;
  }

  async visit(run: RunContext, visit: Visit): Promise<SecondReading | undefined> {
    if (visit.lines === 0) return undefined;
    const { chunk, lines, bytes, position } = visit;
    const { db } = run.session;
    // `verify --repair` drops hashes that were damaged.
    if (lines === chunk.lines && lineHashes(db, chunk.id).length === 0)
      replaceLineHashes(db, chunk.id, runningHashes(bytes, position.hash));
    if (this.#done) return this.#reread(run, visit, this.#done);
    await this.otherOptions.check(db, visit);
    return this.#fill(run, visit);
  }

  async #fill(run: RunContext, visit: Visit): Promise<SecondReading | undefined> {
    const { chunk, lines, file } = visit;
    let retried = chunk.read_as === run.readAs ? [] : rejectedLines(run.session.db, chunk.id);
    const lost = retried.length > 0 ? lostPrivacy(await this.#privacyOf(run, visit), this.#options) : undefined;
    if (lost) {
      this.otherOptions.notRetried(file, lost);
      retried = [];
    }
    if (chunk.taken >= lines && retried.length === 0) return undefined;
    const wanted = new Uint8Array(lines).fill(1, chunk.taken);
    for (const index of retried) wanted[index] = 1;
    const parsed = await this.#parse(run, visit, wanted);
    run.writer.fill(chunk.id, parsed, run.runId);
    const isChanged = lines > chunk.taken || parsed.hits.line.length > 0;
    const isAlone = chunk.taken === 0 || (chunk.requests === 0 && !lostPrivacy(optionsOf(chunk), this.#options));
    const options = !isChanged ? chunk.options : isAlone ? run.options : mixedOptions(chunk.options, run.options);
    const read_as = chunk.taken === 0 || (lines === chunk.lines && !lost) ? run.readAs : chunk.read_as;
    return { chunk: this.#record(run, visit, parsed, { options, read_as }), parsed, before: 0, still: 0 };
  }

  async #reread(run: RunContext, visit: Visit, done: Map<number, number>): Promise<SecondReading | undefined> {
    const { db } = run.session;
    const { chunk, lines, file } = visit;
    const from = done.get(chunk.id) ?? 0;
    if (from >= lines) return undefined;
    const privacy = chunk.taken > 0 ? await this.#privacyOf(run, visit) : {};
    const lost = lostPrivacy(privacy, this.#options);
    if (lost) {
      throw new LogsieveError(
        `${file} was stored with ${asFlags(lost)}, and reading it again without that would store what was hidden. ` +
          'Nothing was changed. Give it again, or undo the import first if you do want those values.',
      );
    }
    this.hidesMore ||= lostPrivacy(JSON.parse(run.options), privacy) !== undefined;
    const before = requestLines(db, chunk.id).filter((index) => index >= from && index < lines).length;
    const rejected = new Set(rejectedLines(db, chunk.id));
    this.changed = true;
    const parsed = await this.#parse(run, visit, new Uint8Array(lines).fill(1, from));
    run.writer.replace(chunk.id, parsed, [from, lines - 1]);
    done.set(chunk.id, lines);
    finishInput(db, chunk.input_id, parsed.report.formats.join(', '));
    const reading =
      lines >= chunk.taken
        ? { options: run.options, read_as: run.readAs }
        : { options: mixedOptions(chunk.options, run.options), read_as: chunk.read_as };
    // A dry run has the rejected lines at hand, but not the requests.
    const still = parsed.hits.line.filter((index) => index < chunk.taken && !rejected.has(index)).length;
    return { chunk: this.#record(run, visit, parsed, reading, true), parsed, before, still };
  }

  async #privacyOf({ session }: RunContext, { chunk, bytes }: Visit): Promise<PrivacyOptions> {
    const options = optionsOf(chunk);
    if (!options.uncertain) return options;
    const { tracedPrivacy } = await import('./identity/earlier-reading.js');
    return JSON.parse(optionsText(withPrivacy(options, tracedPrivacy(session.db, chunk.id, bytes))));
  }

  async #parse(
    run: RunContext,
    { chunk, bytes, position, earlier, passed }: Visit,
    wanted: Uint8Array,
  ): Promise<ParsedChunk> {
    const { db } = run.session;
    for (const [first, last] of goneLines(db, chunk.id)) wanted.fill(0, first, last + 1);
    const parsed = await run.parser.parse({ bytes, after: position, earlier, wanted, passed });
    addGoneLines(db, chunk.id, 'forgotten', rangesOf(parsed.forgotten));
    return parsed;
  }

  #record(
    { session }: RunContext,
    { chunk, lines, inputId }: Visit,
    parsed: ParsedChunk,
    reading: Pick<Chunk, 'options' | 'read_as'>,
    isReread = false,
  ): Chunk {
    const isRefill = lines > chunk.taken;
    const updated = {
      ...chunk,
      ...reading,
      ...(isRefill && { taken: lines, input_id: inputId() }),
      ...((isRefill || isReread) && lines === chunk.lines && { state: JSON.stringify(parsed.state) }),
    };
    updateReading(session.db, updated);
    return updated;
  }
}
