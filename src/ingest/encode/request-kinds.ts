import type { Fields } from '../../formats/fields.js';
import type { Kernel } from '../../kernel/kernel.js';
import type { Privacy } from '../../parse/privacy.js';
import { kindOf, type RequestKind } from '../../parse/request-kind.js';
import type { HitColumns } from '../../store/columns/batch.js';
import { NO_BYTES, toBuffer, toByteString } from '../../text/bytes.js';
import { type FlagSet, NON_ASCII } from '../../url/flags.js';
import { originOf } from '../../url/split.js';
import type { ValueAnalyzer } from './value-analyzer.js';
import { ValueCache } from './value-cache.js';

/** A request's kind without the flags of its target. Those are known only once its path and query have been decoded. */
interface PartialKind {
  readonly kind: RequestKind;
  readonly hasTarget: boolean;
  /** The numbers of its kinds: without flags, or 0 so far, and by their flags. */
  unflagged: number;
  flagged?: Map<FlagSet, number>;
}

/** The numbering starts afresh when the keys have more characters than this. */
const MOST_KEY_LENGTH = 2 ** 20;

/** Numbers the kinds of requests, in two steps. A row has a partial kind until its chunk has been read. */
export class RequestKinds {
  readonly cache: ValueCache;
  readonly #kernel: Kernel;
  readonly #privacy: Privacy;
  readonly #numbers = new Map<string, number>();
  #partialKinds: PartialKind[] = [];
  #keyLength = 0;

  constructor(kernel: Kernel, analyzer: ValueAnalyzer, privacy: Privacy) {
    this.#kernel = kernel;
    this.#privacy = privacy;
    this.cache = new ValueCache(kernel, 'kind', (key) => {
      const [kind, flags, hasTarget]: [RequestKind, FlagSet, boolean] = JSON.parse(toBuffer(key).toString());
      return analyzer.kind(kind, flags, hasTarget);
    });
  }

  partialKindOf(fields: Fields): number {
    const { status, target, method, protocol, host } = fields;
    const isRelative = !target.present || target.source[target.start] === '/';
    const origin = isRelative ? undefined : originOf(target.value ?? NO_BYTES);
    const lengths = `${method.length} ${protocol.length} ${host.length}`;
    const texts = `${method.value ?? ''}${protocol.value ?? ''}${host.value ?? ''}${origin ? `/${origin.authority}` : ''}`;
    const key = `${status} ${Number(target.present)}${Number(fields.alwaysAbsolute)} ${lengths} ${texts}`;
    const known = this.#numbers.get(key);
    if (known !== undefined) return known;
    // These are cloned, because a slice of a line would keep the line's whole block in memory.
    const [ownKey, kind] = structuredClone([key, kindOf(fields, this.#privacy)] as const);
    this.#keyLength += key.length;
    this.#numbers.set(ownKey, this.#partialKinds.length);
    return this.#partialKinds.push({ kind, hasTarget: target.present, unflagged: 0 }) - 1;
  }

  hostOf(partialKind: number): string | null {
    return this.#partialKinds[partialKind].kind.host;
  }

  /** Replaces each row's partial kind by its kind, and returns the lines that have a flag. */
  complete({ line, kind, path, query }: HitColumns, paths: ValueCache, queries: ValueCache): number[] {
    const flagged: number[] = [];
    for (let row = 0; row < kind.length; row++) {
      const partialKind = this.#partialKinds[kind[row] | 0];
      const flags = paths.flags(path[row] | 0) | queries.flags(query[row] | 0);
      kind[row] =
        (flags === 0 ? partialKind.unflagged : partialKind.flagged?.get(flags)) || this.#add(partialKind, flags);
      if ((flags & ~NON_ASCII) !== 0) flagged.push(line[row]);
    }
    return flagged;
  }

  /** Makes room if there are too many kinds, and says whether it did. Partial kinds are then invalid. */
  evict(): boolean {
    if (!this.cache.evict() && this.#keyLength <= MOST_KEY_LENGTH) return false;
    this.#numbers.clear();
    this.#partialKinds = [];
    this.#keyLength = 0;
    return true;
  }

  #add(partialKind: PartialKind, flags: FlagSet): number {
    const key = toByteString(JSON.stringify([partialKind.kind, flags, partialKind.hasTarget]));
    const number = this.#kernel.intern(this.cache.column, key);
    if (flags === 0) partialKind.unflagged = number;
    else partialKind.flagged = (partialKind.flagged ?? new Map()).set(flags, number);
    return number;
  }
}
