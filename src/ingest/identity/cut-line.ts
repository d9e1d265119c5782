import type { StreamState } from '../../formats/format.js';
import type { LoggedRequest } from '../../parse/parse-stream.js';
import { type ChunkOptions, optionsOf } from '../../store/chunks/chunk-options.js';
import { type Chunk, chunkById, ROOT } from '../../store/chunks/chunks.js';
import { goneLines } from '../../store/chunks/gone-lines.js';
import type { Database } from '../../store/sqlite/database.js';
import { type ByteString, readBytes } from '../../text/bytes.js';
import { disagreements, openEnd } from './line-start.js';
import { PlainReader, type PlainReading, type ReadLine, storedRequest } from './plain-reading.js';

/*
 * A copy of a log may end inside a line. Hashes cover whole lines only, so such a line is read as the stored one was,
 * and their fields are compared. A wrong "no" would store the lines before it a second time, and so every doubt about
 * how the stored line was read counts for "yes".
 */

export { PlainReader };

/** How many lines before the cut one are searched for a request that shows whether stored ones can be compared. */
const LINES_BEFORE = 4;

/** A layout that was inferred from a piece of a line may put any value in the wrong field, but for the plainest. */
function isGuessed({ layout }: ReadLine, chunk: Chunk): boolean {
  const { layouts = [] }: StreamState = JSON.parse(chunk.state);
  return layout !== undefined && !layouts.some(({ format }) => format === layout);
}

/** Whether more than a header comes before a chunk in its log. */
function followsRequests(db: Database, chunk: Chunk): boolean {
  const parent = chunkById(db, chunk.parent_id);
  if (!parent) return false;
  return (
    parent.min_time !== null || parent.parent_id !== ROOT || parent.taken === 0 || goneLines(db, parent.id).length > 0
  );
}

/** The unfinished last line of an input, with the lines before it that belong to no whole known chunk. */
export class CutLine {
  readonly #db: Database;
  readonly #reader: PlainReader;
  readonly #text: ByteString;
  readonly #state: StreamState;
  readonly #index: number;
  readonly #end: string | undefined;
  readonly #readings = new Map<string, PlainReading>();

  constructor(db: Database, reader: PlainReader, rest: Buffer, state: StreamState) {
    this.#db = db;
    this.#reader = reader;
    this.#text = readBytes(rest);
    this.#state = state;
    const lines = this.#text.split('\n');
    this.#index = lines.length - 1;
    this.#end = openEnd(lines[this.#index]);
  }

  /** Its request under some options, if it reads as one. */
  request(options: ChunkOptions): LoggedRequest | undefined {
    return this.#read(options).lines.find(({ index }) => index === this.#index)?.request;
  }

  /** Whether it is the start of the line at its place in a chunk that has the same lines before it. */
  startsLineOf(chunk: Chunk): boolean {
    const options = optionsOf(chunk);
    const { lines, requests } = this.#read(options);
    const cut = lines.find(({ index }) => index === this.#index);
    if (!cut) return chunk.parent_id !== ROOT || this.#index > 0;
    // Many logs have the same header, but a request in common is hardly ever chance.
    const isSameLog = requests > 1 || followsRequests(this.#db, chunk);
    const stored = storedRequest(this.#db, chunk.id, cut.index);
    if (!stored) return isSameLog;
    const isGuess = isGuessed(cut, chunk);
    const differing = disagreements(cut, stored, options, this.#end).filter(
      (name) => !isGuess || name === 'time' || name === 'target',
    );
    if (differing.length === 0 || !isSameLog) return differing.length === 0;
    // The cut itself may have spoilt whichever field the log has last.
    if (this.#end !== undefined && differing.length === 1 && differing[0] !== 'target') return true;
    return !this.#isComparable(chunk, options, cut, lines.at(-2));
  }

  /** Whether the request before the cut line, which is certainly the stored one, reads like it and as it was stored. */
  #isComparable(chunk: Chunk, options: ChunkOptions, cut: ReadLine, before: ReadLine | undefined): boolean {
    if (!before) return true;
    const stored = storedRequest(this.#db, chunk.id, before.index);
    return before.format === cut.format && (!stored || disagreements(before, stored, options).length === 0);
  }

  #read(options: ChunkOptions): PlainReading {
    const key = JSON.stringify(options);
    const reading =
      this.#readings.get(key) ??
      this.#reader.read(this.#text, this.#state, options, (index) => index >= this.#index - LINES_BEFORE);
    this.#readings.set(key, reading);
    return reading;
  }
}
