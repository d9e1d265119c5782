import { showingBlanks } from '../../text/blanks.js';
import { printable } from '../../text/printable.js';
import { type Style, styled, widthOf } from '../terminal-text.js';

/** A line of a screen, as pieces of text. Styles are added last, so that text can be measured, cut and made inert. */
export type Line = readonly Piece[];
export type Piece = readonly [text: string, style?: Style];

const CLUSTER = /.(?:[\p{M}\p{Emoji_Modifier}]|\u200d.){0,16}/gsu;

const shown = (text: string): string => showingBlanks(printable(text));

/** The clusters from the start of a list that fit in a width. */
function fitting(clusters: readonly string[], width: number): string[] {
  let room = width;
  const end = clusters.findIndex((cluster) => {
    room -= widthOf(cluster);
    return room < 0;
  });
  return end < 0 ? [...clusters] : clusters.slice(0, end);
}

/**
 * Printable text of at most `width` columns. With `keepsEnd`, it cuts the middle, as paths often differ only at the
 * end.
 */
export function shortened(given: string, width: number, keepsEnd = false): string {
  // Measuring is slow, and a URL can be many screens long.
  const most = 4 * width + 8;
  const text = shown(given.length > 2 * most ? `${given.slice(0, most)}…${given.slice(-most)}` : given);
  if (widthOf(text) <= width) return text;
  if (width < 1) return '';
  const clusters = text.match(CLUSTER) ?? [];
  const end = keepsEnd
    ? fitting(clusters.toReversed(), Math.floor((width - 1) / 2))
        .reverse()
        .join('')
    : '';
  return `${fitting(clusters, width - 1 - widthOf(end)).join('')}…${end}`;
}

export function padded(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - widthOf(text)));
}

function lineWidth(line: Line): number {
  return line.reduce((width, [text]) => width + widthOf(shown(text)), 0);
}

/** The line as it is written: no wider than `width`, and with no control character but those of its styles. */
export function lineText(line: Line, width: number, colour: boolean): string {
  let room = width;
  const pieces = line.map(([text, style]) => {
    const fitted = shortened(text, room);
    room -= widthOf(fitted);
    return style ? styled(fitted, style, colour) : fitted;
  });
  return pieces.join('').trimEnd();
}

/** Puts items side by side, and starts a new line for one that does not fit. */
export function flowed(items: readonly Line[], width: number): Line[] {
  const lines: Line[] = [];
  for (const item of items) {
    const joined: Line | undefined = lines.length > 0 ? [...lines[lines.length - 1], ['   '], ...item] : undefined;
    if (joined && lineWidth(joined) <= width) lines[lines.length - 1] = joined;
    else lines.push(item);
  }
  return lines;
}
