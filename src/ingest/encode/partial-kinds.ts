import type { Fields, Span } from '../../formats/fields.js';
import type { Privacy } from '../../parse/privacy.js';
import { kindOf, type RequestKind } from '../../parse/request-kind.js';
import { asBytes, NO_BYTES } from '../../text/bytes.js';
import { originOf } from '../../url/split.js';
import { Interner } from './interner.js';
import { KeyBuffer } from './key-buffer.js';

/**
 * A request's kind without the flags of its target. The flags are known only once its path and query have been decoded.
 */
export interface PartialKind {
  readonly kind: RequestKind;
  readonly hasTarget: boolean;
}

const [GET, HTTP, VERSION_1, VERSION_2] = ['GET ', 'HTTP', '/1.1', '/2.0'].map((word) =>
  Buffer.from(word).readInt32LE(),
);
const SLASH = 0x2f;
const STATUSES = 1000;
/** `#usual` has room for this many hosts. */
const USUAL_HOSTS = 32;
/** The numbering starts afresh when the keys take more memory than this. */
const MOST_KEY_BYTES = 2 ** 20;

/** For a plain GET with HTTP/1.1 or HTTP/2.0, a small number made of the version and status. Otherwise -1. */
function usualSlot(fields: Fields, view: DataView, offset: number): number {
  const { method, target, protocol, host, status } = fields;
  const inPlace = offset >= 0 && method.inLine && target.inLine && protocol.inLine && (!host.present || host.inLine);
  if (!inPlace || !(status >= 0) || fields.alwaysAbsolute) return -1;
  if (method.length !== 3 || target.start !== method.end + 1 || target.length === 0 || protocol.length !== 8) return -1;
  if (view.getInt32(offset + method.start, true) !== GET || view.getUint8(offset + target.start) !== SLASH) return -1;
  if (view.getInt32(offset + protocol.start, true) !== HTTP) return -1;
  const version = view.getInt32(offset + protocol.start + 4, true);
  return version === VERSION_1 ? status | 0 : version === VERSION_2 ? (STATUSES + status) | 0 : -1;
}

/** The partial kinds that are new in a chunk, numbered from `first`. */
export interface NewPartialKinds {
  readonly first: number;
  readonly partialKinds: readonly PartialKind[];
}

/** Numbers the partial kinds of requests, so that each is computed once. */
export class PartialKinds {
  readonly #privacy: Privacy;
  readonly #interner = new Interner();
  readonly #key = new KeyBuffer();
  readonly #hosts = new Interner();
  /** The numbers for the most common requests, by host and `usualSlot`. This saves building a key. */
  readonly #usual = new Int32Array(USUAL_HOSTS * 2 * STATUSES);
  #partialKinds: PartialKind[] = [];
  #taken = 0;

  constructor(privacy: Privacy) {
    this.#privacy = privacy;
  }

  /** `offset` is where the line starts in `view`, or -1 if the line was unwrapped or unescaped. */
  numberOf(fields: Fields, view: DataView, offset: number): number {
    const slot = usualSlot(fields, view, offset);
    if (slot < 0) return this.#intern(fields, view, offset);
    const key = this.#hostNumber(fields.host, view, offset) * 2 * STATUSES + slot;
    if (key >= this.#usual.length) return this.#intern(fields, view, offset);
    this.#usual[key] ||= this.#intern(fields, view, offset);
    return this.#usual[key];
  }

  partialKind(number: number): PartialKind {
    return this.#partialKinds[number - 1];
  }

  /**
   * Returns the partial kinds that are new since the last call. Numbers that were given out before it become invalid.
   */
  takeNew(): NewPartialKinds {
    const fresh = { first: this.#taken + 1, partialKinds: this.#partialKinds.slice(this.#taken) };
    if (this.#interner.bytesUsed > MOST_KEY_BYTES) {
      this.#interner.clear();
      this.#hosts.clear();
      this.#usual.fill(0);
      this.#partialKinds = [];
    }
    this.#taken = this.#partialKinds.length;
    return fresh;
  }

  #hostNumber(host: Span, view: DataView, offset: number): number {
    if (!host.present) return 0;
    const start = offset + host.start;
    const end = offset + host.end;
    return Math.abs(this.#hosts.intern(view, start, end, this.#hosts.hash(view, start, end)));
  }

  /** The key is the status, two flags, and then each text field with its length. */
  #intern(fields: Fields, view: DataView, offset: number): number {
    const { target, method, protocol, host } = fields;
    const isRelative = !target.present || target.source.charCodeAt(target.start) === SLASH;
    const origin = isRelative ? undefined : originOf(target.value ?? NO_BYTES);
    const key = this.#key;
    key.reserve(32 + method.length + protocol.length + host.length);
    key.view.setInt16(0, Number.isNaN(fields.status) ? -1 : fields.status);
    key.view.setInt16(2, (fields.alwaysAbsolute ? 2 : 0) + (target.present ? 1 : 0));
    let end = this.#append(method, view, offset, 4);
    end = this.#append(protocol, view, offset, end);
    end = this.#append(host, view, offset, end);
    if (origin) {
      key.load(asBytes(`/${origin.authority}`), end);
      end += origin.authority.length + 1;
    }
    const number = this.#interner.intern(key.view, 0, end, this.#interner.hash(key.view, 0, end));
    if (number > 0) return number;
    // The kind is cloned, because a slice of a line would keep the line's whole block in memory.
    return this.#partialKinds.push({ kind: structuredClone(kindOf(fields, this.#privacy)), hasTarget: target.present });
  }

  #append(span: Span, view: DataView, offset: number, from: number): number {
    const key = this.#key;
    key.view.setInt32(from, span.present ? span.length : -1);
    let to = from + 4;
    if (!span.present) return to;
    if (offset < 0 || !span.inLine) return to + key.buffer.write(span.value ?? '', to, 'latin1');
    for (let at = offset + span.start, end = offset + span.end; at < end; at++) key.buffer[to++] = view.getUint8(at);
    return to;
  }
}
