import { createRequire } from 'node:module';
import type * as Whatwg from '@exodus/bytes/encoding.js';
import type * as SingleByte from '@exodus/bytes/single-byte.js';
import { UsageError } from '../errors.js';
import { type ByteString, toBuffer, toByteString } from '../text/bytes.js';
import { memoize } from '../text/memoize.js';

/** A legacy charset, read a character at a time so that every character keeps its place among the bytes. */
export interface Charset {
  readonly name: string;
  /** Reads the character that starts at a high byte. `text` is undefined where the charset has none. */
  read(bytes: ByteString, at: number): { readonly text: string | undefined; readonly length: number };
}

export const DEFAULT_FALLBACK = 'latin1';

let singleByte: typeof SingleByte | undefined;
let windows1252Characters: string | undefined;

/** Loaded on demand, because many logs need no fallback. Node 20's own decoder reads Windows-1252 as ISO-8859-1. */
function singleByteCodecs(): typeof SingleByte {
  singleByte ??= createRequire(import.meta.url)('@exodus/bytes/single-byte.js') as typeof SingleByte;
  return singleByte;
}

const WINDOWS_1252: Charset = {
  name: 'windows-1252',
  read(bytes, at) {
    windows1252Characters ??= singleByteCodecs().windows1252toString(new Uint8Array(256).map((_, byte) => byte));
    return { text: windows1252Characters[bytes.charCodeAt(at)], length: 1 };
  },
};

const ISO_8859_1: Charset = { name: 'iso-8859-1', read: (bytes, at) => ({ text: bytes[at], length: 1 }) };

/** The text's bytes in Windows-1252, or undefined if it has a character that the charset lacks. */
export function toWindows1252(text: string): ByteString | undefined {
  const { windows1252fromString } = singleByteCodecs();
  try {
    return toByteString(windows1252fromString(text));
  } catch {
    return undefined;
  }
}

const LONGEST_CHARACTER = 4;
/** More than GBK or Big5 has. */
const CACHED_CHARACTERS = 30_000;

function whatwgCharset(name: string, whatwg: typeof Whatwg): Charset {
  /** Gives `''` while the bytes are only the start of a character. */
  const decode = memoize(CACHED_CHARACTERS, (bytes: ByteString) =>
    new whatwg.TextDecoder(name).decode(toBuffer(bytes), { stream: true }),
  );
  return {
    name,
    read(bytes, at) {
      for (let length = 1; length <= LONGEST_CHARACTER && at + length <= bytes.length; length++) {
        const text = decode(bytes.slice(at, at + length));
        if (text === '') continue;
        if (!text.includes('\ufffd')) return { text, length };
        // As in the standard, a bad pair is consumed whole unless its second byte is ASCII.
        return { text: undefined, length: text.length === 1 ? length : 1 };
      }
      return { text: undefined, length: 1 };
    },
  };
}

/** Encodings of the standard that are not supersets of ASCII, or that are not legacy charsets. */
const UNUSABLE = new Set(['utf-8', 'utf-16le', 'utf-16be', 'iso-2022-jp', 'replacement', 'x-user-defined']);

/** The charset for a label of the WHATWG Encoding Standard; `iso-8859-1` alone means the strict table. */
export function charsetFor(label: string = DEFAULT_FALLBACK): Charset {
  const wanted = label.trim().toLowerCase();
  if (['latin1', 'latin-1', WINDOWS_1252.name].includes(wanted)) return WINDOWS_1252;
  if (wanted === ISO_8859_1.name) return ISO_8859_1;
  // Loaded on demand. Node's own decoders differ from the standard, and between Node versions.
  const whatwg: typeof Whatwg = createRequire(import.meta.url)('@exodus/bytes/encoding.js');
  const name = whatwg.normalizeEncoding(wanted);
  if (name === null || UNUSABLE.has(name)) {
    throw new UsageError(
      `Cannot use "${label}" as the fallback charset. Name an ASCII-compatible legacy charset, ` +
        'such as latin1, iso-8859-15, windows-1251, shift_jis, euc-kr, gbk or big5.',
    );
  }
  return name === WINDOWS_1252.name ? WINDOWS_1252 : whatwgCharset(name, whatwg);
}
