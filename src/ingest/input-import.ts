import { type Cursor, LONGEST_CHUNK } from '../input/cursor.js';
import type { Place } from '../store/chunks/chunk-search.js';
import { type Chunk, finishProvisional, stopGrowing } from '../store/chunks/chunks.js';
import { finishInput, startInput } from '../store/chunks/runs.js';
import { removeChunks, removeProvisional, uncheckedChunks } from '../store/removal/removal.js';
import { lineEnd } from '../text/bytes.js';
import type { ParseJob } from './encode/parsed-chunk.js';
import { CHUNKS_IN_FLIGHT, type ParseResult } from './encode/parser-thread.js';
import { LineMatcher } from './identity/line-matcher.js';
import { ParsedLines } from './identity/parsed-lines.js';
import { after, type Position, START } from './identity/position.js';
import { chunkAhead, unfinishedForms } from './identity/whole-chunks.js';
import { InputTally } from './input-tally.js';
import { passChunk } from './known-lines.js';
import type { Progress, RunContext } from './run-context.js';
import type { FileSummary } from './summary.js';

/** An input with this many rejected lines and no request is no access log. */
const HOPELESS_LINES = 10_000;

/** Where an earlier pass of `--follow` left an input. */
export interface Resumption {
  /** Without it, the bytes are those from the start of the file. */
  readonly position?: Position;
  readonly matcher?: LineMatcher;
  readonly inputId?: number;
  readonly earlier?: Buffer;
}

/** Imports one input: passes over the stored chunks that it starts with, then parses the rest and stores what is new. */
export class InputImport implements Progress {
  position: Position;
  readonly matcher: LineMatcher;
  unfinished: Chunk[] = [];
  readonly added: number[] = [];
  inputId: number | undefined;
  /** Rows were removed, so some shared values may now be unused. */
  removedRows = false;
  readonly tally: InputTally;
  readonly file: string;
  readonly #run: RunContext;
  readonly #summary: FileSummary;
  /** The last known lines, while they end inside a line that a container runtime split. */
  #earlier: Buffer | undefined;

  constructor(run: RunContext, summary: FileSummary, { position = START, matcher, inputId, earlier }: Resumption = {}) {
    this.#run = run;
    this.#summary = summary;
    this.file = summary.file;
    this.tally = new InputTally(run, summary);
    this.position = position;
    this.matcher = matcher ?? new LineMatcher();
    this.inputId = inputId;
    this.#earlier = earlier;
  }

  /** Throws an `InputError` if the input is at fault, after keeping whatever of it is good. */
  async read(cursor: Cursor): Promise<void> {
    const isFresh = this.position.line === 1;
    await this.#passKnown(cursor);
    if (cursor.ahead.length > 0 || !cursor.ended) await this.#storeRest(cursor, this.position.line === 1);
    const refusal = isFresh && cursor.failure?.kind !== 'corrupt' ? this.tally.notALog() : undefined;
    const failure = refusal ?? cursor.failure;
    if (refusal || failure?.kind === 'corrupt' || failure?.kind === 'not-a-log') this.#takeBack();
    else if (this.inputId !== undefined)
      finishInput(this.#run.session.db, this.inputId, this.#summary.formats.join(', '));
    if (failure) throw failure;
  }

  recordedId(): number {
    if (this.inputId === undefined) {
      this.inputId = startInput(this.#run.session.db, this.#run.runId, this.file);
      this.#run.summaries.set(this.inputId, this.#summary);
    }
    return this.inputId;
  }

  async #passKnown(cursor: Cursor): Promise<void> {
    const { session, label, stored } = this.#run;
    const { db } = session;
    for (await cursor.fill(1); cursor.ahead.length > 0; await cursor.fill(1)) {
      const { position } = this;
      const place = { label, line: position.line, hash: position.hash };
      this.#findUnfinished(place, cursor.ahead);
      const found = await chunkAhead(db, place, cursor);
      if (!found) return;
      for (const { id } of this.unfinished.splice(0)) {
        removeProvisional(db, id);
        stored.noteChange(id);
      }
      // This input now stands at the chunk's end, which must therefore stay where it is.
      if (found.growing && found.input_id !== this.inputId) stopGrowing(db, found.id);
      this.matcher.pass(db, stored, found);
      const chunk = await passChunk(this.#run, this, found, cursor.ahead.subarray(0, found.length), this.#earlier);
      const bytes = cursor.take(chunk.length);
      if (chunk.provisional) return;
      this.position = after(chunk);
      this.#earlier =
        this.position.state.unfinished &&
        Buffer.concat([this.#earlier ?? Buffer.alloc(0), bytes]).subarray(-2 * LONGEST_CHUNK);
    }
  }

  #findUnfinished(place: Place, ahead: Buffer): void {
    const { session, stored } = this.#run;
    const length = lineEnd(ahead, 0);
    const forms = unfinishedForms(session.db, place, ahead.subarray(0, length));
    const same = forms.find((form) => form.length === length);
    // A line that has gained only its newline stays as it is, unless it can be merged into this input's last chunk.
    const isMerged = length < ahead.length && same?.growing && same.input_id === this.inputId;
    const stays = isMerged ? undefined : same;
    if (stays && length < ahead.length) {
      finishProvisional(session.db, stays.id);
      stored.noteChange(stays.id, 1);
    }
    this.unfinished = forms.filter((form) => form !== stays);
  }

  async #storeRest(cursor: Cursor, mayBeNoLog: boolean): Promise<void> {
    const run = this.#run;
    // An import that finds nothing new need not load this.
    const { storeLines } = await import('./new-lines.js');
    const inFlight: Promise<ParseResult>[] = [];
    const storeAllBut = async (kept: number): Promise<void> => {
      for (const parsing of inFlight.splice(0, Math.max(0, inFlight.length - kept)))
        await storeLines(run, this, new ParsedLines(await parsing), cursor.idle);
    };
    try {
      let isFirst = true;
      for (let length = await cursor.nextChunkLength(); length > 0; length = await cursor.nextChunkLength()) {
        const bytes = cursor.take(length);
        const parsing = isFirst ? Promise.resolve(await this.#parseFirst(bytes)) : run.parser.parse({ bytes });
        parsing.catch(() => {});
        inFlight.push(parsing);
        isFirst = false;
        await storeAllBut(cursor.idle ? 0 : CHUNKS_IN_FLIGHT);
        if (cursor.idle) await run.idle();
        if (mayBeNoLog && this.tally.counts.rejected >= HOPELESS_LINES && this.tally.notALog()) break;
      }
    } catch (error) {
      // After any other error a chunk may be half stored, and nothing more may be committed.
      if (!cursor.isStop(error)) throw error;
      await storeAllBut(0);
      this.#stopGrowing();
      throw error;
    }
    // Even for a hopeless input: the parser has numbered these chunks' values, and later inputs refer to them.
    await storeAllBut(0);
    this.#stopGrowing();
  }

  /** Times without an offset are read in the zone of the log that these lines continue or repeat, whatever this machine's is now. */
  async #parseFirst(bytes: Uint8Array): Promise<ParseResult> {
    const { parser, writer, zones } = this.#run;
    const { hash, state } = this.position;
    const inZone = (zone: string | undefined): Omit<ParseJob, 'bytes'> => ({
      after: { hash, state: { ...state, zone } },
      earlier: this.#earlier,
    });
    const parsed = await parser.parse({ bytes, ...inZone(state.zone ?? zones.ofFile(this.file)) });
    const zone = state.zone === undefined ? zones.ofRepeats(this.#run.stored, new ParsedLines(parsed)) : undefined;
    if (zone === undefined) return parsed;
    writer.addValues(parsed, false);
    return parser.parse({ bytes: parsed.bytes, ...inZone(zone) });
  }

  /** The last chunk may be an unfinished line, and then the one before it is growing too. */
  #stopGrowing(): void {
    for (const id of this.#run.following ? [] : this.added.slice(-2)) stopGrowing(this.#run.session.db, id);
  }

  #takeBack(): void {
    const { session, stored } = this.#run;
    const ids = [...this.added.splice(0), ...uncheckedChunks(session.db, this.file, [...this.matcher.passed])];
    this.removedRows = removeChunks(session.db, ids) > 0;
    for (const id of ids) stored.noteChange(id);
    this.tally.takeBack();
  }
}
