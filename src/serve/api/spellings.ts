import { toByteString } from '../../text/bytes.js';
import { charsetFor } from '../../url/charset.js';
import { decodePath, decodeQuery } from '../../url/decode.js';

/**
 * Text as it was typed, and as it reads if it was pasted from a URL. Requests are searched decoded, so
 * `gr%C3%B6%C3%9Fe` then finds `gr%F6%DFe` too. A reading that every URL would match is left out.
 */
export function decodedSpellings(text: string): string[] {
  const readings = [decodePath, decodeQuery].map((decode) => decode(toByteString(text), charsetFor()).text);
  return [...new Set([text, ...readings.filter((reading) => !/^[/ ]*$/.test(reading))])];
}

/** Those spellings and the percent-encoded one, for values that are kept as they were sent. */
export function allSpellings(text: string): string[] {
  const encoded = text.replace(/[^!-~]+/g, encodeURIComponent);
  return [...new Set([...decodedSpellings(text), encoded])];
}
