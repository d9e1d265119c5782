import { showingBlanks } from '../text/blanks.js';
import { printable } from '../text/printable.js';
import type { Sink } from './sink.js';
import { widthOf, wrap } from './terminal-text.js';

/** Sentences, each broken at the sink's width. */
export function linesText(sink: Sink, lines: readonly string[], indent = ''): string {
  const width = Math.max(20, sink.width - indent.length);
  const broken = lines.flatMap((line) =>
    wrap(printable(line), width).map((part, i) => (i > 0 ? part.trimStart() : part)),
  );
  return broken.map((line) => `${(indent + line).trimEnd()}\n`).join('');
}

export function writeLines(sink: Sink, lines: readonly string[], indent = ''): Promise<void> {
  return sink.write(linesText(sink, lines, indent));
}

const HANGING_INDENT = '    ';

/** One line that is already printable, and may be styled. What does not fit goes on in indented lines. */
export function hangingLine(given: string, sink: Sink): string {
  const text = showingBlanks(given);
  if (widthOf(text) <= sink.width) return `${text}\n`;
  return `${wrap(text, Math.max(20, sink.width - HANGING_INDENT.length)).join(`\n${HANGING_INDENT}`)}\n`;
}
