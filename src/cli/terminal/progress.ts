import { printable } from '../../text/printable.js';

const REDRAW_MS = 150;

/** A line on stderr that is redrawn in place. Off a terminal it shows nothing, so that cron has nothing to mail. */
export class ProgressLine {
  readonly #enabled: boolean;
  #drawnAt = 0;

  constructor(quiet: boolean) {
    this.#enabled = !quiet && process.stderr.isTTY === true;
  }

  show(text: string): void {
    if (!this.#enabled || Date.now() - this.#drawnAt < REDRAW_MS) return;
    this.#drawnAt = Date.now();
    process.stderr.write(`\r\x1b[K${[...printable(text)].slice(0, (process.stderr.columns || 80) - 1).join('')}`);
  }

  clear(): void {
    if (this.#drawnAt > 0) process.stderr.write('\r\x1b[K');
    this.#drawnAt = 0;
  }
}
