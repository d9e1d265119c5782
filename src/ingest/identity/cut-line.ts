import type { StreamState } from '../../formats/format.js';
import type { LoggedRequest } from '../../parse/parse-stream.js';
import { type ChunkOptions, optionsOf } from '../../store/chunks/chunk-options.js';
import { firstRequests, someChunksAt } from '../../store/chunks/chunk-search.js';
import { type Chunk, chunkById, rejectedLines } from '../../store/chunks/chunks.js';
import { chunkOfLine, lineSources } from '../../store/chunks/line-arrays.js';
import { CHUNK_SPAN } from '../../store/columns/batch.js';
import type { Database } from '../../store/sqlite/database.js';
import type { ByteString } from '../../text/bytes.js';
import { ZONE_STEP_MS } from '../../time/zone.js';
import { disagreements, openEnd } from './line-start.js';
import { PlainReader, type ReadLine, storedRequest } from './plain-reading.js';
import type { Position } from './position.js';

/*
 * A copy of a log may end inside a line. Hashes cover whole lines only, so such a line is read as a stored one was,
 * and their fields are compared.
 */

/** Of the logs that start with much the same request, the latest few are tried. */
const MOST_ALIKE = 4;

/** What the lines before the cut one suggest. */
export interface Lead {
  /** The id of the stored line after the one that was last matched, or 0. */
  readonly expected: number;
  /** Whether the input has had a stored request. */
  readonly hasMatched: boolean;
}

type Reading = Pick<Chunk, 'options' | 'read_as' | 'state'>;

/** From the most telling to the least, since the client may have been read in another way, and the size may be cut. */
function keysOf(
  { time_ms, client, bytes }: Pick<LoggedRequest, 'time_ms' | 'client' | 'bytes'>,
  path: string | null,
): string[] {
  const key = `${time_ms % ZONE_STEP_MS} ${path}`;
  return [`${key} ${client} ${bytes}`, `${key} ${client}`, key];
}

/** A layout that was inferred from a piece of a line may put any value in the wrong field, but for the plainest. */
function isGuessed({ layout }: ReadLine, chunk: Chunk): boolean {
  const { layouts = [] }: StreamState = JSON.parse(chunk.state);
  return layout !== undefined && !layouts.some(({ format }) => format === layout);
}

/** Tells whether the unfinished last line of an input is the start of a stored line of one label. */
export class CutLines {
  readonly #db: Database;
  readonly #label: string;
  readonly #reader = new PlainReader();
  /** The first request of every chunk by its keys, and each set of options that those were read with. */
  readonly #firstRequests = new Map<string, number[]>();
  readonly #readings = new Map<string, Reading>();
  #lastChunk = 0;

  constructor(db: Database, label: string) {
    this.#db = db;
    this.#label = label;
  }

  isKnown(text: ByteString, position: Position, { expected, hasMatched }: Lead): boolean {
    if (expected !== 0 && this.#startsLine(text, position, expected, hasMatched, true)) return true;
    const inPlace = someChunksAt(this.#db, { ...position, label: this.#label }).map(({ id }) => id * CHUNK_SPAN);
    return [...inPlace, ...(hasMatched ? [] : this.#likeFirstRequests(text, position))].some((id) =>
      this.#startsLine(text, position, id, hasMatched, false),
    );
  }

  /** `isSameLog`: the input has had a request of the stored log, which is hardly ever chance. A header may well be. */
  #startsLine(text: ByteString, position: Position, id: number, isSameLog: boolean, isNext: boolean): boolean {
    const db = this.#db;
    const [chunk, index] = [chunkById(db, chunkOfLine(id)), id % CHUNK_SPAN];
    if (!chunk || chunk.length <= text.length) return false;
    const source = lineSources(db, chunk)[index];
    if (source > 0) return this.#startsLine(text, position, source, isSameLog, isNext);
    const options = optionsOf(chunk);
    // A cut may hide what a line is wrapped in, so it is also read as if nothing were known of its format.
    const cuts = [JSON.parse(chunk.state), position.state].flatMap((state) => this.#read(text, state, options) ?? []);
    if (cuts.length === 0) return isNext;
    const stored = storedRequest(db, chunk.id, index);
    // Nothing is left of a pruned or forgotten line to compare.
    if (!stored) return isSameLog && !rejectedLines(db, chunk.id).includes(index);
    const end = openEnd(text);
    return cuts.some((cut) => {
      const isGuess = isGuessed(cut, chunk);
      const differing = disagreements(cut, stored, options, end).filter(
        (name) => !isGuess || name === 'time' || name === 'target',
      );
      // The cut itself may have spoilt whichever field the log has last.
      return (
        differing.length === 0 ||
        (isSameLog && end !== undefined && differing.length === 1 && differing[0] !== 'target')
      );
    });
  }

  /** An input that ends inside its first request may be the start of any of very many logs. */
  #likeFirstRequests(text: ByteString, { state }: Position): number[] {
    for (const first of firstRequests(this.#db, this.#label, this.#lastChunk)) {
      for (const key of keysOf(first, first.path))
        this.#firstRequests.set(key, [first.id, ...(this.#firstRequests.get(key) ?? [])].slice(0, MOST_ALIKE));
      this.#readings.set(first.options + first.read_as, first);
      this.#lastChunk = chunkOfLine(first.id);
    }
    const ids = [...this.#readings.values()].flatMap((reading) => {
      const { request } = this.#read(text, { ...JSON.parse(reading.state), ...state }, optionsOf(reading)) ?? {};
      const keys = request ? keysOf(request, request.target?.split('?')[0] ?? null) : [];
      return keys.flatMap((key) => this.#firstRequests.get(key) ?? []);
    });
    return [...new Set(ids)];
  }

  #read(text: ByteString, state: StreamState, options: ChunkOptions): ReadLine | undefined {
    return this.#reader.read(text, state, options)[0];
  }
}
