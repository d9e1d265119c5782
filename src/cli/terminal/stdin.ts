import { UsageError } from '../../errors.js';

/** All of standard input. If that is a terminal, it throws the message `missing`, and leaves nobody waiting. */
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
