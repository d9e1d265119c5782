import type { Fields } from '../formats/fields.js';
import { canonicalAddress } from '../net/address.js';
import { addressesIn } from '../net/addresses-in-text.js';
import { type ByteString, toBuffer } from '../text/bytes.js';
import { memoize } from '../text/memoize.js';
import { saltedHash } from '../text/salted-hash.js';
import { clientHeaders } from './real-client.js';
import { BESIDE_NAME, claimedClient, clientWords, type PersonHash, spellingsOf, userWord } from './subject.js';

/** The salted hashes of forgotten people. No request of theirs up to the time `until` may be stored. */
export interface SealedPeople {
  readonly salt: string;
  readonly people: readonly (PersonHash & { readonly until: number })[];
}

/** Hashing a client costs more than parsing its line, so the results are cached. */
const CACHED_CLIENTS = 100_000;

/** Recognises the lines of forgotten people, by hashing the clients and users of each line. */
export class ForgottenPeople {
  /** The latest `until` of all people. Later lines need no check. */
  readonly until: number;
  readonly #salt: string;
  readonly #sizes: readonly string[];
  readonly #untilByDigest: ReadonlyMap<string, number>;
  readonly #untilOfClient = memoize(CACHED_CLIENTS, (client: string) =>
    Math.max(...clientWords(client, this.#sizes).map((word) => this.#untilOf(word))),
  );

  constructor({ salt, people }: SealedPeople) {
    this.until = people.reduce((latest, { until }) => Math.max(latest, until), -Infinity);
    this.#salt = salt;
    this.#sizes = [...new Set(people.flatMap(({ size }) => size ?? []))];
    this.#untilByDigest = new Map(people.map(({ digest, until }) => [digest, until]));
  }

  /** Whether a request is a forgotten person's, and from before they were forgotten. */
  madeRequest({ client, user, forwardedFor, extra, time }: Fields): boolean {
    if (time > this.until) return false;
    const clients = [client.value, claimedClient(forwardedFor.value, clientHeaders(extra))];
    const name = user.value;
    return (
      clients.some((each) => each && this.#hasClient(canonicalAddress(each), time)) ||
      (!!name && this.#hasUser(name, time))
    );
  }

  #hasClient(client: string, time: number): boolean {
    return time <= this.#untilOfClient(client);
  }

  /** The stored name may have been decoded as UTF-8 or as Latin-1, so both are tried. */
  #hasUser(user: ByteString, time: number): boolean {
    return [...new Set([user, toBuffer(user).toString()])].some((name) => time <= this.#untilOf(userWord(name)));
  }

  /** Whether a rejected line names a forgotten person anywhere. */
  areNamedIn(line: ByteString, time: number): boolean {
    if (time > this.until) return false;
    return spellingsOf(line).some(
      (text) =>
        addressesIn(text).some((address) => this.#hasClient(address, time)) ||
        (text.split(BESIDE_NAME) as ByteString[]).some(
          (word) => this.#hasUser(word, time) || this.#hasClient(word, time),
        ),
    );
  }

  #untilOf(word: string): number {
    return this.#untilByDigest.get(saltedHash(this.#salt, word)) ?? -Infinity;
  }
}
