import { type Cursor, LONGEST_CHUNK } from '../input/cursor.js';
import { type Chunk, finishProvisional, ROOT, stopGrowing } from '../store/chunks/chunks.js';
import { chunksWithForgottenLines, goneLines } from '../store/chunks/gone-lines.js';
import { finishInput, startInput } from '../store/chunks/runs.js';
import { removeChunks, removeProvisional, uncheckedChunks } from '../store/removal/removal.js';
import { lineEnd } from '../text/bytes.js';
import type { ParsedChunk, ParseJob } from './encode/parsed-chunk.js';
import { checksum } from './identity/content-hash.js';
import type { Known } from './identity/known-content.js';
import { after, type Position, START } from './identity/position.js';
import { InputTally } from './input-tally.js';
import { type Growth, growthFor, storeNewLines, whyGone } from './new-lines.js';
import type { RunContext } from './run-context.js';
import type { FileSummary } from './summary.js';

/** Enough chunks with the parser to keep it busy through a commit, and few enough to bound memory. */
const CHUNKS_IN_FLIGHT = 12;
/** An input with this many rejected lines and no request is no access log. */
const HOPELESS_LINES = 10_000;

/** Where an earlier pass of `--follow` left an input. */
export interface Resumption {
  /** Without it, the bytes are those from the start of the file. */
  readonly position?: Position;
  readonly inputId?: number;
  readonly earlier?: Buffer;
}

/** Imports one input: passes over what is known, then stores the rest. */
export class InputImport {
  /** Where the input's finished lines end in the tree; undefined if it ends inside a stored chunk. */
  position: Position | undefined;
  /** The chunks that it passed over, and those that it added. */
  readonly walked: number[] = [];
  readonly added: number[] = [];
  /** Set once it has stored anything. It is given, to go on with an input that `--follow` read before. */
  inputId: number | undefined;
  /** Rows were removed, so some shared values may now be unused. */
  removedRows = false;
  readonly tally: InputTally;
  readonly #run: RunContext;
  readonly #summary: FileSummary;
  /** The chunks with forgotten lines that lie behind it. */
  readonly #passed: number[];
  /** The stored unfinished forms of its next line. */
  #replaced: Chunk[] = [];
  /** The last known lines, while they end inside a line that a container runtime split. */
  #earlier: Buffer | undefined;

  constructor(run: RunContext, summary: FileSummary, { position = START, inputId, earlier }: Resumption = {}) {
    this.#run = run;
    this.#summary = summary;
    this.#passed = position.chunkId === ROOT ? [] : chunksWithForgottenLines(run.session.db, position.chunkId);
    this.tally = new InputTally(run, summary);
    this.position = position;
    this.inputId = inputId;
    this.#earlier = earlier;
  }

  /** Throws an `InputError` if the input is at fault, after keeping whatever of it is good. */
  async read(cursor: Cursor): Promise<void> {
    const isFresh = this.position?.chunkId === ROOT;
    await this.#passKnown(cursor);
    if (this.position) await this.#storeNew(cursor, this.position, isFresh && this.walked.length === 0);
    const refusal = isFresh && cursor.failure?.kind !== 'corrupt' ? this.tally.notALog() : undefined;
    const failure = refusal ?? cursor.failure;
    if (refusal || failure?.kind === 'corrupt' || failure?.kind === 'not-a-log') this.#takeBack();
    else if (this.inputId !== undefined)
      finishInput(this.#run.session.db, this.inputId, this.#summary.formats.join(', '));
    if (failure) throw failure;
  }

  async #passKnown(cursor: Cursor): Promise<void> {
    const { db } = this.#run.session;
    while (this.position) {
      const found = await this.#recognise(cursor, this.position);
      if (!found) return;
      for (const { id } of this.#replaced.splice(0)) removeProvisional(db, id);
      const chunk = await this.#visit(found, cursor.ahead.subarray(0, found.length), this.position);
      const bytes = cursor.take(found.length);
      if (!chunk || chunk.length !== found.length || found.isCut) this.position = undefined;
      else if (chunk.provisional) return;
      else this.position = after(chunk);
      this.#earlier =
        this.position?.state.unfinished &&
        Buffer.concat([this.#earlier ?? Buffer.alloc(0), bytes]).subarray(-2 * LONGEST_CHUNK);
    }
  }

  async #recognise(cursor: Cursor, position: Position): Promise<Known | undefined> {
    const { session, content } = this.#run;
    const forms = await content.unfinishedForms(cursor, position);
    const length = forms.length > 0 ? lineEnd(cursor.ahead, 0) : 0;
    const same = forms.find((form) => form.length === length);
    if (same && length === cursor.ahead.length) return { chunk: same, lines: 1, length, isCut: false };
    // A line that has gained only its newline stays as it is, unless it can be merged into this input's last chunk.
    const stays = same && !(same.growing && same.input_id === this.inputId) ? same : undefined;
    if (stays) finishProvisional(session.db, stays.id, checksum(cursor.ahead.subarray(0, length + 1)));
    this.#replaced = forms.filter((form) => form !== stays);
    return content.recognise(cursor, position);
  }

  /** Returns the chunk as it is afterwards. */
  async #visit({ chunk, lines, isCut }: Known, bytes: Buffer, position: Position): Promise<Chunk | undefined> {
    const { session, knownLines } = this.#run;
    if (chunk) {
      this.walked.push(chunk.id);
      if (goneLines(session.db, chunk.id, 'forgotten').length > 0) this.#passed.push(chunk.id);
      // This input now stands at the chunk's end, which must therefore stay where it is.
      if (chunk.growing && chunk.length === bytes.length && chunk.input_id !== this.inputId)
        stopGrowing(session.db, chunk.id);
    }
    const second =
      chunk &&
      (await knownLines.visit(this.#run, {
        file: this.#summary.file,
        chunk,
        lines: isCut ? lines - 1 : lines,
        bytes: isCut ? bytes.subarray(0, bytes.lastIndexOf(0x0a) + 1) : bytes,
        position,
        earlier: this.#earlier,
        passed: this.#passed,
        inputId: () => this.#input(),
      }));
    this.tally.addKnown(lines, second);
    return second?.chunk ?? chunk;
  }

  async #storeNew(cursor: Cursor, start: Position, mayBeNoLog: boolean): Promise<void> {
    const run = this.#run;
    const inFlight: { parsing: Promise<ParsedChunk>; growth: Growth | undefined }[] = [];
    const storeAllBut = async (kept: number): Promise<void> => {
      for (const { parsing, growth } of inFlight.splice(0, Math.max(0, inFlight.length - kept)))
        this.#store(await parsing, growth, cursor.idle);
    };
    const isGone = whyGone(run, this.#replaced).length > 0;
    let opening: Partial<ParseJob> = {
      after: start,
      earlier: this.#earlier,
      wanted: isGone ? Uint8Array.of(0) : undefined,
    };
    try {
      for (let length = await cursor.nextChunkLength(); length > 0; length = await cursor.nextChunkLength()) {
        const bytes = cursor.take(length);
        const place = { position: this.position as Position, inputId: this.inputId, replaced: this.#replaced };
        const growth = inFlight.length === 0 ? growthFor(run, place, bytes) : undefined;
        const parsing = run.parser.parse({ bytes, passed: this.#passed, ...opening });
        parsing.catch(() => {});
        inFlight.push({ parsing, growth });
        opening = {};
        await storeAllBut(cursor.idle ? 0 : CHUNKS_IN_FLIGHT);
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

  #store(parsed: ParsedChunk, growth: Growth | undefined, idle: boolean): void {
    const position = this.position as Position;
    const replaced = this.#replaced.splice(0);
    const { hashes, state, hits } = parsed;
    const chunkId = storeNewLines(this.#run, parsed, {
      position,
      replaced,
      growth,
      inputId: this.#input(),
      isBranch: this.added.length === 0,
      growing: this.#run.following || idle,
    });
    if (this.added.at(-1) !== chunkId) this.added.push(chunkId);
    if (!parsed.provisional)
      this.position = { chunkId, line: position.line + hashes.length, hash: hashes[hashes.length - 1], state };
    // A line that was stored before it was finished has been counted as new once.
    const again = replaced.some(({ requests }) => requests > 0) && hits.line[0] === 0 ? 1 : 0;
    this.tally.addParsed(parsed, position.line, again, 0, idle);
  }

  /** The last chunk may be an unfinished line, and then the one before it is growing too. */
  #stopGrowing(): void {
    for (const id of this.#run.following ? [] : this.added.slice(-2)) stopGrowing(this.#run.session.db, id);
  }

  #input(): number {
    this.inputId ??= startInput(this.#run.session.db, this.#run.runId, this.#summary.file);
    return this.inputId;
  }

  #takeBack(): void {
    const { db } = this.#run.session;
    this.removedRows = removeChunks(db, [...this.added, ...uncheckedChunks(db, this.#summary.file, this.walked)]) > 0;
    this.tally.takeBack();
    this.position = undefined;
    this.added.length = 0;
  }
}
