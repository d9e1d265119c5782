import stringWidth from 'string-width';
import { showingBlanks } from '../text/blanks.js';

const STYLES = { bold: 1, dim: 2, marked: 7, high: 31, medium: 33, low: 2, bar: 36 } as const;

export type Style = keyof typeof STYLES;

export function styled(text: string, style: Style, colour: boolean): string {
  return colour && text !== '' ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
}

/** Measuring by grapheme is slow, and Latin letters need none of it. */
const NARROW = /^[\x20-\x7e\xa1-\xac\xae-\u02ff\u2580-\u259f]*$/;
/** The segmenter takes quadratic time on long text. */
const PIECE = /.{1,200}/gsu;

/** The columns that printable text takes in a terminal. */
export function widthOf(text: string): number {
  if (NARROW.test(text)) return text.length;
  return (text.match(PIECE) ?? []).reduce((width, piece) => width + stringWidth(piece), 0);
}

/** A path keeps its first slash, which would read as the home page if it ended a line. */
const AFTER_LAST_SEPARATOR = /(?:(?<= )\/|(?<=[ ,/&?]))[^ ,/&?]*$/;

/**
 * Lays text out for people to read, in lines of at most `width` columns. They break after a separator where one is
 * near. Styles take no room.
 */
export function wrap(given: string, width: number): string[] {
  const text = showingBlanks(given);
  if (text.length * 2 <= width || widthOf(text) <= width) return [text];
  const lines: string[] = [];
  let line = '';
  let used = 0;
  for (const [cluster] of text.matchAll(/\x1b\[\d+m|.(?:[\p{M}\p{Emoji_Modifier}]|\u200d.){0,16}/gsu)) {
    const needs = widthOf(cluster);
    if (used + needs > width && line !== '') {
      const rest = AFTER_LAST_SEPARATOR.exec(line)?.[0];
      const carried = rest !== undefined && widthOf(rest) + needs <= width / 2 ? rest : '';
      lines.push(line.slice(0, line.length - carried.length));
      line = carried;
      used = widthOf(carried);
    }
    line += cluster;
    used += needs;
  }
  return [...lines, line];
}

/** A bar of up to `width` columns, in eighths. Anything above zero shows. */
export function bar(value: number, most: number, width: number): string {
  const eighths = value > 0 ? Math.max(1, Math.round((value / most) * width * 8)) : 0;
  return '█'.repeat(Math.floor(eighths / 8)) + ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'][eighths % 8];
}
