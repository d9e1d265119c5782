import { printable } from '../text/printable.js';
import type { Sink } from './sink.js';
import { wrap } from './terminal-text.js';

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
