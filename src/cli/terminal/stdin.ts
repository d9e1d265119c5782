import { UsageError } from '../../errors.js';

/** All of standard input. `missing` is the error for when a person would be left waiting at a silent prompt. */
export async function readStdin(missing: string, mostBytes: number): Promise<Buffer> {
  if (process.stdin.isTTY) throw new UsageError(missing);
  const pieces: Buffer[] = [];
  let length = 0;
  for await (const piece of process.stdin) {
    length += piece.length;
    if (length > mostBytes)
      throw new UsageError(
        `Standard input is longer than ${mostBytes / 2 ** 20} MiB, the most that this command reads.`,
      );
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}
