import type { FileSummary } from '../../ingest/summary.js';
import type { ExampleLine } from '../../parse/reading-report.js';
import { printable } from '../../text/printable.js';
import { shellCommand } from '../../text/shell.js';

const LONGEST_VALUE = 100;

/** The values of one line, each beside the name of its column. */
export function exampleText(example: ExampleLine): string {
  const rows = Object.entries(example).map(
    ([name, value]) => [printable(name), [...printable(String(value))]] as const,
  );
  const width = Math.min(30, Math.max(...rows.map(([name]) => name.length)));
  const shortened = (value: readonly string[]): string =>
    value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE).join('')}...` : value.join('');
  return rows.map(([name, value]) => `    ${name.padEnd(width)}  ${shortened(value)}\n`).join('');
}

/** Says that a layout was inferred, what came of one line, and how to keep or correct that reading. */
export function inferredText({ log_format: logFormat, example }: NonNullable<FileSummary['inferred']>): string {
  return (
    `  The layout was inferred from the log. One line was read as:\n${exampleText(example)}` +
    '  To keep this reading, or to correct it, give this option or put this key in the config file:\n' +
    `    ${printable(shellCommand(['--log-format', logFormat]))}\n` +
    `    "log-format": ${printable(JSON.stringify(logFormat))}\n`
  );
}
