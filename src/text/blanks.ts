/* Stored text keeps these characters, since they are no controls. But where people read it, they would hide. */

/** Fillers that Unicode counts as letters, patterns without ink, and spaces that pass for U+0020. U+3000 is plainly wider. */
const BLANK = String.raw`[\u115f\u1160\u3164\uffa0\u2800\ufffc\u{1d159}]|(?![ \u3000])\p{Zs}`;

/** Joiners and variation selectors shape the letter or emoji before them. After anything else they only hide. */
const IDLE_MODIFIER = String.raw`(?<![^\0-\x7f\p{DI}\p{Zs}\u2800]\ufe0f?)\p{DI}`;

const HIDDEN = new RegExp(`${BLANK}|${IDLE_MODIFIER}`, 'gu');

/** Text in which the characters that would show as nothing, or as a space, are `%XX`. */
export function showingBlanks(text: string): string {
  return /^[\0-\x7f]*$/.test(text) ? text : text.replace(HIDDEN, encodeURIComponent);
}
