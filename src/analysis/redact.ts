import { Privacy } from '../parse/privacy.js';
import { nameText, scrubDetails, type ValueRow } from '../parse/value-rows.js';
import { wereSecretsKept } from '../store/chunks/chunk-options.js';
import { perDictionary } from '../store/columns/dictionaries.js';
import { hasReject, hasValue, markValues, rewriteRejects, type StoredValues } from '../store/requests/rewrite.js';
import type { Database } from '../store/sqlite/database.js';
import { type ByteString, toBuffer, toByteString } from '../text/bytes.js';
import { charsetOf, type Revision, reviseRequests, type TextName, textRow } from './revise-requests.js';

/** How many requests and rejected lines were changed. */
export type Redacted = { readonly requests: number; readonly rejected: number };

/** Scrubs a value that is stored only as text, by way of its UTF-8 bytes. Scrubbing never cuts inside a character. */
function scrubText(text: string, scrub: (bytes: ByteString) => ByteString): string {
  return toBuffer(scrub(toByteString(text))).toString();
}

function scrubDetail(
  privacy: Privacy,
  { raw, user, forwarded_for, extra }: StoredValues['detail'],
): ValueRow | undefined {
  const plain = (text: string): string => scrubText(text, (bytes) => privacy.text(bytes));
  const field = ([name, value]: [string, string]): [string, string][] => {
    const bytes = toByteString(value);
    const kept = name === 'request' ? privacy.line(bytes) : privacy.field(toByteString(name), bytes);
    return kept === undefined ? [] : [[plain(name), toBuffer(kept).toString()]];
  };
  const fields = Object.entries<string>(JSON.parse(extra ?? '{}')).flatMap(field);
  const row = [
    fields.length > 0 ? JSON.stringify(Object.fromEntries(fields)) : null,
    user && plain(user),
    forwarded_for && plain(forwarded_for),
    raw && JSON.stringify(scrubDetails(JSON.parse(raw), privacy)),
  ];
  return [extra, user, forwarded_for, raw].every((value, i) => value === row[i]) ? undefined : row;
}

function revisionBy(privacy: Privacy): Required<Revision> {
  const text =
    (name: TextName) =>
    ({ raw, reading }: StoredValues[TextName]) => {
      const kept = privacy.part(name === 'agent' ? 'user-agent' : name, raw);
      return kept === raw ? undefined : textRow(name, kept, reading, charsetOf(reading));
    };
  return {
    path: text('path'),
    query: text('query'),
    referer: text('referer'),
    agent: text('agent'),
    detail: (value) => scrubDetail(privacy, value),
    host: (host) => scrubText(host, (bytes) => privacy.text(bytes)),
    client: ({ address }) => {
      const kept = nameText(privacy.client(toByteString(address)));
      return kept === address ? undefined : kept;
    },
  };
}

/** Rewrites the stored requests as an import with these privacy options would have stored them. */
export function redact(db: Database, privacy: Privacy): Redacted {
  const revision = revisionBy(privacy);
  const marks = perDictionary((name) =>
    name === 'kind'
      ? markValues(db, name, 'host IS NOT NULL', ({ host }) => revision.host(String(host)) !== host)
      : markValues(db, name, 'true', (value) => revision[name](value as never) !== undefined),
  );
  return {
    requests: reviseRequests(db, marks, () => revision),
    rejected: rewriteRejects(db, (content) => privacy.line(content)),
  };
}

/** Whether anything is stored that `redact` would take for a secret. */
export function holdsSecrets(db: Database): boolean {
  if (!wereSecretsKept(db)) return false;
  const privacy = new Privacy({});
  const revision = revisionBy(privacy);
  return (
    (['query', 'referer', 'path', 'agent'] as const).some((name) =>
      hasValue(db, name, (value) => revision[name](value) !== undefined),
    ) || hasReject(db, (content) => privacy.line(content) !== content)
  );
}
