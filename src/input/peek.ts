import { asBuffer } from '../text/bytes.js';

/** A stream of bytes. Sources reuse their memory, so each piece is valid only until the next is requested. */
export type Bytes = AsyncIterable<Uint8Array>;

/** The start of a stream (at least `length` bytes, unless it is shorter), and the whole stream again. */
export async function peek(bytes: Bytes, length: number): Promise<[start: Buffer, whole: Bytes]> {
  const iterator = bytes[Symbol.asyncIterator]();
  let start: Buffer = Buffer.alloc(0);
  let failure: { error: unknown } | undefined;
  try {
    while (start.length < length) {
      const { done, value } = await iterator.next();
      if (done) break;
      start = start.length === 0 && value.length >= length ? asBuffer(value) : Buffer.concat([start, value]);
    }
  } catch (error) {
    failure = { error };
  }
  async function* whole(): AsyncGenerator<Uint8Array> {
    try {
      if (start.length > 0) yield start;
      if (failure) throw failure.error;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return [start, whole()];
}
