import type { Fields } from '../formats/fields.js';
import { LineReader, type Outcome } from '../formats/line-reader.js';
import { LONGEST_LINE } from '../input/blocks.js';
import { addressList, canonicalAddress, inNetwork, isAddress, type Network, parseNetwork } from '../net/address.js';
import { asBytes, type ByteString } from '../text/bytes.js';
import type { ParseOptions } from './options.js';

/** The leftmost entry of a client field, which some servers fill from X-Forwarded-For. */
export function leftmostClient(logged: ByteString): ByteString {
  const comma = logged.indexOf(',');
  return asBytes(canonicalAddress(comma < 0 ? logged : logged.slice(0, comma).trim()));
}

/** Reads lines as an import does: by format, within the length limit, and with trusted proxies resolved. */
export class RequestReader extends LineReader {
  readonly #trusted: readonly Network[];

  constructor({ logFormat, logTimezone, trustedProxies = [] }: ParseOptions) {
    super(logFormat, logTimezone);
    this.#trusted = trustedProxies.map(parseNetwork);
  }

  override readAt(line: ByteString, bytes: DataView, offset: number): Outcome {
    if (line.length > LONGEST_LINE) return { reason: 'longer than 1 MiB', text: line, at: 0 };
    const outcome = super.readAt(line, bytes, offset);
    if (outcome === 'request' && this.#trusted.length > 0) this.#resolveClient(this.reading.fields);
    return outcome;
  }

  /** Only a trusted peer's list is believed, and only from the right, because a client can write anything on the left. */
  #resolveClient(fields: Fields): void {
    const logged = addressList(fields.client.value ?? '');
    const peer = logged[logged.length - 1];
    const chain = logged.length > 1 ? logged : [...addressList(fields.forwardedFor.value ?? ''), peer];
    const isTrusted = (address: string): boolean =>
      address === 'unix:' || this.#trusted.some((network) => inNetwork(address, network));
    let at = chain.length - 1;
    while (at > 0 && isTrusted(chain[at]) && isAddress(chain[at - 1])) at--;
    if (logged.length > 1 && !fields.forwardedFor.present) fields.forwardedFor.value = fields.client.value;
    if (peer !== '') fields.client.value = asBytes(chain[at]);
    if (chain[at] !== peer) fields.extra.push([asBytes('peer'), asBytes(peer)]);
  }
}
