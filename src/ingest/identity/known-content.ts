import type { Cursor } from '../../input/cursor.js';
import type { ChunkOptions } from '../../store/chunks/chunk-options.js';
import {
  childrenBeyond,
  childrenWithHead,
  type Fork,
  hasChildWithFirstLine,
  provisionalLengths,
  someChildren,
} from '../../store/chunks/chunk-tree.js';
import { type Chunk, HEAD_LINES, headOf, ROOT } from '../../store/chunks/chunks.js';
import { hasForgottenFirstLine } from '../../store/chunks/gone-lines.js';
import { lineHashes } from '../../store/columns/columns.js';
import type { Database } from '../../store/sqlite/database.js';
import { lineEnd } from '../../text/bytes.js';
import { checksum, hashRange, runningHashes, viewOf } from './content-hash.js';
import { FirstRequests } from './first-requests.js';
import type { PlainReader } from './plain-reading.js';
import type { Position } from './position.js';

/*
 * A log is known by its content alone. Stored chunks form a tree, and an input is walked down from the root for as
 * long as its bytes are those of a child. Whatever follows is new, and becomes a new branch.
 */

/** The next `length` bytes of an input are `lines` known lines: a whole chunk, or else all that the input has left. */
export interface Known {
  /** Absent for the start of a forgotten line. */
  readonly chunk: Chunk | undefined;
  readonly lines: number;
  readonly length: number;
  /** Whether the last of them is only the start of the stored line. */
  readonly isCut: boolean;
}

/** Up to this many chunks are compared with a cut line one by one. Among more, an index finds the likely ones. */
const FEW = 4;
const HASH_BYTES = 4;

function startsWith(bytes: Buffer, { length, digest }: Chunk): boolean {
  return length <= bytes.length && checksum(bytes.subarray(0, length)).equals(digest);
}

export class KnownContent {
  readonly #db: Database;
  readonly #label: string;
  readonly #options: ChunkOptions;
  readonly #firstRequests = new Map<number, FirstRequests>();
  #reader: PlainReader | undefined;

  constructor(db: Database, label: string, options: ChunkOptions) {
    this.#db = db;
    this.#label = label;
    this.#options = options;
  }

  /** The stored unfinished lines that the line at the cursor starts with, or equals. */
  async unfinishedForms(cursor: Cursor, position: Position): Promise<Chunk[]> {
    const fork = this.#fork(position);
    await cursor.fill(1);
    const { ahead } = cursor;
    if (ahead.length === 0) return [];
    const view = viewOf(ahead);
    return provisionalLengths(this.#db, fork, lineEnd(ahead, 0)).flatMap((length) => {
      const head = headOf(Uint32Array.of(hashRange(view, 0, length, position.hash | 0)));
      return childrenWithHead(this.#db, fork, head, true).filter((chunk) => startsWith(ahead, chunk));
    });
  }

  /** Says whether the content at the cursor is that of a finished chunk or the start of any, without moving past it. */
  async recognise(cursor: Cursor, position: Position): Promise<Known | undefined> {
    const fork = this.#fork(position);
    if (cursor.ahead.length === 0) return undefined;
    for (const chunk of await this.#candidates(cursor, fork, position)) {
      await cursor.fill(chunk.length);
      if (startsWith(cursor.ahead, chunk)) return { chunk, lines: chunk.lines, length: chunk.length, isCut: false };
      const copy = cursor.ahead.length < chunk.length && this.#asShorterCopy(chunk, cursor.ahead, position);
      if (copy) return copy;
    }
    return cursor.ahead.at(-1) === 0x0a ? undefined : this.#asCutCopy(cursor.ahead, fork, position);
  }

  #fork(position: Position): Fork {
    return { parentId: position.chunkId, label: this.#label };
  }

  /** The finished children that have the same first lines as the input, as far as both go; longest first. */
  async #candidates(cursor: Cursor, fork: Fork, position: Position): Promise<Chunk[]> {
    if (!hasChildWithFirstLine(this.#db, fork, runningHashes(cursor.ahead, position.hash, 1)[0])) return [];
    for (;;) {
      const head = headOf(runningHashes(cursor.ahead, position.hash, HEAD_LINES));
      const longer = head.length < HEAD_LINES * HASH_BYTES ? childrenBeyond(this.#db, fork, head, 1) : [];
      if (longer.length > 0 && !cursor.ended) {
        await cursor.fill(cursor.ahead.length + 1);
        continue;
      }
      const found = [...longer];
      for (let end = HASH_BYTES; end <= head.length; end += HASH_BYTES)
        found.push(...childrenWithHead(this.#db, fork, head.subarray(0, end)));
      return found.sort((a, b) => b.length - a.length);
    }
  }

  /** An older copy of a log ends inside a chunk. `rest` is all that is left of the input. */
  #asShorterCopy(chunk: Chunk, rest: Buffer, position: Position): Known | undefined {
    const own = runningHashes(rest, position.hash);
    const isCopy = this.#startsLike(chunk, own);
    return isCopy ? { chunk, lines: own.length, length: rest.length, isCut: false } : undefined;
  }

  /** It may also end inside a line. */
  async #asCutCopy(rest: Buffer, fork: Fork, position: Position): Promise<Known | undefined> {
    const db = this.#db;
    const whole = runningHashes(rest, position.hash).subarray(0, -1);
    const head = headOf(whole);
    const alike =
      whole.length >= HEAD_LINES
        ? childrenWithHead(db, fork, head)
        : whole.length > 0
          ? childrenBeyond(db, fork, head, FEW + 1)
          : someChildren(db, fork, FEW + 1);
    if (alike.length === 0) return undefined;
    const { CutLine, PlainReader } = await import('./cut-line.js');
    this.#reader ??= new PlainReader();
    // Nothing follows an unfinished line, so the cursor leaves its memory as it is.
    const cut = new CutLine(db, this.#reader, rest, position.state);
    const likely = alike.length > FEW ? this.#indexOf(fork).candidates((options) => cut.request(options)) : [];
    const chunk = [...likely, ...alike].find(
      (each) =>
        each.length > rest.length &&
        each.lines > whole.length &&
        (whole.length > 0 ? this.#startsLike(each, whole) : each.taken > 0) &&
        cut.startsLineOf(each),
    );
    // Nothing is left of a forgotten line to compare, but its time.
    const first = !chunk && whole.length === 0 && fork.parentId === ROOT ? cut.request(this.#options) : undefined;
    const isKnown = chunk || (first && hasForgottenFirstLine(db, first.time_ms));
    return isKnown ? { chunk, lines: whole.length + 1, length: rest.length, isCut: true } : undefined;
  }

  /** Whether a chunk's first lines have these hashes. If its own were lost to damage, its head has to do. */
  #startsLike(chunk: Chunk, hashes: Uint32Array): boolean {
    const head = headOf(hashes);
    if (hashes.length > chunk.lines || !head.equals(chunk.head.subarray(0, head.length))) return false;
    const stored = hashes.length > HEAD_LINES ? lineHashes(this.#db, chunk.id) : [];
    return stored.length === 0 || stored[hashes.length - 1] === hashes.at(-1);
  }

  #indexOf(fork: Fork): FirstRequests {
    const index = this.#firstRequests.get(fork.parentId) ?? new FirstRequests(this.#db, fork);
    this.#firstRequests.set(fork.parentId, index);
    return index;
  }
}
