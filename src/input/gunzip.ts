import { crc32, createInflateRaw } from 'node:zlib';
import { errorCode, errorMessage } from '../errors.js';
import { asBuffer } from '../text/bytes.js';
import { corrupt, InputError, truncated } from './input-error.js';
import type { Bytes } from './peek.js';
import { READ_SIZE, SMALL_FILE } from './sources.js';

/*
 * Node's own gunzip loses its last buffer of good output when anything follows the gzip data, and stops silently at
 * zero padding. So the members (RFC 1952) are parsed here, and zlib only inflates them.
 */

/** Deflate expands a thousandfold at most, so this bounds what one write can put in memory. */
const WRITE_SIZE = 96 * 1024;
/** Room for the longest extra field, and for a name and a comment. */
const LONGEST_HEADER = 128 * 1024;
/** Binary data of this length or more after the last member may be a damaged member, and is reported. */
const MOST_TRAILING_BYTES = 4096;
const FLAGS = { headerCrc: 2, extra: 4, name: 8, comment: 16 };

/** A stream whose next bytes can be looked at before they are taken. */
class Lookahead {
  ahead: Buffer = Buffer.alloc(0);
  readonly pieces: AsyncIterator<Uint8Array>;

  constructor(bytes: Bytes) {
    this.pieces = bytes[Symbol.asyncIterator]();
  }

  /** Reads until `length` bytes are ahead. Returns false if the stream ends first. */
  async fill(length: number): Promise<boolean> {
    while (this.ahead.length < length) {
      // The source may reuse its memory for the next piece.
      const kept = Buffer.from(this.ahead);
      const { done, value } = await this.pieces.next();
      this.ahead = done ? kept : kept.length === 0 ? asBuffer(value) : Buffer.concat([kept, value]);
      if (done) return false;
    }
    return true;
  }

  take(length: number): Buffer {
    const taken = this.ahead.subarray(0, length);
    this.ahead = this.ahead.subarray(length);
    return taken;
  }
}

/** The length of the header that `bytes` start with, or Infinity if it goes on past them. */
function headerLength(bytes: Buffer): number {
  if (bytes.length < 12) return Infinity;
  let length = 10 + (bytes[3] & FLAGS.extra ? 2 + bytes.readUInt16LE(10) : 0);
  for (const text of [FLAGS.name, FLAGS.comment])
    if (bytes[3] & text) length = bytes.indexOf(0, length) + 1 || Infinity;
  return length + (bytes[3] & FLAGS.headerCrc ? 2 : 0);
}

async function skipHeader(input: Lookahead): Promise<void> {
  while (headerLength(input.ahead) > input.ahead.length) {
    if (input.ahead.length > LONGEST_HEADER) throw corrupt('gzip', 'endless header');
    if (!(await input.fill(input.ahead.length + 1))) throw truncated('gzip');
  }
  if (input.take(headerLength(input.ahead))[2] !== 8) throw corrupt('gzip', 'unknown compression method');
}

/**
 * Inflates one member. A failing zlib stream drops what it has buffered, which would lose the good lines of a truncated
 * file. So output is collected as soon as it appears, and memory is bounded by holding back the input.
 */
async function* inflated(input: Lookahead): AsyncGenerator<Buffer> {
  // A large buffer for each of many tiny files would keep the garbage collector busy.
  const stream = createInflateRaw({ chunkSize: input.ahead.length < SMALL_FILE ? SMALL_FILE : READ_SIZE });
  const output: Buffer[] = [];
  let failure: unknown;
  let wake = (): void => {};
  stream.on('data', (piece: Buffer) => output.push(piece));
  stream.on('error', (error) => {
    failure = error;
    wake();
  });
  const closed = new Promise<void>((resolve) => stream.on('close', resolve).on('end', resolve));
  try {
    let isOver = false;
    while (!isOver && !failure && (await input.fill(1))) {
      const [piece, before] = [input.ahead.subarray(0, WRITE_SIZE), stream.bytesWritten];
      const written = new Promise<void>((resolve) => {
        wake = resolve;
        stream.write(piece, () => resolve());
      });
      yield* output.splice(0);
      await written;
      // zlib stops consuming at the end of the member.
      isOver = input.take(stream.bytesWritten - before).length < piece.length;
    }
    if (!failure) stream.end();
    await closed;
    yield* output;
  } finally {
    stream.destroy();
  }
  if (failure) throw errorCode(failure) === 'Z_BUF_ERROR' ? truncated('gzip') : corrupt('gzip', errorMessage(failure));
}

async function* member(input: Lookahead): AsyncGenerator<Buffer> {
  await skipHeader(input);
  let [checksum, length] = [0, 0];
  for await (const piece of inflated(input)) {
    checksum = crc32(piece, checksum);
    length += piece.length;
    yield piece;
  }
  if (!(await input.fill(8))) throw truncated('gzip');
  const trailer = input.take(8);
  if (trailer.readUInt32LE(0) !== checksum) throw corrupt('gzip', 'incorrect data check');
  if (trailer.readUInt32LE(4) !== length % 2 ** 32) throw corrupt('gzip', 'incorrect length check');
}

/** Skips the zeros that tapes and archives pad a file with. Returns whether anything follows them. */
async function skipPadding(input: Lookahead): Promise<boolean> {
  while (await input.fill(1)) {
    const padding = input.ahead.findIndex((byte) => byte !== 0);
    input.take(padding < 0 ? input.ahead.length : padding);
    if (padding >= 0) return true;
  }
  return false;
}

/** The content of all members. Any text after them is passed on as further lines, to be parsed or rejected. */
export async function* gunzip(bytes: Bytes): AsyncGenerator<Uint8Array> {
  const input = new Lookahead(bytes);
  let lastByte: number | undefined;
  try {
    do {
      for await (const piece of member(input)) {
        lastByte = piece.at(-1);
        yield piece;
      }
      if (!(await skipPadding(input))) return;
      await input.fill(2);
    } while (input.ahead[0] === 0x1f && (input.ahead[1] ?? 0x8b) === 0x8b);
    if (
      (await input.fill(MOST_TRAILING_BYTES)) &&
      /[\0-\x08\x0e-\x1a]/.test(input.ahead.toString('latin1', 0, MOST_TRAILING_BYTES))
    ) {
      throw new InputError(
        'unreadable',
        'other data follows the gzip data, and may be a damaged part of it. The lines before it were kept.',
      );
    }
    if (lastByte !== undefined && lastByte !== 0x0a) yield Buffer.from('\n');
    while (await input.fill(1)) yield input.take(input.ahead.length);
  } finally {
    await input.pieces.return?.();
  }
}
