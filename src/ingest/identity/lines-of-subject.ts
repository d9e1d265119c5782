import { hopsIn, type TrustedProxies } from '../../net/forwarding.js';
import { clientBehind, clientHeaders } from '../../parse/real-client.js';
import type { Subject } from '../../parse/subject.js';
import { allExtents } from '../../store/chunks/chunks.js';
import { ColumnReader } from '../../store/columns/columns.js';
import type { DictionaryName } from '../../store/columns/dictionaries.js';
import { CHUNK_SPAN } from '../../store/columns/line-ids.js';
import type { SelectedLines } from '../../store/removal/forgetting.js';
import { type Database, prepared, scalar } from '../../store/sqlite/database.js';
import { asBytes, readBytes, toByteString } from '../../text/bytes.js';
import { clueOfRejected } from './forgotten-lines.js';

/** The fields in which somebody else's request may name the subject, such as a forwarding list or a URL. */
const OTHER_FIELDS: readonly (readonly [DictionaryName, sql: string])[] = [
  ['detail', "SELECT id, concat_ws(' ', forwarded_for, extra) FROM details"],
  ['path', 'SELECT id, raw FROM paths'],
  ['query', 'SELECT id, raw FROM queries'],
  ['referer', 'SELECT id, raw FROM referers'],
  ['agent', 'SELECT id, raw FROM agents'],
];

/** A packed column of the requests, and the ids in it that are sought. */
interface SoughtIds {
  readonly reader: ColumnReader;
  readonly ids: ReadonlySet<number>;
}

/** Finds the ids of the values that pass a test. `sql` selects the ids and values. The list is empty if none passes. */
function columnWith(db: Database, name: DictionaryName, sql: string, test: (value: string) => boolean): SoughtIds[] {
  const ids = new Set<number>();
  for (const [id, value] of prepared(db, sql).raw().iterate() as Iterable<[number, string | null]>)
    if (value && test(value)) ids.add(id);
  return ids.size > 0 ? [{ reader: new ColumnReader(db, name), ids }] : [];
}

/** The traces of a subject that `forget` leaves. */
interface Remainder {
  /** How many requests of other people name the subject. */
  readonly mentions: number;
  /** By untrusted sender, how many of those requests claim to be forwarded for the subject. */
  readonly claims: ReadonlyMap<string, number>;
}

/** From a request's stored client, finds its sender: the subject, or whoever claims to forward for the subject. */
type SenderOf = (client: string) => string | undefined;

/** The rows of `details` that name the subject in a forwarding header, by id. */
function forwardings(db: Database, subject: Subject, trusted: TrustedProxies): Map<number, SenderOf> {
  const found = new Map<number, SenderOf>();
  const rows = prepared(db, 'SELECT id, forwarded_for, extra FROM details').raw().iterate();
  for (const [id, list, extra] of rows as Iterable<[number, string | null, string | null]>) {
    if (!subject.isNamedIn(toByteString(`${list} ${extra}`))) continue;
    const fields: Record<string, string> = JSON.parse(extra ?? '{}');
    const headers = clientHeaders(Object.entries(fields));
    const hops = [...(headers?.values() ?? []), list ?? ''].flatMap(hopsIn);
    const at = hops.findIndex((hop) => subject.hasClient(hop));
    if (at < 0) continue;
    found.set(id, (client) => {
      const sender = clientBehind(trusted, fields.peer ?? client, list ?? undefined, headers);
      // If the sender is listed before the subject, the subject is only a proxy that passed the request on.
      return hops.slice(0, at).includes(sender) ? undefined : sender;
    });
  }
  return found;
}

/** The subject's requests, including those that were stored with a proxy as their client. */
function requestsOf(
  db: Database,
  subject: Subject,
  trusted: TrustedProxies,
): Pick<SelectedLines, 'requests'> & Remainder {
  const own = [
    ...columnWith(db, 'client', 'SELECT id, address FROM clients', (client) => subject.hasClient(client)),
    ...columnWith(db, 'detail', 'SELECT id, user FROM details', (user) => subject.hasUser(user)),
  ];
  const naming = OTHER_FIELDS.flatMap(([name, sql]) =>
    columnWith(db, name, sql, (value) => subject.isNamedIn(name === 'detail' ? toByteString(value) : asBytes(value))),
  );
  const forwarded = forwardings(db, subject, trusted);
  const [lines, times, clients, details] = (['line', 'time', 'client', 'detail'] as const).map(
    (name) => new ColumnReader(db, name),
  );
  const claims = new Map<string, number>();
  const requests = new Map<number, number>();
  let mentions = 0;
  for (const chunk of own.length + naming.length > 0 ? allExtents(db) : []) {
    const isAmong = (columns: readonly SoughtIds[], row: number): boolean =>
      columns.some(({ reader, ids }) => ids.has(reader.read(chunk)[row]));
    for (let row = 0; row < chunk.requests; row++) {
      const sender = forwarded.get(details.read(chunk)[row])?.(
        scalar<string | null>(db, 'SELECT address FROM clients WHERE id = ?', clients.read(chunk)[row]) ?? '',
      );
      if (isAmong(own, row) || (sender && subject.hasClient(sender))) {
        requests.set(chunk.id * CHUNK_SPAN + lines.read(chunk)[row], times.read(chunk)[row]);
      } else if (isAmong(naming, row)) {
        mentions++;
        if (sender && !trusted.has(sender)) claims.set(sender, (claims.get(sender) ?? 0) + 1);
      }
    }
  }
  return { requests, mentions, claims };
}

const REJECTS = `SELECT x.id, content, retried_by IS NOT NULL, provisional FROM rejects x JOIN chunks c ON c.id = x.id >> 20`;

/** Finds what `forget` erases, and what it leaves. */
export function linesOfSubject(db: Database, subject: Subject, trusted: TrustedProxies): SelectedLines & Remainder {
  const rejected = new Map<number, number>();
  const retried: number[] = [];
  const rows = prepared(db, REJECTS).raw().iterate() as Iterable<[number, Buffer, number, number]>;
  for (const [id, content, isRetried, isUnfinished] of rows) {
    // The last word of an unfinished line is ignored, because `192.0.2.1` may yet become `192.0.2.17`.
    const text = isUnfinished ? readBytes(content).replace(/(?<![\w.:-])[\w.:-]+$/, '') : readBytes(content);
    if (!subject.isNamedIn(text)) continue;
    if (isRetried) retried.push(id);
    else rejected.set(id, clueOfRejected(content));
  }
  return { ...requestsOf(db, subject, trusted), rejected, retried };
}
