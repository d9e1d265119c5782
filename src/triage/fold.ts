import { asBytes, type ByteString, byteOf, codePointBytes, hexPairAt } from '../text/bytes.js';
import { sequenceAt } from '../url/scan-utf8.js';

/*
 * Folding reads a field as the most gullible server might, so that a rule sees `../` however it was spelled.
 * A folded view is only for rules; it is never shown as the decoded URL.
 */

/** How many further layers of encoding are taken off after the usual one. */
const FOLD_DEPTH = 3;

/** One disguise that was taken off, with its place in the raw field. */
export interface Step {
  readonly label: string;
  readonly result: string;
  readonly start: number;
  readonly end: number;
}

/**
 * Text that remembers where it came from. `origins[i]` is the raw offset of character `i`, and one more entry marks the
 * end.
 */
export interface View {
  readonly text: string;
  readonly origins: readonly number[];
  readonly steps: readonly Step[];
}

/** Replaces matches while keeping origins. With a label, each replacement is recorded as a step. */
export function rewrite(view: View, pattern: RegExp, replace: (found: string) => string, label?: string): View {
  if (view.text.search(pattern) < 0) return view;
  const origins: number[] = [];
  const steps = [...view.steps];
  let from = 0;
  const text = view.text.replace(pattern, (found: string, at: number) => {
    const result = replace(found);
    if (result === found) return found;
    while (from < at) origins.push(view.origins[from++]);
    for (let i = 0; i < result.length; i++) origins.push(view.origins[at]);
    from = at + found.length;
    if (label) steps.push({ label, result, start: view.origins[at], end: view.origins[from] });
    return result;
  });
  if (from === 0) return view;
  while (from <= view.text.length) origins.push(view.origins[from++]);
  return { text, origins, steps };
}

/** The shared `origins` of every short text that has not been rewritten. */
const IN_PLACE = Array.from({ length: 1024 }, (_, i) => i);

/** Undoes the escaping that is normal for a field: none, `%XX`, or `%XX` and `+` as in a form. */
export function bytesView(raw: ByteString, escapes: 'none' | 'percent' | 'form'): View {
  if (raw.length < IN_PLACE.length && !/[%+]/.test(raw)) return { text: raw, origins: IN_PLACE, steps: [] };
  const origins: number[] = [];
  let text = '';
  for (let at = 0; at < raw.length; at++) {
    const byte = escapes !== 'none' && raw[at] === '%' ? hexPairAt(raw, at + 1) : -1;
    origins.push(at);
    if (byte >= 0) at += 2;
    text += byte >= 0 ? String.fromCharCode(byte) : escapes === 'form' && raw[at] === '+' ? ' ' : raw[at];
  }
  origins.push(raw.length);
  return { text, origins, steps: [] };
}

const SEQUENCE =
  /[\xc0-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf7][\x80-\xbf]{3}|[\xf8-\xfb][\x80-\xbf]{4}|[\xfc\xfd][\x80-\xbf]{5}|[\x80-\xff]/g;

function utf8Of(codePoint: number): ByteString {
  return codePoint > 0x10_ffff ? byteOf(0xff) : codePointBytes(codePoint);
}

function readUtf8(view: View): View {
  return rewrite(view, SEQUENCE, (bytes) => {
    const { kind, value } = sequenceAt(asBytes(bytes), 0);
    return kind === 'well-formed' ? String.fromCodePoint(value) : '\ufffd';
  });
}

/** Lower-cases without moving anything: U+0130 is the one letter whose lower case is longer. */
function lowerCase(view: View): View {
  return { ...view, text: view.text.replaceAll('\u0130', 'i').toLowerCase() };
}

/** What a correct server reads. Runs of spaces count as one, so padding cannot outrun a bounded pattern. */
export function plainView(bytes: View): View {
  if (!/[ \x80-\xff]/.test(bytes.text)) return lowerCase(bytes);
  return lowerCase(rewrite(readUtf8(bytes), / {2,}/g, () => ' '));
}

const ENTITIES: Readonly<Record<string, string>> = { colon: ':', tab: '\t', newline: '\n', lpar: '(', rpar: ')' };

function numberIn(escaped: string, radix: number): number {
  return parseInt(escaped.replace(/^(?:&#x?|\\[ux]|%u?)/i, ''), radix);
}

type Fold = readonly [label: string, pattern: RegExp, replace: (found: string) => string];

const PERCENT_FOLDS: readonly Fold[] = [
  ['repeated encoding', /%[\da-f]{2}/gi, (found) => String.fromCharCode(numberIn(found, 16))],
  [
    '%u escape',
    /%ud[89ab][\da-f]{2}%ud[c-f][\da-f]{2}|%u[\da-f]{4}/gi,
    (found) =>
      utf8Of(
        String.fromCharCode(
          ...found
            .split(/%u/i)
            .slice(1)
            .map((hex) => parseInt(hex, 16)),
        ).codePointAt(0) ?? 0,
      ),
  ],
];

/** Disguises that work on bytes, in the order in which they are taken off. */
const BYTE_FOLDS: readonly Fold[] = [
  ...PERCENT_FOLDS,
  ['script escape', /\\u00[2-7][\da-f]|\\x[2-7][\da-f]/gi, (found) => utf8Of(numberIn(found, 16))],
  [
    'HTML entity',
    /&#(?:x[\da-f]{1,8}|\d{1,8});?|&(?:colon|tab|newline|lpar|rpar);/gi,
    (found) => ENTITIES[found.slice(1, -1).toLowerCase()] ?? utf8Of(numberIn(found, /x/i.test(found) ? 16 : 10)),
  ],
  // IIS logs the bytes C0 AF as the letters that they are in Windows-1252.
  ['overlong', /(?<=\.\.)\xc3(?:\x80\xc2\xaf|\x81\xc5\x93)/g, () => '/'],
  // Lax decoders ignore the top bits of a continuation byte.
  [
    'overlong',
    /(?<=\.\.)(?:\xc0\/|\xc1[\x1c\\])|\xc0\.(?=\xc0\.)|(?<=\xc0\.)\xc0[./]/g,
    (found) => (found[1] === '.' ? '.' : '/'),
  ],
  [
    'overlong',
    SEQUENCE,
    (found) => {
      const { kind, value } = sequenceAt(asBytes(found), 0);
      return kind === 'overlong' ? utf8Of(value) : found;
    },
  ],
  ['junk byte', /(?<![\x80-\xff])[\xfe\xff](?![\x80-\xff])/g, () => ''],
];

/** Characters that Unicode normalisation or a best-fit mapping turns into ASCII. */
const WIDE = /[\uff01-\uff5e\ufe52\ufe64\ufe65\ufe68\u2024\u2025\u2044\u2215\u2216\u3000]/g;
const SLASHES: Readonly<Record<string, string>> = { '\u2044': '/', '\u2215': '/', '\u2216': '\\' };

function applyFolds(bytes: View, folds: readonly Fold[]): View {
  let view = bytes;
  for (let depth = 0, before: View | undefined; depth < FOLD_DEPTH && view !== before; depth++) {
    before = view;
    for (const [label, pattern, replace] of folds) view = rewrite(view, pattern, replace, label);
  }
  return view;
}

/** The bytes under any further layers of percent-encoding, for rules that judge the bytes themselves. */
export function innermostBytes(bytes: View): View {
  return applyFolds(bytes, PERCENT_FOLDS);
}

/**
 * Returns the views of a field with its disguises removed, or none if it has no disguise. The first view keeps
 * backslashes, and the second reads them as slashes.
 */
export function foldedViews(bytes: View): View[] {
  const view = applyFolds(bytes, BYTE_FOLDS);
  const narrow = rewrite(plainView(view), WIDE, (found) => SLASHES[found] ?? found.normalize('NFKC'), 'fullwidth');
  const slashed = rewrite(narrow, /\\/g, () => '/', 'backslash');
  return [...new Set([narrow, slashed])].filter(({ steps }) => steps.length > 0);
}
