import { asBytes, type ByteString, byteOf, codePointBytes, percentDecode } from '../../text/bytes.js';

/** How a server escapes logged values. */
export interface Escaping {
  /** The character that starts an escape. A value without it needs no copy. */
  readonly lead: string;
  undo(value: ByteString): ByteString;
}

const LETTERS: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** The UTF-8 of a run of `\uXXXX`. A lone surrogate keeps its three bytes, so that the decoder can flag it. */
function unitsToBytes(run: string): ByteString {
  const text = run.replace(/\\u(....)/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  return asBytes(Array.from(text, (character) => codePointBytes(character.codePointAt(0) ?? 0)).join(''));
}

function backslashes(pattern: RegExp): Escaping {
  const replace = (whole: string, hex?: string, single?: string): ByteString => {
    if (hex) return byteOf(parseInt(hex, 16));
    return single ? asBytes(LETTERS[single] ?? single) : unitsToBytes(whole);
  };
  return { lead: '\\', undo: (value) => value.replace(pattern, replace) };
}

/** Apache, nginx, lighttpd and varnishncsa; also Tomcat, whose `\u00XX` is one byte. */
export const BACKSLASH = backslashes(/\\(?:x|u00)([\da-fA-F]{2})|\\(["\\bfnrtv])|(?:\\u[\da-fA-F]{4}){1,64}/g);

/** JSON, where `\u00XX` is a character. nginx and Apache write `\xHH` into JSON templates too. */
export const JSON_STRING = backslashes(
  /\\x([\da-fA-F]{2})|\\(["\\/bfnrt])|\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|\\u[\da-fA-F]{4}/g,
);

/** HAProxy's `#XX`. It escapes only these bytes, so `#top` or `#42` in a target is left alone. */
export const HASH: Escaping = {
  lead: '#',
  undo: (value) => value.replace(/#([0189A-F][\dA-F]|2[23]|7[BCDF])/g, (_, hex) => byteOf(parseInt(hex, 16))),
};

/** The layer of percent-encoding that CloudFront adds. */
export const PERCENT: Escaping = { lead: '%', undo: percentDecode };

/** Values are logged as they came. No line holds a newline, so nothing is ever undone. */
export const VERBATIM: Escaping = { lead: '\n', undo: (value) => value };
