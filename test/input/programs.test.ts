import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { lineBlocks } from '../../src/input/blocks.js';
import { collect } from '../support/fixtures.js';
import { numbered } from '../support/logs.js';
import { describeWith } from '../support/programs.js';
import { inPieces } from './pieces.js';

const TEXT = numbered(0, 2000);
const contentOf = async (bytes) => (await collect(lineBlocks(inPieces(bytes, 1000)))).join('');

for (const program of ['zstd', 'bzip2', 'xz']) {
  describeWith([program], `${program} data`, () => {
    const archive = () => execFileSync(program, ['-1', '-c'], { input: TEXT });

    test('is read through all its members', async () => {
      expect(await contentOf(Buffer.concat([archive(), archive()]))).toBe(TEXT + TEXT);
    });

    test('that is cut is told from data that is damaged', async () => {
      const whole = archive();
      await expect(contentOf(whole.subarray(0, -10))).rejects.toMatchObject({ kind: 'truncated' });
      whole[whole.length - 3] ^= 0xff;
      await expect(contentOf(whole)).rejects.toMatchObject({ kind: 'corrupt' });
    });
  });
}
