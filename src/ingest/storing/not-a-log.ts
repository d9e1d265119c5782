import { IMPOSSIBLE_TIME } from '../../formats/match/values.js';
import { InputError } from '../../input/input-error.js';
import type { ParsedChunk } from '../encode/parsed-chunk.js';

type FirstRejected = ParsedChunk['firstRejected'];

/** How lines of access logs start: with a digit, a bracket, or a host and port. */
const START_OF_LOG_LINE = /^(?:[\d{[<]|[\w.-]{1,64}:\d)[ -~]*$/;
/** Two control characters, or a high byte in the first word. */
const BINARY = /[\0-\x08\x0e-\x1a].*[\0-\x08\x0e-\x1a]|^[^ ]{0,8}[\x80-\xff]/s;

/** A chunk's first rejected line, unless it is unfinished and may yet become a request. */
export function significantReject({ firstRejected, provisional }: ParsedChunk): FirstRejected {
  const isStart = provisional && START_OF_LOG_LINE.test(firstRejected?.text ?? '');
  return isStart ? undefined : firstRejected;
}

/**
 * The error for an input without any request, judged by its first rejected line. `example` is that line as it is shown.
 */
export function notALog(rejected: FirstRejected, example: string | null, hasFormat: boolean): InputError | undefined {
  if (!rejected) return undefined;
  if (rejected.advice || rejected.reason === IMPOSSIBLE_TIME) {
    const advice = rejected.advice
      ? ''
      : ' If the server writes its times so, give its format string with --log-format.';
    return new InputError('unclear', `it looks like an access log, but no line could be read.${advice}\n${example}`);
  }
  if (BINARY.test(rejected.text.slice(0, 200))) {
    return new InputError('not-a-log', 'it is a binary file, not an access log. Check the path.');
  }
  const advice = hasFormat
    ? 'no line fits the given format. Correct --log-format, or leave it out.'
    : "it is no access log in a known format. If it is one, give the server's format string with --log-format.";
  return new InputError('not-a-log', `${advice}\n${example}`);
}
