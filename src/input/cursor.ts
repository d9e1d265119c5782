import type { ByteString } from '../text/bytes.js';
import { lineBlocks, PIECE_SIZE } from './blocks.js';
import { InputError } from './input-error.js';
import type { Bytes } from './peek.js';

/** A line's index in its chunk must fit 20 bits, and every line takes at least one byte. */
export const LONGEST_CHUNK = 1024 * 1024;
const FULL_ENOUGH = LONGEST_CHUNK - PIECE_SIZE;
/** How long a slow pipe may keep lines waiting before they are stored as they are. */
const PATIENCE_MS = 1000;

/** Container runtimes split a line into pieces of at least this length, and a shorter last one. */
const SHORTEST_PIECE = 16_384;

/** A chunk's length less the lines at its end that may be pieces of a longer one, which is best read in one go. */
function withoutPieces(bytes: Buffer, length: number): number {
  for (let end = length; end > length / 2; ) {
    const start = bytes.lastIndexOf(0x0a, end - 2) + 1;
    if (end - start < SHORTEST_PIECE) return end;
    end = start;
  }
  return length;
}

/** A place in a log's content, with as much look-ahead as is asked for. */
export class Cursor {
  /** Nothing more will be read. */
  ended = false;
  /** The last chunk was taken early because the input is slow. */
  idle = false;
  /** Why the input ended before its end, if it did. */
  failure: InputError | undefined;
  readonly #blocks: AsyncGenerator<ByteString>;
  readonly #signal: AbortSignal | undefined;
  #reading: Promise<void> | undefined;
  /** What a read has brought. It may come after its deadline, and must not move the bytes that are ahead meanwhile. */
  #arrived: ByteString | undefined;
  /** It grows as needed, so that a tiny file costs no large allocation. */
  #buffer: Buffer = Buffer.alloc(0);
  #start = 0;
  #end = 0;

  constructor(bytes: Bytes, signal?: AbortSignal, isResumed = false) {
    this.#blocks = lineBlocks(bytes, isResumed);
    this.#signal = signal;
  }

  /**
   * The content read but not yet taken: whole lines, then at the very end perhaps an unfinished one.
   * The memory is reused, so this and any part of it are valid only until more is asked for.
   */
  get ahead(): Buffer {
    return this.#buffer.subarray(this.#start, this.#end);
  }

  /** Reads until `length` bytes are ahead, the input ends, or the deadline passes. Throws if aborted. */
  async fill(length: number, deadline = Infinity): Promise<void> {
    while (this.#end - this.#start < length && !this.ended && Date.now() < deadline) {
      this.#signal?.throwIfAborted();
      if (this.#arrived === undefined) {
        this.#reading ??= this.#read();
        await this.#wait(this.#reading, deadline);
      }
      if (this.#arrived !== undefined) this.#append(this.#arrived);
      this.#arrived = undefined;
    }
    this.#signal?.throwIfAborted();
  }

  /** The same, but a slow pipe is not waited for. */
  fillSoon(length: number): Promise<void> {
    return this.fill(length, Date.now() + PATIENCE_MS);
  }

  /** Whether an error is the signal's own, and so no fault. */
  isStop(error: unknown): boolean {
    return this.#signal?.aborted === true && error === this.#signal.reason;
  }

  skip(length: number): void {
    this.#start += length;
  }

  /** The length of the next chunk: whole lines up to the chunk size, one longer line, or the unfinished last line. */
  async nextChunkLength(): Promise<number> {
    await this.fill(1);
    await this.fillSoon(FULL_ENOUGH);
    const { ahead } = this;
    this.idle = !this.ended && ahead.length < FULL_ENOUGH;
    const length = ahead.lastIndexOf(0x0a, LONGEST_CHUNK - 1) + 1 || ahead.indexOf(0x0a) + 1 || ahead.length;
    const isLast = length === ahead.length && (this.ended || this.idle);
    return isLast ? length : withoutPieces(ahead, length);
  }

  take(length: number): Buffer {
    this.skip(length);
    return this.#buffer.subarray(this.#start - length, this.#start);
  }

  /** Lets go of the input. It does not wait, because a pipe may never answer. */
  close(): void {
    this.#blocks.return(undefined).catch(() => {});
  }

  async #read(): Promise<void> {
    try {
      const { done, value } = await this.#blocks.next();
      if (done) this.ended = true;
      else this.#arrived = value;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.failure = error;
      this.ended = true;
    } finally {
      this.#reading = undefined;
    }
  }

  #append(block: ByteString): void {
    const kept = this.#end - this.#start;
    if (kept === 0 || this.#end + block.length > this.#buffer.length) {
      const target =
        kept + block.length > this.#buffer.length ? Buffer.allocUnsafeSlow(2 * (kept + block.length)) : this.#buffer;
      this.#buffer.copy(target, 0, this.#start, this.#end);
      [this.#buffer, this.#start, this.#end] = [target, 0, kept];
    }
    this.#end += this.#buffer.write(block, this.#end, 'latin1');
  }

  async #wait(reading: Promise<void>, deadline: number): Promise<void> {
    let stop = (): void => {};
    const stopped = new Promise<void>((resolve) => {
      stop = resolve;
    });
    const timer = deadline < Infinity ? setTimeout(stop, deadline - Date.now()) : undefined;
    this.#signal?.addEventListener('abort', stop);
    try {
      await Promise.race([reading, stopped]);
    } finally {
      clearTimeout(timer);
      this.#signal?.removeEventListener('abort', stop);
    }
  }
}
