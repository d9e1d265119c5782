declare const BRAND: unique symbol;

/** The string methods that return bytes when they are called on bytes. Whatever they insert must be bytes too. */
interface ByteMethods {
  readonly [BRAND]: true;
  slice(start?: number, end?: number): ByteString;
  split(separator: string | RegExp, limit?: number): ByteString[];
  trim(): ByteString;
  match(pattern: RegExp): ByteString[] | null;
  concat(...more: (ByteString | Punctuation)[]): ByteString;
  replace(pattern: string | RegExp, replacement: Replacement): ByteString;
  replaceAll(pattern: string | RegExp, replacement: Replacement): ByteString;
}

/** ASCII separators, which are the same as bytes and as text. */
type Punctuation = '' | ' ' | '\n' | '/' | '?' | '&' | '=' | ':' | ',' | '"' | '*';

type Replacement = ByteString | Punctuation | ((found: ByteString, ...groups: ByteString[]) => ByteString);

/**
 * Bytes held in a string, one character (U+0000 to U+00FF) per byte. Lengths are byte offsets, and the engine's
 * fast searches apply. It is not text: decode it before showing or comparing it with text.
 * At run time it is a plain string. The compiler refuses text in its place, and tries `ByteMethods` first.
 */
export type ByteString = ByteMethods & string;

/**
 * Declares that a string already holds bytes, such as an ASCII literal, a regular expression's match in bytes, or
 * stored bytes. It converts nothing, so text from a user must go through `toByteString` instead.
 */
export function asBytes(bytes: string): ByteString {
  return bytes as ByteString;
}

export const NO_BYTES = asBytes('');

/** A buffer's bytes, or a range of them. */
export function readBytes(buffer: Buffer, start?: number, end?: number): ByteString {
  return asBytes(buffer.toString('latin1', start, end));
}

/** The bytes of an array, or of a text in UTF-8. */
export function toByteString(value: string | Uint8Array): ByteString {
  return readBytes(Buffer.from(value));
}

export function toBuffer(bytes: ByteString): Buffer {
  return Buffer.from(bytes, 'latin1');
}

/** A `Buffer` over the same memory. */
export function asBuffer(bytes: ArrayBufferView): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** A `DataView` over the same memory. */
export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** The UTF-8 bytes of a code point. A lone surrogate gets the three bytes that a lax encoder would give it. */
export function codePointBytes(codePoint: number): ByteString {
  if (codePoint < 0xd800 || codePoint > 0xdfff) return toByteString(String.fromCodePoint(codePoint));
  return asBytes(String.fromCharCode(0xed, 0x80 | ((codePoint >> 6) & 0x3f), 0x80 | (codePoint & 0x3f)));
}

/** The byte with this value. */
export function byteOf(value: number): ByteString {
  return asBytes(String.fromCharCode(value));
}

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).toUpperCase().padStart(2, '0'));

/** `C3 B6` */
export function hexBytes(bytes: ByteString): string {
  return Array.from(bytes, (byte) => HEX[byte.charCodeAt(0)]).join(' ');
}

/** `%C3%B6` */
export function percentBytes(bytes: ByteString): string {
  let escaped = '';
  for (let i = 0; i < bytes.length; i++) escaped += `%${HEX[bytes.charCodeAt(i)]}`;
  return escaped;
}

/** The bytes as text, with every byte outside printable ASCII as `%XX`. */
export function printableBytes(bytes: ByteString): string {
  return bytes.replace(/[^\x20-\x7e]+/g, (run) => asBytes(percentBytes(run)));
}

/** The byte that two hex digits at `at` spell, or -1. */
export function hexPairAt(text: string, at: number): number {
  const high = hexDigit(text.charCodeAt(at));
  const low = hexDigit(text.charCodeAt(at + 1));
  return high < 0 || low < 0 ? -1 : high * 16 + low;
}

function hexDigit(code: number): number {
  if (code >= 0x30 && code <= 0x39) return code - 0x30;
  const lower = code | 0x20;
  return lower >= 0x61 && lower <= 0x66 ? lower - 0x57 : -1;
}

/** Turns each `%XX` into its byte, once. Any other `%` stays as written. */
export function percentDecode(bytes: ByteString): ByteString {
  let decoded = '';
  let from = 0;
  for (let at = bytes.indexOf('%'); at >= 0; at = bytes.indexOf('%', at + 1)) {
    const byte = hexPairAt(bytes, at + 1);
    if (byte < 0) continue;
    decoded += bytes.slice(from, at) + String.fromCharCode(byte);
    from = at + 3;
  }
  return from === 0 ? bytes : asBytes(decoded + bytes.slice(from));
}

/** The index of the newline that ends the line at `start`, or else the end. */
export function lineEnd(bytes: ByteString | Buffer, start: number): number {
  // A buffer finds a number faster than a string.
  const newline = typeof bytes === 'string' ? bytes.indexOf('\n', start) : bytes.indexOf(0x0a, start);
  return newline < 0 ? bytes.length : newline;
}
