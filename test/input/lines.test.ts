import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LONGEST_LINE, lineBlocks } from '../../src/input/blocks.js';
import { Cursor, LONGEST_CHUNK } from '../../src/input/cursor.js';
import { collect } from '../support/fixtures.js';
import { numbered } from '../support/logs.js';
import { inPieces } from './pieces.js';

const bytesOf = (text, size = Infinity) => inPieces(Buffer.from(text, 'latin1'), size);
const contentOf = async (text, size) => (await collect(lineBlocks(bytesOf(text, size)))).join('');

test.each([
  ['CRLF', 'a\r\nb\r\n', 'a\nb\n'],
  ['CR alone', 'a\rb\r', 'a\nb\n'],
  ['a CR inside a line', 'a\nb\rc\n', 'a\nb\rc\n'],
  ['an unfinished CRLF', 'a\r\nb\r', 'a\nb'],
  ['a UTF-8 mark', '\xef\xbb\xbfa\xff\n', 'a\xff\n'],
  ['the NULs that copytruncate leaves', '\0\0\0a\n\0\0b\0c\n', 'a\nb\0c\n'],
  ['nothing', '', ''],
])('the content of a file with %s', async (_, saved, content) => {
  expect(await contentOf(saved)).toBe(content);
});

test('any bytes come back exactly, in blocks that end with whole lines', async () => {
  const unit = fc
    .oneof(fc.constant(0x0a), fc.integer({ min: 0x0e, max: 0xff }))
    .map((byte) => String.fromCharCode(byte));
  const property = fc.asyncProperty(
    fc.string({ unit, size: 'medium' }),
    fc.integer({ min: 1, max: 30 }),
    async (rest, size) => {
      const text = `first\n${rest}`;
      const blocks = await collect(lineBlocks(bytesOf(text, size)));
      expect(blocks.join('')).toBe(text);
      expect(blocks.slice(0, -1).filter((block) => !block.endsWith('\n'))).toEqual([]);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('an endless line is cut just past the limit, and its neighbours are whole', async () => {
  const [before, long, after] = (await contentOf(`a\n${'x'.repeat(3 * LONGEST_LINE)}\nb\n`, 70_000)).split('\n');
  expect([before, long.length, after]).toEqual(['a', LONGEST_LINE + 2, 'b']);
});

test.each([
  ['PK\x03\x04....', 'zip archive'],
  [`${'access.log'.padEnd(257, '\0')}ustar`, 'tar archive'],
  ['SQLite format 3\0', 'a database'],
  [Buffer.from(numbered(0, 1), 'utf16le').toString('latin1'), 'UTF-16 without a byte order mark'],
])('a file that is no log is named: %#', async (saved, what) => {
  await expect(contentOf(saved)).rejects.toMatchObject({ kind: 'not-a-log', message: expect.stringContaining(what) });
});

async function chunksOf(cursor) {
  const chunks = [];
  for (let length = await cursor.nextChunkLength(); length > 0; length = await cursor.nextChunkLength())
    chunks.push(cursor.take(length).toString('latin1'));
  return chunks;
}

test('chunks hold whole lines up to their limit, and an unfinished line is a chunk of its own', async () => {
  const text = `${numbered(0, 30_000)}unfinished`;
  const chunks = await chunksOf(new Cursor(bytesOf(text, 300_000)));
  expect(chunks.join('') === text).toBe(true);
  expect(chunks.pop()).toBe('unfinished');
  expect(chunks.length).toBeGreaterThan(2);
  for (const chunk of chunks) expect([chunk.length <= LONGEST_CHUNK, chunk.at(-1)]).toEqual([true, '\n']);
});

test('a read that fails leaves the lines before it, and the reason', async () => {
  async function* failing() {
    yield Buffer.from('one line\nhalf');
    throw Object.assign(new Error('refused'), { code: 'EACCES' });
  }
  const cursor = new Cursor(failing());
  expect(await chunksOf(cursor)).toEqual(['one line\n', 'half']);
  expect(cursor.failure).toMatchObject({ kind: 'unreadable', message: expect.stringContaining('permission denied') });
});
