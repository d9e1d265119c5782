import { oneOf } from '../text/names.js';
import type { Zone } from '../time/zone.js';
import type { AttributeName } from './attributes.js';
import type { Row, Value } from './question.js';

interface RequestColumn {
  readonly about: string;
  readonly type: 'text' | 'integer' | 'real' | 'blob';
  /** The attributes that `value` needs. By default, a column is the attribute of the same name. */
  readonly from?: readonly AttributeName[];
  readonly value?: (row: Row, zone: Zone) => Value;
}

export function targetBytes({ target, target_hex: hex }: Row): Buffer | null {
  if (target === null) return null;
  return hex === null ? Buffer.from(String(target)) : Buffer.from(String(hex), 'hex');
}

export function decodedUrl({ path, query }: Row): string | null {
  return path === null ? null : `${path}${query === null ? '' : `?${query}`}`;
}

/** The columns of the `requests` view. */
export const VIEW_COLUMNS = {
  id: { type: 'integer', about: 'row id' },
  file: { type: 'text', about: 'the file it was first read from' },
  line: { type: 'integer', about: 'its line in that file, from 1' },
  label: { type: 'text', about: "the import's label" },
  time: {
    type: 'text',
    about: '2026-11-01T08:15:02Z, in UTC',
    from: ['time_ms'],
    value: (row, zone) => zone.iso(Number(row.time_ms)),
  },
  time_ms: { type: 'integer', about: 'epoch milliseconds' },
  client: { type: 'text', about: 'address without port; IPv6 in RFC 5952 form' },
  forwarded_for: { type: 'text', about: 'X-Forwarded-For as logged' },
  user: { type: 'text', about: 'the user name that the client gave' },
  host: { type: 'text', about: 'virtual host, in lower case and without port' },
  method: { type: 'text', about: 'GET, POST, ...' },
  protocol: { type: 'text', about: 'HTTP/1.1, ...' },
  status: { type: 'integer', about: 'status code' },
  bytes: { type: 'integer', about: 'bytes sent, as the server counts them' },
  duration_ms: {
    type: 'real',
    about: 'time taken',
    from: ['duration_us'],
    value: ({ duration_us: us }) => (us === null ? null : Number(us) / 1000),
  },
  target_bytes: {
    type: 'blob',
    about: 'the target exactly as sent; NULL if the line holds no HTTP request',
    from: ['target', 'target_hex'],
    value: targetBytes,
  },
  target: { type: 'text', about: 'the same, with bytes outside printable ASCII as %XX' },
  path: { type: 'text', about: 'decoded path' },
  query: { type: 'text', about: 'decoded query; NULL without a ?' },
  flags: { type: 'text', about: "flag names in alphabetical order, joined by commas; '' for none" },
  referer: { type: 'text', about: 'Referer header, not percent-decoded' },
  user_agent: { type: 'text', about: 'User-Agent header' },
  extra: { type: 'text', about: 'JSON object of other logged fields, and "request" when that is not HTTP' },
} as const satisfies Record<string, RequestColumn>;

export const REQUEST_COLUMNS: Readonly<Record<string, RequestColumn>> = {
  ...VIEW_COLUMNS,
  url: { type: 'text', about: 'decoded path and query', from: ['path', 'query'], value: decodedUrl },
};

export const VIEW_COLUMN_NAMES: readonly string[] = Object.keys(VIEW_COLUMNS);

export function columnType(name: string): RequestColumn['type'] {
  return REQUEST_COLUMNS[oneOf('column', name, Object.keys(REQUEST_COLUMNS))].type;
}
