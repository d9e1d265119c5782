import type { Subject } from '../../parse/subject.js';
import { allExtents } from '../../store/chunks/chunks.js';
import { CHUNK_SPAN, type DictionaryName } from '../../store/columns/batch.js';
import { ColumnReader } from '../../store/columns/columns.js';
import type { SelectedLines } from '../../store/removal/forgetting.js';
import { type Database, prepared } from '../../store/sqlite/database.js';
import { asBytes, readBytes, toByteString } from '../../text/bytes.js';
import { clueOfRejected } from './forgotten-lines.js';

/** Where a request of somebody else may name the subject: in a proxy's list, say, or in a URL. */
const OTHER_FIELDS: readonly (readonly [DictionaryName, sql: string])[] = [
  ['detail', "SELECT id, concat_ws(' ', forwarded_for, extra) FROM details"],
  ['path', 'SELECT id, raw FROM paths'],
  ['query', 'SELECT id, raw FROM queries'],
  ['referer', 'SELECT id, raw FROM referers'],
  ['agent', 'SELECT id, raw FROM agents'],
];

function idsWhere(db: Database, sql: string, isChosen: (value: string) => boolean): Set<number> {
  const ids = new Set<number>();
  for (const [id, value] of prepared(db, sql).raw().iterate() as Iterable<[number, string | null]>)
    if (value && isChosen(value)) ids.add(id);
  return ids;
}

/** The subject's requests, and how many others name it. */
function requestsOf(db: Database, subject: Subject): Pick<SelectedLines, 'requests'> & { mentions: number } {
  const among = (name: DictionaryName, ids: Set<number>) =>
    ids.size > 0 ? [{ reader: new ColumnReader(db, name), ids }] : [];
  const own = [
    ...among(
      'client',
      idsWhere(db, 'SELECT id, address FROM clients', (client) => subject.hasClient(client)),
    ),
    ...among(
      'detail',
      idsWhere(db, 'SELECT id, user FROM details', (user) => subject.hasUser(user)),
    ),
  ];
  const naming = OTHER_FIELDS.flatMap(([name, sql]) =>
    among(
      name,
      idsWhere(db, sql, (value) => subject.isNamedIn(name === 'detail' ? toByteString(value) : asBytes(value))),
    ),
  );
  const [lines, times] = [new ColumnReader(db, 'line'), new ColumnReader(db, 'time')];
  const requests = new Map<number, number>();
  let mentions = 0;
  for (const chunk of own.length + naming.length > 0 ? allExtents(db) : []) {
    const isAmong = (columns: typeof own, row: number): boolean =>
      columns.some(({ reader, ids }) => ids.has(reader.read(chunk)[row]));
    for (let row = 0; row < chunk.requests; row++) {
      if (isAmong(own, row)) requests.set(chunk.id * CHUNK_SPAN + lines.read(chunk)[row], times.read(chunk)[row]);
      else if (isAmong(naming, row)) mentions++;
    }
  }
  return { requests, mentions };
}

const REJECTS = `SELECT x.id, content, retried_by IS NOT NULL, provisional FROM rejects x JOIN chunks c ON c.id = x.id >> 20`;

/** Finds what `forget` erases. `mentions` counts the requests of others that name the subject, which stay. */
export function linesOfSubject(db: Database, subject: Subject): SelectedLines & { readonly mentions: number } {
  const rejected = new Map<number, number>();
  const retried: number[] = [];
  const rows = prepared(db, REJECTS).raw().iterate() as Iterable<[number, Buffer, number, number]>;
  for (const [id, content, isRetried, isUnfinished] of rows) {
    // An unfinished line that ends in 192.0.2.1 may yet turn out to be one of 192.0.2.17.
    const text = isUnfinished ? readBytes(content).replace(/(?<![\w.:-])[\w.:-]+$/, '') : readBytes(content);
    if (!subject.isNamedIn(text)) continue;
    if (isRetried) retried.push(id);
    else rejected.set(id, clueOfRejected(content));
  }
  return { ...requestsOf(db, subject), rejected, retried };
}
