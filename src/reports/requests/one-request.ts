import { UsageError } from '../../errors.js';
import type { AttributeName } from '../../query/attributes.js';
import { equals } from '../../query/expression.js';
import type { Row } from '../../query/question.js';
import { REQUEST_COLUMNS, targetBytes } from '../../query/request-columns.js';
import { readBytes } from '../../text/bytes.js';
import { charsetFor } from '../../url/charset.js';
import { type DecodedTarget, explainTarget } from '../../url/explain.js';
import type { Scope } from '../scope.js';

/** What is worked out from the logged fields, and worth showing beside them. */
const DERIVED: readonly AttributeName[] = ['network', 'browser', 'os', 'bot', 'encoding', 'referer_text'];

/** Names one request. Engines find rows by time, and ClickHouse's ids are too long for a JSON number. */
export function requestKey({ time_ms, id }: Row): string {
  return `${time_ms}-${id}`;
}

export interface Keyed {
  /** Names its request, for `request`. Only with the option `keys`. */
  readonly key?: string;
}

/** The key of a row that was listed with its id. */
export function keyed(row: Row): Keyed {
  return row.id === undefined ? {} : { key: requestKey(row) };
}

export interface FoundRequest {
  /** Every column of the `requests` view, `url`, and what is derived from them. */
  readonly fields: Row;
  /** A scope that selects this request. */
  readonly scope: Scope;
  readonly stored: Row;
}

/** The request with a key, whatever the scope selects. */
export async function findRequest(scope: Scope, key: string): Promise<FoundRequest | undefined> {
  const [, time, id] = /^(\d{1,15})-(\d{1,20})$/.exec(key) ?? [];
  if (!id) throw new UsageError(`"${key.slice(0, 60)}" is no key of a request. Take one from a page of requests.`);
  const columns = Object.entries(REQUEST_COLUMNS);
  const attributes = [
    ...new Set([...columns.flatMap(([name, { from }]) => from ?? (name as AttributeName)), ...DERIVED]),
  ];
  const conditions = Number.isSafeInteger(Number(id)) ? [equals('id', Number(id))] : [];
  const selection = { since: Number(time), until: Number(time) + 1, conditions };
  for await (const batch of scope.engine.list({ selection, attributes })) {
    const stored = batch.find((row) => String(row.id) === id);
    if (!stored) continue;
    const own = [...conditions, equals('file', String(stored.file)), equals('line', Number(stored.line))];
    return {
      fields: Object.fromEntries([
        ...columns.map(([name, { value }]) => [name, value ? value(stored, scope.zone) : stored[name]]),
        ...DERIVED.map((name) => [name, stored[name]]),
      ]),
      scope: { ...scope, selection: { ...selection, conditions: own } },
      stored,
    };
  }
  return undefined;
}

/** What `decode` says of a stored target. `fallback` is the charset that it was stored under, where that is known. */
export function explainStored(stored: Row, fallback: string | undefined): DecodedTarget | null {
  const bytes = targetBytes(stored);
  if (!bytes) return null;
  const explained = explainTarget(readBytes(bytes), charsetFor(fallback));
  const [path, query] = [String(stored.path), stored.query === null ? null : String(stored.query)];
  if (explained.path === path && explained.query === query) return explained;
  // ClickHouse does not keep the charset, and our guess gave other text. Keep the stored text, and drop what
  // contradicts it.
  const marks = explained.marks.map((mark) =>
    mark.flag === 'fallback' ? { ...mark, explanation: 'Not UTF-8, so it was read in the fallback charset.' } : mark,
  );
  return { ...explained, path, query, components: [], marks };
}
