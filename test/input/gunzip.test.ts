import { crc32, deflateRawSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decompressed } from '../../src/input/decompress.js';
import { numbered } from '../support/logs.js';
import { inPieces } from './pieces.js';

const TEXT = numbered(0, 20);
const GZIP = gzipSync(TEXT);

/** The content that was read, and the kind of error that ended it. */
async function read(bytes, size = Infinity) {
  let text = '';
  try {
    for await (const piece of decompressed(inPieces(bytes, size))) text += Buffer.from(piece).toString('latin1');
    return { text };
  } catch (error) {
    return { text, error: error.kind };
  }
}

/** A member as RFC 1952, section 2.3, lays it out. */
function member(flags, ...fields) {
  const header = Buffer.concat([
    Buffer.of(0x1f, 0x8b, 8, flags, 0, 0, 0, 0, 0, 3),
    ...fields.map((field) => Buffer.from(field)),
  ]);
  const [headerCrc, trailer] = [Buffer.alloc(2), Buffer.alloc(8)];
  headerCrc.writeUInt16LE(crc32(header) & 0xffff);
  trailer.writeUInt32LE(crc32(TEXT));
  trailer.writeUInt32LE(TEXT.length, 4);
  return Buffer.concat([header, headerCrc.subarray(0, flags & 2), deflateRawSync(TEXT), trailer]);
}

const flipped = (at) => Buffer.from(GZIP).fill(GZIP[at] ^ 1, at, at + 1);

test.each([
  ['FHCRC', member(2), TEXT],
  ['FEXTRA, with zeros in it', member(4, '\x06\0ab\x02\0\0\0'), TEXT],
  ['FNAME', member(8, 'access.log\0'), TEXT],
  ['every optional field', member(31, '\x04\0ab\0\0', 'access.log\0', 'a comment\0'), TEXT],
  ['an empty member between two', Buffer.concat([GZIP, gzipSync(''), GZIP]), TEXT + TEXT],
  ['zero padding before another member', Buffer.concat([GZIP, Buffer.alloc(700), GZIP]), TEXT + TEXT],
  ['text after the last member', Buffer.concat([gzipSync('one'), Buffer.from('two\n')]), 'one\ntwo\n'],
  ['two layers', gzipSync(GZIP), TEXT],
])('gzip with %s', async (_, bytes, text) => {
  for (const size of [5, Infinity]) expect(await read(bytes, size)).toEqual({ text });
});

test.each([
  ['CM', flipped(2), 'corrupt'],
  ['CRC32', flipped(GZIP.length - 8), 'corrupt'],
  ['ISIZE', flipped(GZIP.length - 4), 'corrupt'],
  ['end, of binary data', Buffer.concat([GZIP, Buffer.alloc(5000, 1)]), 'unreadable'],
])('a wrong %s is reported', async (_, bytes, error) => {
  expect((await read(bytes)).error).toBe(error);
});

test('an archive that is cut anywhere gives a start of its content, and says that it is truncated', async () => {
  for (let length = 2; length < GZIP.length; length++) {
    const { text, error } = await read(GZIP.subarray(0, length));
    expect([TEXT.startsWith(text), error], `${length} bytes`).toEqual([true, 'truncated']);
    if (length >= GZIP.length - 8) expect(text).toBe(TEXT);
  }
});

test('any members, read in pieces of any size, give their contents in order', async () => {
  const contents = fc.array(fc.uint8Array({ maxLength: 300, size: 'max' }), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(contents, fc.integer({ min: 7, max: 400 }), async (parts, size) => {
    // Plain text comes first, so that the content cannot look compressed itself.
    const all = [Buffer.from('start\n'), ...parts];
    const archive = Buffer.concat(all.map((part) => gzipSync(part)));
    expect(await read(archive, size)).toEqual({ text: Buffer.concat(all).toString('latin1') });
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
