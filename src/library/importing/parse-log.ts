import * as v from 'valibot';
import { checked, checkedArgument } from '../../options.js';
import { PARSE } from '../../parse/option-schemas.js';
import type { ParseOptions } from '../../parse/options.js';
import { type ParsedLine, parseLog as parseStream } from '../../parse/parse-log.js';

type Pieces = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const pieces = v.custom<Pieces>(
  (value) => typeof value === 'object' && value !== null && (Symbol.asyncIterator in value || Symbol.iterator in value),
  'a stream or list of Buffers',
);

/** Parses a log without storing it. The stream may be compressed, and must yield bytes, not text. */
export async function* parseLog(bytes: Pieces | Uint8Array, options?: ParseOptions): AsyncGenerator<ParsedLine> {
  const stream = checkedArgument(pieces, bytes instanceof Uint8Array ? [bytes] : bytes, 'bytes');
  yield* parseStream(stream, checked(PARSE, options));
}
