import { createRequire } from 'node:module';
import type Iconv from 'iconv-lite';
import { type ByteString, toBuffer } from './bytes.js';

/** UTF-32LE comes before UTF-16LE, whose mark is the start of its own. */
const ENCODINGS = ['utf-8', 'utf-32le', 'utf-32be', 'utf-16le', 'utf-16be'] as const;

export type UnicodeEncoding = (typeof ENCODINGS)[number];

const MARK = '\ufeff';
const LONGEST_MARK = 4;

/** Returns a decoder for the pieces of a stream, which may be cut in the middle of a character. */
export function pieceDecoder(encoding: UnicodeEncoding, keepMark: boolean): (piece: Buffer) => string {
  if (encoding.startsWith('utf-32')) {
    // Node has no UTF-32. The library is loaded on demand, because few logs need it.
    const iconv: typeof Iconv = createRequire(import.meta.url)('iconv-lite');
    const decoder = iconv.getDecoder(encoding, { stripBOM: !keepMark });
    return (piece) => decoder.write(piece);
  }
  const decoder = new TextDecoder(encoding, { ignoreBOM: keepMark });
  return (piece) => decoder.decode(piece, { stream: true });
}

/** The encoding in which these bytes start with a byte order mark, if there is one. */
export function markedEncoding(start: Buffer): UnicodeEncoding | undefined {
  // No mark starts with an ASCII character, so the usual log loads no decoder.
  if (start.length === 0 || (start[0] > 0 && start[0] < 0x80)) return undefined;
  return ENCODINGS.find((encoding) => pieceDecoder(encoding, true)(start.subarray(0, LONGEST_MARK)).startsWith(MARK));
}

/** The length of the UTF-8 mark at `at`, or 0. What follows is never decoded, as it may hold invalid bytes. */
export function utf8MarkLength(bytes: ByteString, at: number): number {
  return markedEncoding(toBuffer(bytes.slice(at, at + LONGEST_MARK))) === 'utf-8' ? Buffer.byteLength(MARK) : 0;
}
