import { spawn } from 'node:child_process';
import { pipeline } from 'node:stream/promises';
import { errorCode } from '../errors.js';
import { readBytes } from '../text/bytes.js';
import { gunzip } from './gunzip.js';
import { corrupt, InputError, truncated } from './input-error.js';
import { type Bytes, peek } from './peek.js';

/** Copies each piece, because the source reuses its memory while a stream may still have the piece queued. */
async function* copies(bytes: Bytes): AsyncGenerator<Buffer> {
  for await (const piece of bytes) yield Buffer.from(piece);
}

/** Decompresses with a system program. Not all JavaScript ports verify checksums and read joined members. */
function external(
  program: string,
  debianPackage: string,
  ...options: string[]
): (bytes: Bytes) => AsyncGenerator<Buffer> {
  return async function* (bytes) {
    const child = spawn(program, ['-dc', ...options], { env: { ...process.env, LC_ALL: 'C' } });
    let stderr = '';
    child.stderr.on('data', (piece: Buffer) => {
      stderr = (stderr + piece).slice(0, 1000);
    });
    const ended = new Promise<number | null | Error>((resolve) => child.on('error', resolve).on('close', resolve));
    const fed = pipeline(copies(bytes), child.stdin).catch((error: unknown) => error);
    try {
      yield* child.stdout;
      const status = await ended;
      if (status instanceof Error) {
        throw new InputError(
          'unreadable',
          `reading it needs the ${program} program, which is missing. Install the ${debianPackage} package.`,
        );
      }
      if (status === 0) return;
      const readFailure = await fed;
      if (readFailure && !/EPIPE|PREMATURE|DESTROYED/.test(errorCode(readFailure))) throw readFailure;
      if (status === null) throw new InputError('unreadable', `${program} was stopped. Run the import again.`);
      if (
        /premature end|unexpected end|ends unexpectedly|unfinished stream|cannot read (?:frame|block)|read error/i.test(
          stderr,
        )
      )
        throw truncated(program);
      throw corrupt(program, stderr.trim().split('\n')[0].trim());
    } finally {
      child.kill();
    }
  };
}

const DECOMPRESSORS: readonly (readonly [magic: RegExp, decompress: (bytes: Bytes) => Bytes])[] = [
  [/^\x1f\x8b/, gunzip],
  // Without the option, zstd refuses what `zstd --long` wrote with a window above 128 MiB.
  [/^(?:\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)/, external('zstd', 'zstd', '--long=31')],
  [/^(?:\x04\x22\x4d|\x02\x21\x4c)\x18/, external('lz4', 'lz4')],
  [/^\x1f\x9d/, external('gzip', 'gzip')],
  [/^BZh[1-9][1\x17]/, external('bzip2', 'bzip2')],
  [/^\xfd7zXZ\0/, external('xz', 'xz-utils')],
];

const MAGIC_LENGTH = 6;
/** A careless logrotate pattern can compress a log more than once. */
const MOST_LAYERS = 3;

export function isCompressed(start: Buffer): boolean {
  return DECOMPRESSORS.some(([magic]) => magic.test(readBytes(start, 0, MAGIC_LENGTH)));
}

/** Decompresses a stream. Compression is recognised by the first bytes, never by a file's name. */
export async function* decompressed(bytes: Bytes, layers = MOST_LAYERS): AsyncGenerator<Uint8Array> {
  const [start, whole] = await peek(bytes, MAGIC_LENGTH);
  const magic = readBytes(start, 0, MAGIC_LENGTH);
  const decompress = layers > 0 ? DECOMPRESSORS.find(([pattern]) => pattern.test(magic))?.[1] : undefined;
  yield* decompress ? decompressed(decompress(whole), layers - 1) : whole;
}
