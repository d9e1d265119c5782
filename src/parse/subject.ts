import { randomUUID } from 'node:crypto';
import { UsageError } from '../errors.js';
import { addressKey, isClientName, type Network, parseNetwork } from '../net/address.js';
import { inAnyNetwork } from '../net/address-owner.js';
import { addressesIn } from '../net/addresses-in-text.js';
import { TrustedProxies } from '../net/forwarding.js';
import { asBytes, type ByteString, percentDecode, toByteString } from '../text/bytes.js';
import { saltedHash } from '../text/salted-hash.js';
import { clientBehind } from './real-client.js';

/** Selects requests by their client or user. */
export interface Selector {
  hasClient(client: string): boolean;
  hasUser(user: string): boolean;
}

/** The characters that may border a name in a line. A slash may not, or the user `admin` would match every `/admin`. */
export const BESIDE_NAME = /^$|[\s"'=,;:|&()[\]<>{}\\]/;

function containsWord(text: string, word: string): boolean {
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1))
    if (BESIDE_NAME.test(text.charAt(at - 1)) && BESIDE_NAME.test(text.charAt(at + word.length))) return true;
  return false;
}

/** A line as it was logged and, if it has escapes, with those of servers, JSON and URLs undone. */
export function spellingsOf(line: ByteString): string[] {
  if (!/[%\\]/.test(line)) return [line];
  const unescaped = line
    .replace(/\\x([\da-f]{2})/gi, (_, hex) => asBytes(`%${hex}`))
    .replace(/\\u([\da-f]{4})/gi, (_, hex) => toByteString(String.fromCharCode(parseInt(hex, 16))));
  return [line, percentDecode(unescaped)];
}

const USUAL_PROXIES = new TrustedProxies();

/** The client that a request was forwarded for, if its peer is assumed to be a trusted proxy. */
export function claimedClient(
  forwardedFor: string | undefined,
  headers?: ReadonlyMap<string, string>,
): string | undefined {
  const anyProxy = 'unix:';
  const client = clientBehind(USUAL_PROXIES, anyProxy, forwardedFor, headers);
  return client === anyProxy ? undefined : client;
}

/** The people whose requests are to be forgotten: some clients, and some users. */
export class Subject implements Selector {
  readonly #networks: readonly Network[];
  readonly #clientNames: readonly string[];
  readonly #users: readonly string[];

  constructor(clients: readonly string[], users: readonly string[]) {
    if (clients.length + users.length === 0)
      throw new UsageError('Say whose requests to erase, with --client ADDRESS_OR_CIDR or --user NAME.');
    if (users.some((user) => /^-?$/.test(user.trim())))
      throw new UsageError('--user takes a name as the log has it. A request with "-" there has no user.');
    this.#networks = clients.filter((client) => !isClientName(client)).map(parseNetwork);
    this.#clientNames = clients.filter(isClientName);
    this.#users = users;
  }

  hasClient(client: string): boolean {
    return this.#clientNames.includes(client) || inAnyNetwork(client, this.#networks);
  }

  hasUser(user: string): boolean {
    return this.#users.includes(user);
  }

  /** Whether unparsed bytes, such as a rejected line, name one of these people anywhere. */
  isNamedIn(bytes: ByteString): boolean {
    const names = [...this.#users, ...this.#clientNames];
    return spellingsOf(bytes).some(
      (text) =>
        names.some((name) => containsWord(text, toByteString(name)) || containsWord(text, name)) ||
        (this.#networks.length > 0 && addressesIn(text).some((address) => this.hasClient(address))),
    );
  }

  /** Salted hashes of these people, which can be stored where their names must not be. */
  hashes(salt: string): PersonHash[] {
    const networks = this.#networks.map(({ first, last }) => {
      const size = String(BigInt(`0x${last}`) - BigInt(`0x${first}`) + 1n);
      return { digest: saltedHash(salt, networkWord(first, size)), size };
    });
    const names = [...this.#clientNames.flatMap((name) => clientWords(name, [])), ...this.#users.map(userWord)];
    return [...networks, ...names.map((word) => ({ digest: saltedHash(salt, word), size: null }))];
  }

  /** The hashes and a new salt as one string, from which `unsealed` makes a selector for the same people. */
  sealed(): string {
    const salt = randomUUID();
    const hashes = this.hashes(salt);
    const sizes = [...new Set(hashes.flatMap(({ size }) => size ?? []))];
    return JSON.stringify({ salt, sizes, digests: hashes.map(({ digest }) => digest) } satisfies Seal);
  }
}

export interface PersonHash {
  readonly digest: string;
  /** For a network, how many addresses it has. */
  readonly size: string | null;
}

interface Seal {
  readonly salt: string;
  readonly sizes: readonly string[];
  readonly digests: readonly string[];
}

function networkWord(key: string, size: string): string {
  return `network ${BigInt(`0x${key}`) / BigInt(size)} ${size}`;
}

/** The words that are hashed to look a client up: its name, or its network at each of the sizes. */
export function clientWords(client: string, sizes: readonly string[]): string[] {
  const key = addressKey(client);
  return key ? sizes.map((size) => networkWord(key, size)) : [`client ${client}`];
}

export function userWord(user: string): string {
  return `user ${user}`;
}

export function unsealed(sealed: string): Selector {
  const { salt, sizes, digests }: Seal = JSON.parse(sealed);
  const has = (word: string): boolean => digests.includes(saltedHash(salt, word));
  return { hasClient: (client) => clientWords(client, sizes).some(has), hasUser: (user) => has(userWord(user)) };
}
