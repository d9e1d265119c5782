import { kindRow, type RequestKind } from '../parse/request-kind.js';
import { agentRow, pathPart, queryPart, refererRow, SERVER_DECODED, type ValueRow } from '../parse/value-rows.js';
import { allExtents, chunkById } from '../store/chunks/chunks.js';
import { type ChunkExtent, packedColumn } from '../store/columns/columns.js';
import { DICTIONARY_NAMES, type DictionaryName, perDictionary } from '../store/columns/dictionaries.js';
import { removeUnusedValues } from '../store/removal/removal.js';
import { type Repointed, repointRequests, type StoredValues, storedValue } from '../store/requests/rewrite.js';
import type { Database } from '../store/sqlite/database.js';
import { DictionaryWriter } from '../store/values/dictionary-writer.js';
import type { ByteString } from '../text/bytes.js';
import { type Charset, charsetFor } from '../url/charset.js';
import type { FlagSet } from '../url/flags.js';

/*
 * Gives stored requests new values, and updates the flags that follow from them. `redecode` and `redact` both use this.
 */

export type TextName = 'path' | 'query' | 'referer' | 'agent';
export type ValueName = Exclude<DictionaryName, 'kind'>;

/** How to rewrite each kind of value. A function returns undefined for a value that stays as it is. */
export type Revision = {
  readonly [Name in ValueName]?: (value: StoredValues[Name]) => ValueRow | undefined;
} & { readonly host?: (host: string) => string };

export interface StoredRequest {
  readonly chunkId: number;
  readonly line: number;
  readonly label: string;
  readonly host: string | null;
}

const charsets = new Map<string, Charset>();

/**
 * Returns the charset that a stored value was read in. It returns the default for a value that depends on no charset.
 */
export function charsetOf(reading: string): Charset {
  const name = reading.replace(SERVER_DECODED, '');
  return remembered(charsets, name, () => charsetFor(name || undefined));
}

/**
 * Builds the dictionary row for a value in a charset. `reading` is the value's old one, which says if the server
 * decoded the path.
 */
export function textRow(name: TextName, raw: ByteString, reading: string, charset: Charset): ValueRow {
  if (name === 'path') return pathPart(raw, reading.startsWith(SERVER_DECODED), charset).row;
  if (name === 'query') return queryPart(raw, charset).row;
  return name === 'referer' ? refererRow(raw, charset) : agentRow(raw, charset);
}

function remembered<Key, Value>(known: Map<Key, Value>, key: Key, make: () => Value): Value {
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as Value;
}

/** Computes and caches the new values for one chunk. Each chunk gets a new reviser, which bounds the memory. */
class ChunkReviser {
  readonly #db: Database;
  readonly #writers: Record<DictionaryName, DictionaryWriter>;
  readonly #kinds = new Map<number, RequestKind>();
  readonly #flags = { path: new Map<number, FlagSet>(), query: new Map<number, FlagSet>() };
  readonly #ids = new Map<Revision, Record<DictionaryName, Map<number | string, number>>>();

  constructor(db: Database, writers: Record<DictionaryName, DictionaryWriter>) {
    this.#db = db;
    this.#writers = writers;
  }

  kind(id: number): RequestKind {
    return remembered(this.#kinds, id, () => {
      const { foreign_target, ...kind } = storedValue(this.#db, 'kind', id);
      return { ...kind, foreignTarget: foreign_target === 1 };
    });
  }

  valueId<Name extends ValueName>(revision: Revision, name: Name, id: number): number {
    return remembered(this.#idsUnder(revision)[name], id, () => {
      const revise = revision[name] as ((value: StoredValues[Name]) => ValueRow | undefined) | undefined;
      const row = revise?.(storedValue(this.#db, name, id));
      return row === undefined ? id : this.#writers[name].idOf(row);
    });
  }

  /** Returns the new kind for a request that had the kind `id`, and now has this path and query. */
  kindId(revision: Revision, id: number, path: number, query: number): number {
    const flags = this.#flagsOf('path', path) | this.#flagsOf('query', query);
    return remembered(this.#idsUnder(revision).kind, `${id} ${flags} ${path === 0}`, () => {
      const kind = this.kind(id);
      const host = kind.host && (revision.host?.(kind.host) ?? kind.host);
      return this.#writers.kind.idOf(kindRow({ ...kind, host }, flags, path !== 0));
    });
  }

  #idsUnder(revision: Revision): Record<DictionaryName, Map<number | string, number>> {
    return remembered(this.#ids, revision, () => perDictionary(() => new Map()));
  }

  #flagsOf(name: 'path' | 'query', id: number): FlagSet {
    if (id === 0) return 0;
    return remembered(this.#flags[name], id, () => {
      const { raw, reading } = storedValue(this.#db, name, id);
      const charset = charsetOf(reading);
      return (name === 'path' ? pathPart(raw, reading.startsWith(SERVER_DECODED), charset) : queryPart(raw, charset))
        .flags;
    });
  }
}

/** By id, 1 for each value that may have to change. */
export type Marks = Partial<Record<DictionaryName, Uint8Array>>;

function reviseChunk(
  db: Database,
  chunk: ChunkExtent,
  reviser: ChunkReviser,
  marks: Marks,
  revisionOf: (request: StoredRequest) => Revision | undefined,
): number {
  const [label, lines] = [chunkById(db, chunk.id)?.label ?? '', packedColumn(db, chunk, 'line')];
  const old = perDictionary((name) => packedColumn(db, chunk, name));
  const marked = DICTIONARY_NAMES.filter((name) => marks[name]);
  const changes: Repointed[] = [];
  let count = 0;
  for (let row = 0; row < chunk.requests; row++) {
    const names = marked.filter((name) => marks[name]?.[old[name][row]]);
    if (names.length === 0) continue;
    const revision = revisionOf({ chunkId: chunk.id, line: lines[row], label, host: reviser.kind(old.kind[row]).host });
    if (!revision) continue;
    count++;
    const ids: Repointed[1] = {};
    for (const name of names) {
      const id = name === 'kind' ? old.kind[row] : reviser.valueId(revision, name, old[name][row]);
      if (id !== old[name][row]) ids[name] = id;
    }
    if (ids.path !== undefined || ids.query !== undefined || names.includes('kind'))
      ids.kind = reviser.kindId(revision, old.kind[row], ids.path ?? old.path[row], ids.query ?? old.query[row]);
    if (Object.keys(ids).length > 0) changes.push([lines[row], ids]);
  }
  repointRequests(db, chunk.id, changes);
  return count;
}

/**
 * Revises each request that has a marked value and for which `revisionOf` returns a revision. Returns the number of
 * such requests.
 */
export function reviseRequests(
  db: Database,
  marks: Marks,
  revisionOf: (request: StoredRequest) => Revision | undefined,
): number {
  const writers = perDictionary((name) => new DictionaryWriter(db, name));
  let count = 0;
  for (const chunk of allExtents(db)) count += reviseChunk(db, chunk, new ChunkReviser(db, writers), marks, revisionOf);
  removeUnusedValues(db);
  return count;
}
