import { expect, test } from 'vitest';
import { showingBlanks } from '../../src/text/blanks.js';

test.each([
  ['a Hangul filler', 'a\u3164', 'a%E3%85%A4'],
  ['a filler after a letter of its script', '한\u1160', '한%E1%85%A0'],
  ['a blank Braille pattern', '\u2800', '%E2%A0%80'],
  ['spaces that pass for the usual one', 'a\u00a0b\u200a', 'a%C2%A0b%E2%80%8A'],
  ['a joiner in an ASCII word', 'ad\u200dmin', 'ad%E2%80%8Dmin'],
  ['selectors that carry data after an emoji', '😀\ufe01\ufe02', '😀\ufe01%EF%B8%82'],
])('%s is spelled out', (_, text, shown) => expect(showingBlanks(text)).toBe(shown));

test.each(['größe x', '東京\u3000駅', 'می\u200cخواهم', '❤\ufe0f\u200d🔥', '葛\u{e0100}', '⠓⠊'])('%s stays', (text) =>
  expect(showingBlanks(text)).toBe(text),
);
