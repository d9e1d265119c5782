import { LineReader, type Outcome } from '../formats/reader/line-reader.js';
import { LONGEST_LINE } from '../input/blocks.js';
import { TrustedProxies } from '../net/forwarding.js';
import type { ByteString } from '../text/bytes.js';
import type { ParseOptions } from './options.js';
import { takeRealClient } from './real-client.js';

/** Reads lines as an import does: by format, within the length limit, and with trusted proxies resolved. */
export class RequestReader extends LineReader {
  readonly #trusted: TrustedProxies;

  constructor({ logFormat, logTimezone, trustedProxies }: ParseOptions) {
    super(logFormat, logTimezone);
    this.#trusted = new TrustedProxies(trustedProxies);
  }

  override readAt(line: ByteString, bytes: DataView, offset: number): Outcome {
    if (line.length > LONGEST_LINE) return { reason: 'longer than 1 MiB', text: line, at: 0 };
    const outcome = super.readAt(line, bytes, offset);
    if (outcome === 'request') takeRealClient(this.context.fields, this.#trusted);
    return outcome;
  }
}
