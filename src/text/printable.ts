import { percentBytes, toByteString } from './bytes.js';

/** Controls, and characters that are invisible or reorder text. Words need U+200C and U+200D, so those are allowed. */
const UNPRINTABLE = /(?![\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}]/gu;

export function isUnprintable(character: string): boolean {
  return character.search(UNPRINTABLE) >= 0;
}

/** Text that cannot move a terminal's cursor or reorder a line: unprintable characters become `%XX`. */
export function printable(text: string): string {
  return /^[\x20-\x7e]*$/.test(text) ? text : text.replace(UNPRINTABLE, (found) => percentBytes(toByteString(found)));
}

/** The same for a message of several lines. */
export function printableLines(text: string): string {
  return text.split('\n').map(printable).join('\n');
}

/** `U+00F6` */
export function codePointName(codePoint: number): string {
  return `U+${codePoint.toString(16).toUpperCase().padStart(4, '0')}`;
}
