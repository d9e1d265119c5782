/** An escape that is not UTF-8 may be in any of these charsets. */
const LEGACY_CHARSETS =
  'windows-1252 windows-1251 windows-1250 windows-1253 windows-1254 windows-1255 windows-1256 windows-1257 windows-874 iso-8859-2 iso-8859-5 iso-8859-7 iso-8859-15 koi8-r koi8-u big5 gbk shift_jis euc-jp euc-kr';

/** Letters after an escape are decoded with it, since they can be the second byte of a character. */
export function percentDecoded(text: string, charset = 'windows-1252'): string {
  return text.replace(/%[\da-f]{2}[ -~]*/gi, (run) => {
    const bytes = Uint8Array.from(run.match(/%[\da-f]{2}|./gi) ?? [], (part) =>
      part.length === 3 ? Number.parseInt(part.slice(1), 16) : part.charCodeAt(0),
    );
    try {
      return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    } catch {
      return new TextDecoder(charset).decode(bytes);
    }
  });
}

function folded(text: string): string {
  return text.normalize('NFC').toLowerCase().replaceAll('+', ' ');
}

/** A test for rows that hold every word of the typed text, whichever of the two is encoded. */
export function matcherFor(typed: string): (text: string) => boolean {
  const readings = new Set([typed, ...LEGACY_CHARSETS.split(' ').map((charset) => percentDecoded(typed, charset))]);
  const wordLists = [...readings].map((reading) => folded(reading).split(/\s+/));
  return (text) => {
    const spellings = folded(`${text}\n${percentDecoded(text)}`);
    return wordLists.some((words) => words.every((word) => spellings.includes(word)));
  };
}
