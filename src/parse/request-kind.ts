import type { Fields } from '../formats/fields.js';
import { type ByteString, NO_BYTES } from '../text/bytes.js';
import { encodingOf, type FlagSet, flagNames } from '../url/flags.js';
import { hostAndPort, originOf } from '../url/split.js';
import type { Privacy } from './privacy.js';
import { nameText, type ValueRow } from './value-rows.js';

/** The fields of a request that have few distinct values. They are stored together, as one row of the table `kinds`. */
export interface RequestKind {
  readonly method: string | null;
  readonly protocol: string | null;
  readonly status: number | null;
  readonly host: string | null;
  /** Whether the target is an absolute URL for another host than the logged one, as in a search for open proxies. */
  readonly foreignTarget: boolean;
}

/** The host is the logged host, or else that of an absolute target. */
export function kindOf(fields: Fields, privacy: Privacy): RequestKind {
  const named = originOf(fields.target.value ?? NO_BYTES);
  const [logged, asked] = [fields.host.value, named?.authority].map(
    (authority) => authority && hostAndPort(authority).host,
  );
  const host = logged || asked;
  const text = (bytes: ByteString | undefined): string | null => (bytes ? nameText(bytes) : null);
  return {
    method: text(fields.method.value),
    protocol: text(fields.protocol.value),
    status: Number.isNaN(fields.status) ? null : fields.status,
    host: text(host && privacy.text(host)),
    foreignTarget: named !== undefined && !fields.alwaysAbsolute && asked !== logged,
  };
}

/** A row of `kinds`. Its first column is the JSON of the others, and serves as its key. */
export function kindRow(
  { method, protocol, status, host, foreignTarget }: RequestKind,
  flags: FlagSet,
  hasTarget: boolean,
): ValueRow {
  const values = [
    method,
    protocol,
    status,
    host,
    flagNames(flags).join(),
    hasTarget ? encodingOf(flags) : null,
    Number(foreignTarget),
  ];
  return [JSON.stringify(values), ...values];
}
