import { isCredential } from '../formats/credentials.js';
import { maskAddress } from '../net/address.js';
import { asBytes, type ByteString, NO_BYTES } from '../text/bytes.js';
import type { Field } from '../triage/rules/rule.js';
import type { ParseOptions } from './options.js';
import { addressEdits } from './privacy/addresses.js';
import { sparingAttacks } from './privacy/attacks.js';
import { NamedParameters, type Syntax } from './privacy/parameters.js';
import { evidentSecrets, headerSecrets, mayHoldSecrets, namedSecrets } from './privacy/secrets.js';
import { type Edit, Unescaped } from './privacy/unescaped.js';

export type PrivacyOptions = Pick<ParseOptions, 'anonymize' | 'redactParams' | 'keepSecrets'>;

/** Removes secrets, and what the user asked not to store. Applying it a second time changes nothing. */
export class Privacy {
  readonly #anonymize: boolean;
  readonly #keepsSecrets: boolean;
  readonly #parameters: NamedParameters | undefined;

  constructor({ anonymize = false, redactParams, keepSecrets = false }: PrivacyOptions) {
    const names = (redactParams || []).filter((name) => name !== '');
    this.#anonymize = anonymize;
    this.#keepsSecrets = keepSecrets;
    this.#parameters = names.length > 0 ? new NamedParameters(names) : undefined;
  }

  /** Whether the user has asked to hide more than secrets. */
  get hidesMore(): boolean {
    return this.#anonymize || this.#parameters !== undefined;
  }

  /** A client that was logged by name loses the first label of that name, which often spells its address. */
  client(address: ByteString): ByteString {
    if (!this.#anonymize) return address;
    return asBytes(maskAddress(address) ?? this.line(address).replace(/^(?![\d.]+$)[^.]+(?=\.)/, '*'));
  }

  /** Scrubs a part of the request that triage reads. An attack that was sent in place of a secret is kept. */
  part(field: Exclude<Field, 'host'>, bytes: ByteString): ByteString {
    return this.#scrub(bytes, field === 'user-agent' ? 'line' : 'url', field);
  }

  /** Scrubs any other value, such as a host or a user. */
  text(bytes: ByteString): ByteString {
    return this.#scrub(bytes, 'url');
  }

  /** Scrubs a value for `extra`. Returns undefined for a credential, which is dropped even with `--keep-secrets`. */
  field(name: ByteString, logged: ByteString): ByteString | undefined {
    const syntax = /^[{[]/.test(logged) ? 'line' : 'url';
    const view = mayHoldSecrets(logged) ? new Unescaped(logged) : undefined;
    const value = view?.edited(namedSecrets(view, syntax)) ?? logged;
    if (isCredential(name, value)) return undefined;
    return this.#parameters?.includes(name) ? NO_BYTES : this.#scrub(value, syntax);
  }

  /** Scrubs a line or a request field that could not be parsed. */
  line(bytes: ByteString): ByteString {
    const view = new Unescaped(bytes);
    const secrets = this.#keepsSecrets
      ? []
      : [...namedSecrets(view, 'line'), ...evidentSecrets(view), ...headerSecrets(view)];
    return view.edited([...secrets, ...this.#requestedEdits(view, 'line')]);
  }

  #scrub(bytes: ByteString, syntax: Syntax, field?: Field): ByteString {
    const seeksSecrets = !this.#keepsSecrets && mayHoldSecrets(bytes);
    if (!seeksSecrets && !this.hidesMore) return bytes;
    const view = new Unescaped(bytes);
    const secrets = seeksSecrets ? [...namedSecrets(view, syntax), ...evidentSecrets(view)] : [];
    const blanks = field && secrets.length > 0 ? sparingAttacks(field, view, secrets) : secrets;
    return view.edited([...blanks, ...this.#requestedEdits(view, syntax, field)]);
  }

  #requestedEdits(view: Unescaped, syntax: Syntax, field?: Field): Edit[] {
    return [
      ...(this.#parameters?.edits(view, syntax) ?? []),
      ...(this.#anonymize ? addressEdits(view, field === 'user-agent') : []),
    ];
  }
}
