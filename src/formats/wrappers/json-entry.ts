import { type ByteString, toByteString } from '../../text/bytes.js';
import { JSON_STRING } from '../match/escaping.js';
import { JsonScanner, type KeyNode } from '../match/json-scan.js';
import type { Wrapped } from './wrapper.js';

/** Docker cuts a line into pieces of this many bytes. */
const DOCKER_PIECE_BYTES = 16_384;
const TIME_KEYS = ['time', '__REALTIME_TIMESTAMP', '@timestamp', 'timestamp', 'date', '_time'];

const scanner = new JsonScanner();
const pathsOf = new WeakMap<KeyNode, readonly string[]>();

/** Unwraps a collector's JSON object. The server's line is under the first of `keys` that the object has. */
export function readJsonEntry(line: ByteString, keys: readonly string[]): Wrapped | undefined {
  const node = scanner.scan(line);
  if (!node) return undefined;
  const paths = pathsOf.get(node) ?? node.paths();
  pathsOf.set(node, paths);
  const written = (...names: readonly string[]): ByteString | undefined => {
    const index = paths.indexOf(names.find((name) => paths.includes(name)) ?? '');
    return index < 0 || scanner.starts[index] < 0 ? undefined : line.slice(scanner.starts[index], scanner.ends[index]);
  };
  const value = written(...keys);
  if (value === undefined) return undefined;
  // journalctl writes a message that is not printable UTF-8 as an array of its bytes.
  const isArray = keys[0] === 'MESSAGE' && /^\[[\d, ]+\]$/.test(value);
  const text = isArray ? toByteString(Uint8Array.from(value.match(/\d+/g) ?? [], Number)) : JSON_STRING.undo(value);
  const stream = written('stream', 'source', 'CONTAINER_ID');
  const mark = written('_p', 'logtag', 'CONTAINER_PARTIAL_LAST', 'partial_last', 'CONTAINER_PARTIAL_MESSAGE');
  const isMarked =
    mark === 'P' || mark === 'false' || (mark === 'true' && !paths.some((path) => /partial_last/i.test(path)));
  // Docker's own file shows a piece by the lack of a newline.
  const isFull =
    paths[0] === 'log' && paths[1] === 'stream'
      ? text.length >= DOCKER_PIECE_BYTES
      : text.length === DOCKER_PIECE_BYTES;
  const isPartial = mark === undefined ? isFull && !text.endsWith('\n') : isMarked;
  return { text, time: written(...TIME_KEYS), stream: stream ?? '', isPartial };
}
