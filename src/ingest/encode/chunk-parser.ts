import { asBuffer } from '../../text/bytes.js';
import type { GatheredRows } from './gathered-rows.js';
import { LineScanner } from './line-scanner.js';
import { joinStages, type ParsedChunk, type ParseJob, type ParserSetup, type ScannedChunk } from './parsed-chunk.js';
import { analyzerFor } from './value-analyzer.js';
import { type EncodedRows, ValueEncoder } from './value-encoder.js';

/**
 * Start here to read this folder. This turns the chunks of an import into rows of numbers, in two stages: `scan` finds
 * each line's fields, and `encode` numbers their values. It does no I/O, so it can run on any thread. Both stages
 * depend on earlier chunks, so two threads share the work by taking one stage each, never by taking different chunks.
 */
export class ChunkParser {
  readonly #scanner: LineScanner;
  readonly #encoder: ValueEncoder;

  constructor(setup: ParserSetup) {
    this.#scanner = new LineScanner(setup);
    this.#encoder = new ValueEncoder(analyzerFor(setup));
  }

  parse(job: ParseJob): ParsedChunk {
    const scanned = this.scan(job);
    return joinStages(scanned, this.encode({ rows: scanned.rows, bytes: job.bytes }));
  }

  scan(job: ParseJob): ScannedChunk {
    return this.#scanner.scan(job);
  }

  encode({ rows, bytes }: { rows: GatheredRows; bytes: Uint8Array }): EncodedRows {
    return this.#encoder.encode(rows, asBuffer(bytes));
  }
}
