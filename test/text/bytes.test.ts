import fc from 'fast-check';
import { expect, test } from 'vitest';
import { markedEncoding, pieceDecoder, utf8MarkLength } from '../../src/text/byte-order-mark.js';
import {
  codePointBytes,
  hexBytes,
  lineEnd,
  percentBytes,
  percentDecode,
  printableBytes,
  toBuffer,
  toByteString,
} from '../../src/text/bytes.js';
import { printable } from '../../src/text/printable.js';
import { savedText } from '../../src/text/saved-text.js';

const SEEDED = { seed: 1, numRuns: 500 };
const hex = (digits) => Buffer.from(digits.replaceAll(' ', ''), 'hex');
const utf32 = (text) => Buffer.from(Uint32Array.from([...text], (character) => character.codePointAt(0)).buffer);
const ENCODERS = {
  'utf-8': (text) => Buffer.from(text),
  'utf-16le': (text) => Buffer.from(text, 'utf16le'),
  'utf-16be': (text) => Buffer.from(text, 'utf16le').swap16(),
  'utf-32le': utf32,
  'utf-32be': (text) => utf32(text).swap32(),
};

test('any bytes survive as a byte string and through percent-encoding', () => {
  const property = fc.property(fc.uint8Array(), (array) => {
    const bytes = toByteString(array);
    expect([...toBuffer(percentDecode(percentBytes(bytes)))]).toEqual([...array]);
    expect(printableBytes(bytes)).toMatch(/^[ -~]*$/);
    expect(lineEnd(bytes, 0)).toBe(lineEnd(toBuffer(bytes), 0));
  });
  fc.assert(property, SEEDED);
});

// The URL Standard, "percent-decode".
test.each([
  ['%41%c3%B6', 'A\xc3\xb6'],
  ['%2541', '%41'],
  ['%%41', '%A'],
  ['%4g%4', '%4g%4'],
  ['a+b', 'a+b'],
])('%s is percent-decoded once', (encoded, decoded) => {
  expect(percentDecode(encoded)).toBe(decoded);
});

// The Unicode Standard, Table 3-6.
test.each([
  [0x7f, '7F'],
  [0x80, 'C2 80'],
  [0x800, 'E0 A0 80'],
  [0xd800, 'ED A0 80'],
  [0xdfff, 'ED BF BF'],
  [0x10ffff, 'F4 8F BF BF'],
])('the code point %i is %s', (codePoint, bytes) => {
  expect(hexBytes(codePointBytes(codePoint))).toBe(bytes);
});

// The Unicode Standard, Table 2-4.
test.each([
  ['EF BB BF 41', 'utf-8'],
  ['EF BB BF FF', 'utf-8'],
  ['FF FE 41 00', 'utf-16le'],
  ['FE FF 00 41', 'utf-16be'],
  ['FF FE 00 00', 'utf-32le'],
  ['00 00 FE FF', 'utf-32be'],
  ['EF BB', undefined],
  ['41 EF BB BF', undefined],
  ['00 00 00 00', undefined],
  ['', undefined],
])('%s starts with the mark of %s', (start, encoding) => {
  expect(markedEncoding(hex(start))).toBe(encoding);
  expect(utf8MarkLength(toByteString(hex(start)), 0)).toBe(encoding === 'utf-8' ? 3 : 0);
});

test.each(Object.entries(ENCODERS))('%s decodes the same wherever it is cut', (encoding, encode) => {
  const property = fc.property(fc.string({ unit: 'binary' }), fc.nat(), (text, at) => {
    const [bytes, decode] = [encode(`\ufeffa${text}`), pieceDecoder(encoding, false)];
    const cut = at % bytes.length;
    expect(decode(bytes.subarray(0, cut)) + decode(bytes.subarray(cut))).toBe(`a${text}`);
  });
  fc.assert(property, SEEDED);
});

test.each(['utf-8', 'utf-16le', 'utf-16be'])('a text file saved as %s with a mark is read without it', (encoding) => {
  expect(savedText(ENCODERS[encoding]('\ufeffgröße 𝒜'))).toBe('größe 𝒜');
});

test.each([
  ['an escape', '\x1b[2J', '%1B[2J'],
  ['a C1 control', '\u009b', '%C2%9B'],
  ['a right-to-left override', 'a\u202eb', 'a%E2%80%AEb'],
  ['a zero-width space', '\u200b', '%E2%80%8B'],
  ['a line separator', '\u2028', '%E2%80%A8'],
  ['letters and joiners', 'größe 東京 a\u200c\u200db', 'größe 東京 a\u200c\u200db'],
])('text with %s is printable', (_, text, shown) => {
  expect(printable(text)).toBe(shown);
});
