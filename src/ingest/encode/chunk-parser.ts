import { Kernel } from '../../kernel/kernel.js';
import { Fallbacks } from '../../parse/fallbacks.js';
import { Privacy } from '../../parse/privacy.js';
import { LineScanner } from './line-scanner.js';
import type { ParsedChunk, ParseJob, ParserSetup } from './parsed-chunk.js';
import { RowEncoder } from './row-encoder.js';
import { analyzerFor } from './value-analyzer.js';

/**
 * Start here to read this folder. This turns the chunks of an import into rows of numbers. It does no I/O, so it can run on
 * any thread. Each chunk depends on those before it, so they cannot be shared out.
 */
export class ChunkParser {
  readonly #scanner: LineScanner;
  readonly #rows: RowEncoder;

  /** With `isPlain`, the plain parser reads every line. Tests compare the two ways. */
  constructor(setup: ParserSetup, isPlain = false) {
    const kernel = new Kernel();
    const privacy = new Privacy(setup);
    this.#rows = new RowEncoder(kernel, analyzerFor(setup), privacy, new Fallbacks(setup, setup.label));
    this.#scanner = new LineScanner(setup, { kernel, privacy, rows: this.#rows, isPlain });
  }

  parse(job: ParseJob): ParsedChunk {
    return { ...this.#scanner.scan(job), ...this.#rows.take() };
  }
}
