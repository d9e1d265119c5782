import { domainToUnicode } from 'node:url';
import { asBytes, percentDecode, toBuffer } from '../../text/bytes.js';
import { scanUtf8 } from '../../url/scan-utf8.js';
import { anyOf, find, type Match, type Rule, type Subject } from './rule.js';

const r = String.raw;

/** Accented capitals before typographic punctuation or a hard space, as in `À !`, are overlong forms by chance. */
const WESTERN_PAIR = /^[\xc0\xc1][\x85\x91-\x94\x96\x97\x99\xa0\xbb]$/;
/** Java and some databases write an emoji as two encoded surrogates (CESU-8). */
const SPLIT_EMOJI = /^(?:\xed\xa0[\xbc-\xbe]\xed[\xb0-\xbf][\x80-\xbf]){1,100}$/;
/** The favourite test of a decoder's range check, and no word in any double-byte charset. */
const LARGEST_FOUR_BYTES = '\xf7\xbf\xbf\xbf';
const MOST_JUNK_BYTES = 1;
/** This many faulty sequences in a row do not occur by chance. */
const SPELLS_A_WORD = 4;

/**
 * Text in a legacy CJK charset holds faulty UTF-8 sequences by chance, but always among other high bytes. A deliberate
 * sequence stands alone: it is inside an ASCII word, or has bytes that are no pair in any double-byte charset.
 */
function matchBadSequence({ text, field }: Subject): Match | undefined {
  // A rule of the kind `bytes` is shown views that were not read as UTF-8.
  const bytes = asBytes(text);
  const strays = scanUtf8(bytes).filter(({ kind }) => kind === 'stray').length;
  let weak: Match | undefined;
  for (const { 0: run, index: start } of bytes.matchAll(/[\x80-\xff]+/g)) {
    const sequences = scanUtf8(asBytes(run));
    const faults = sequences.filter(({ kind }) => kind !== 'well-formed' && kind !== 'stray');
    if (faults.length === 0) continue;
    const end = start + run.length;
    const pairsUp = run.length % 2 === 0 && !/[\x80-\xa0\xff]/.test(run);
    const inWord = /[a-z]/i.test(bytes[end] ?? '') || /[a-z]/.test(bytes[start - 1] ?? '');
    const onlyJunk =
      strays === 0 || (strays <= MOST_JUNK_BYTES && (faults.length === sequences.length || /[\xfe\xff]/.test(run)));
    // A lone overlong dot or slash could be one Korean or Chinese letter, but no page is named so.
    const isLone = field === 'path' && /^[ -~]*\/\xc0[\xae\xaf](?:\/[ -~]*)?$/.test(bytes);
    const deliberate = pairsUp
      ? (inWord ||
          isLone ||
          run === LARGEST_FOUR_BYTES ||
          faults.length >= SPELLS_A_WORD ||
          /^(?:\xc0[\xae\xaf]){2}/.test(run)) &&
        faults.length === sequences.length
      : !WESTERN_PAIR.test(run) && !SPLIT_EMOJI.test(run);
    const match = { start: start + faults[0].start, end: start + faults[faults.length - 1].end };
    if (onlyJunk && deliberate) return match;
    if (strays === 0) weak ??= { ...match, weak: true };
  }
  return weak;
}

const SPOOFING = anyOf(
  // ISO-2022 text switches charsets with `ESC $` and `ESC (`, which are left out.
  r`\x1b[[\]cp_^]|\x9b[\d;?]{0,16}[a-z]|\x9d\d|\x08{2}`,
  r`\u202e|\u202d[^\d+( ]|[\u202b\u2067][ -~]{0,32}[a-z]\.[a-z]|[\u2066\u2067][^\u2069]{0,64}[\u2066\u2067]`,
);

/** Cyrillic, Greek and Armenian letters that pass for Latin ones. */
const HOMOGLYPHS = 'аеорсухіјѕԁһӏԛԝѵοαινρυκօսոАВЕКМНОРСТХІЈЅΑΒΕΖΗΙΚΜΝΟΡΤΥΧ';
const HOMOGLYPHS_AND_LATIN = new RegExp(`^[a-zA-Z${HOMOGLYPHS}]+$`);
const OTHER_SCRIPT = /[\u0370-\u058f]/;
const WORD = /(?<!\p{L})[a-z\u0370-\u058f]{3,64}(?!\p{L})/gu;

function isLookAlike(word: string, isHostLabel: boolean): boolean {
  const latin = word.replace(/[^a-z]/gi, '').length;
  if (latin === word.length || !HOMOGLYPHS_AND_LATIN.test(word)) return false;
  // A word of only Cyrillic homoglyphs is an ordinary word, unless it names a host and has letters that Russian lacks.
  if (latin === 0) return isHostLabel && word.length >= 5 && /[ӏԁһѕјԛԝ]/.test(word);
  // Some mixtures are innocent: a foreign ending on a Latin name, a Greek symbol in science, or one Latin typo in a
  // Russian word.
  const isOrdinary =
    (/^[a-z]+[^a-z]{1,2}$|^[αινρυκ][a-z]+$/i.test(word) && !/^[a-z]{3,}[ое]$/.test(word)) ||
    word.length < 4 ||
    latin < 2;
  return isHostLabel || !isOrdinary;
}

/** `asWritten` gives a word its capitals back: `Η` passes for H, although `η` does not pass for h. */
function findLookAlike(
  text: string,
  isHost: boolean,
  asWritten?: (start: number, end: number) => string,
): Match | undefined {
  for (const { 0: folded, index: start } of OTHER_SCRIPT.test(text) ? text.matchAll(WORD) : []) {
    const end = start + folded.length;
    const written = asWritten?.(start, end);
    const word = written?.toLowerCase() === folded ? written : folded;
    const beforeDomain = /^[\d-]{0,8}\.(?:com|net|org|io|example)\b/.test(text.slice(end, end + 20));
    if (isLookAlike(word, beforeDomain || (isHost && /[a-z]/.test(folded)))) return { start, end };
  }
  return undefined;
}

const PUNYCODE_HOST = /\bxn--[a-z\d-]{1,59}(?:\.[a-z]{2,12}\b(?!-))?/g;

function matchLookAlike({ text, field, spelling }: Subject): Match | undefined {
  for (const { 0: label, index: start } of text.includes('xn--') ? text.matchAll(PUNYCODE_HOST) : []) {
    if (findLookAlike(domainToUnicode(label), true)) return { start, end: start + label.length };
  }
  return findLookAlike(text, field === 'host', (start, end) =>
    toBuffer(percentDecode(spelling(start, end))).toString(),
  );
}

export const DECEPTION_RULES: readonly Rule[] = [
  {
    kind: 'bytes',
    id: 'bad-utf8',
    severity: 'medium',
    summary: 'An overlong, surrogate or out-of-range sequence, which slips a character past filters.',
    reference: 'CAPEC-80',
    reads: ['path', 'query'],
    match: matchBadSequence,
    hostile: [
      '/admin%C0%AFusers',
      '/%E0%80%AF',
      '/?q=%ED%A0%80',
      '/%F4%90%80%80',
      '/%C1%A1dmin',
      '/%c0%af',
      '/%F7%BF%BF%BF',
      '/?q=%F7%BF%BF%BF',
    ],
    innocent: ['/?q=%C0%AF', '/?q=%C1%B6%C1%A4', '/%C0%AF%C7%D0.html', '/?q=%ED%A0%BD%ED%B8%80', '/?q=%C0%A0bient%F4t'],
  },
  {
    kind: 'text',
    id: 'display-spoofing',
    severity: 'medium',
    summary: 'Terminal escapes or text-direction overrides that change what a reader sees.',
    reference: 'CWE-150',
    reads: ['path', 'query', 'user-agent', 'referer'],
    match: ({ text }) => find(SPOOFING, text),
    hostile: ['/%1B[2J', '/?t=%1B]0;x%07', '/a%E2%80%AEgpj.exe', '/%C2%9B31m'],
    innocent: ['/?q=%1B$B$3$s%1B(B', '/?tel=%E2%80%AA+49%E2%80%AC', '/%D7%90%E2%80%8F'],
  },
  {
    kind: 'text',
    id: 'look-alike',
    severity: 'medium',
    summary: 'A name that mixes scripts so as to pass for another.',
    reference: 'CWE-1007',
    reads: ['path', 'query', 'referer', 'host'],
    match: matchLookAlike,
    hostile: ['/%D0%B0dmin', '/?next=https://ex%D0%B0mple.com/', '/?u=http://xn--exmple-4nf.com/'],
    innocent: [
      '/wiki/%D0%9C%D0%BE%D1%81%D0%BA%D0%B2%D0%B0',
      '/?u=http://xn--mnchen-3ya.example/',
      '/?q=TNF%CE%B1',
      '/?q=5%CE%BCm',
    ],
  },
];
