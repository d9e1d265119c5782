import { printableLines } from '../../text/printable.js';

/** Writes a message for the user to stderr, apart from the results. */
export function tell(message: string): void {
  process.stderr.write(`${printableLines(message)}\n`);
}
