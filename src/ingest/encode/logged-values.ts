import { randomUUID } from 'node:crypto';
import { asBytes, type ByteString } from '../../text/bytes.js';
import { type Charset, charsetFor } from '../../url/charset.js';
import type { AnalyzedValue, ValueAnalyzer } from './value-analyzer.js';

/*
 * A value is numbered by its key. That is the logged bytes, with a mark in front if the same bytes would otherwise stand
 * for different values.
 */

/** Starts the key of a path that the server has already percent-decoded. No path can contain this character. */
const DECODED_MARK = '?';
/** Starts the key of a value whose site has its own charset. It is random, so that no log can hold it. */
const CHARSET_MARK = `\0${randomUUID()}`;
const HIGH_BYTE = /[\x80-\xff]|%[89a-f]/i;

/** How to analyze each value that is usually a range of its line. */
const ANALYSES = {
  client: (analyzer, value) => analyzer.client(value),
  path: (analyzer, value) =>
    value[0] === DECODED_MARK ? analyzer.path(value.slice(1), true) : analyzer.path(value, false),
  query: (analyzer, value) => analyzer.query(value),
  referer: (analyzer, value) => analyzer.referer(value),
  agent: (analyzer, value) => analyzer.agent(value),
} satisfies Record<string, (analyzer: ValueAnalyzer, value: ByteString) => AnalyzedValue>;

export type LoggedName = keyof typeof ANALYSES;

export function decodedPathKey(path: ByteString): ByteString {
  return /[%\x80-\xff]/.test(path) ? asBytes(DECODED_MARK + path) : path;
}

/** `charset` is given if the request's site has its own. */
export function keyIn(charset: Charset | undefined, value: ByteString): ByteString {
  return charset && HIGH_BYTE.test(value) ? asBytes(`${CHARSET_MARK}${charset.name} ${value}`) : value;
}

export function analysisOf(name: LoggedName, analyzer: ValueAnalyzer): (key: ByteString) => AnalyzedValue {
  const analyze = ANALYSES[name];
  return (key) => {
    if (key.charCodeAt(0) !== 0 || !key.startsWith(CHARSET_MARK)) return analyze(analyzer, key);
    const space = key.indexOf(' ');
    return analyze(analyzer.inCharset(charsetFor(key.slice(CHARSET_MARK.length, space))), key.slice(space + 1));
  };
}
