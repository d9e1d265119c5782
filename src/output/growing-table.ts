import { printable } from '../text/printable.js';
import { type Cell, isNumber } from './cells.js';
import { humanCell } from './humanise.js';
import type { Fields } from './rows.js';
import type { Sink } from './sink.js';
import { type Style, styled, widthOf } from './terminal-text.js';

/** What these columns nearly always fit in, so that they line up from the first row. */
const USUAL_WIDTHS: Readonly<Record<string, number>> = { client: 15, bytes: 9, duration_ms: 8, rule: 18, url: 32 };
const NUMERIC = new Set(['id', 'line', 'status', 'bytes', 'duration_ms', 'time_ms']);
/** A longer value sticks out of its column, and does not widen it for later rows. An IPv6 address just fits. */
const WIDEST = 39;

function styleOf(column: string, cell: Cell): Style | undefined {
  if (column === 'severity') return cell as Style;
  if (column === 'status' && isNumber(cell) && cell >= 400) return cell >= 500 ? 'high' : 'medium';
  return column === 'flags' ? 'medium' : undefined;
}

/** A table whose rows are written as they come: one line each, never wrapped, so that grep can follow it. */
export async function writeGrowingTable(
  sink: Sink,
  columns: readonly string[],
  batches: AsyncIterable<readonly Fields[]>,
): Promise<void> {
  const widths = columns.map((name) => Math.max(name.length, USUAL_WIDTHS[name] ?? 0));
  const line = (texts: readonly string[], style: (i: number) => Style | undefined): string => {
    const cells = texts.map((text, i) => {
      const padding = ' '.repeat(Math.max(0, widths[i] - widthOf(text)));
      const own = style(i);
      const shown = own ? styled(text, own, sink.colour) : text;
      return NUMERIC.has(columns[i]) ? padding + shown : shown + padding;
    });
    return `${cells.join('  ').trimEnd()}\n`;
  };
  let hasHead = false;
  for await (const batch of batches) {
    if (batch.length === 0) continue;
    const rows = batch.map((record) => columns.map((name) => humanCell(record[name], name)));
    for (const row of rows)
      for (const [i, text] of row.entries()) if (text.length <= WIDEST) widths[i] = Math.max(widths[i], widthOf(text));
    const body = rows.map((row, n) => line(row, (i) => styleOf(columns[i], batch[n][columns[i]])));
    await sink.write((hasHead ? '' : line(columns.map(printable), () => 'bold')) + body.join(''));
    hasHead = true;
  }
}
