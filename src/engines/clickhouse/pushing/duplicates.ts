import type { Value } from '../../../query/question.js';
import { HOUR } from '../../../time/calendar.js';
import type { Connection } from '../connection.js';
import { text } from '../dialect.js';
import type { Layout } from '../schema/layout.js';
import type { Predecessor } from './predecessors.js';

/*
 * A row's id rests on the lines before it. So a database that was rebuilt from the same logs, cut or joined in another
 * way, gives the same requests other ids. The server finds those by their fields, and the older rows are withdrawn.
 */

/** Privacy options and the charset can change a path from its first unusual character, or from an address in it. */
const PATH_START = String.raw`replaceRegexpOne(extract(lower(coalesce(path, '')), '^[\\w/.~-]*'), '(\\d+[.-]){3}.*', '')`;
/** The answer to a health check is the same each time, whoever asks. */
const ANSWER = `cityHash64(${PATH_START}, coalesce(bytes, -1))`;
/** `--anonymize` leaves a client's network as it is. But the client of a forwarded request depends on whom the import trusted. */
const NETWORK = "if(forwarded_for IS NULL, coalesce(network, ''), '')";
const REST = `cityHash64(${NETWORK}, coalesce(method, ''), coalesce(status, -1))`;

/** Hosts may have a few health checks in common. To share this many different answers, they must be one host. */
const TELLING_ANSWERS = 6;
/**
 * Near either end of the shared time, one database may have requests that the other lacks: a log is not quite in order
 * where it was rotated, or a last line was half written. An end is this many of our rows. In a busy log, whose workers
 * buffer more lines, it is `leastShare` of them. In a short one it is `mostShare`, so that half is left to judge by.
 */
const END = { rows: 1000, leastShare: 0.01, mostShare: 0.25 };
/** The server holds about this many rows in memory for one comparison, unless a single hour has more. */
const ROWS_AT_ONCE = 500_000;

type Span = [firstMs: number, lastMs: number];

/** What a predecessor has in the time that we have requests of too. */
export interface Comparison {
  readonly predecessor: Predecessor;
  /** How many rows it has left, at any time. */
  readonly remaining: number;
  /**
   * A subquery for each span of that time. It has a row for each set of equal requests, with the predecessor's `ids`,
   * how many are `theirs` and `ours`, and whether the set is in the `middle` of that time or near an end.
   */
  readonly sets: readonly string[];
}

export function endShare(rows: number): number {
  return Math.min(Math.max(END.rows / rows, END.leastShare), END.mostShare);
}

/** Joins hours, which come in order, into spans. A span keeps to one month, so that it is withdrawn from one partition. */
function spansOf(hours: readonly (readonly Value[])[]): Span[] {
  const spans: Span[] = [];
  let [held, lastMonth]: [number, Value] = [0, null];
  for (const [hour, month, rows] of hours) {
    const start = Number(hour) * HOUR;
    if (month !== lastMonth || held + Number(rows) > ROWS_AT_ONCE) {
      spans.push([start, start]);
      held = 0;
    }
    spans[spans.length - 1][1] = start + HOUR - 1;
    held += Number(rows);
    lastMonth = month;
  }
  return spans;
}

/** Undefined if the predecessor has no rows left, or has pushed since it was found and so is another host after all. */
export async function compare(
  connection: Connection,
  { table, live }: Layout,
  ownOrigin: string,
  predecessor: Predecessor,
): Promise<Comparison | undefined> {
  const { origin, label, firstMs, lastMs } = predecessor;
  const [isTheirs, isOurs] = [origin, ownOrigin].map((name) => `origin = ${text(name)}`);
  const rows = `FROM ${table} FINAL WHERE ${live} AND coalesce(label, '') = ${text(label)} AND (${isTheirs} OR ${isOurs})`;
  const during = (first: number, last: number): string => `${rows} AND time_ms >= ${first} AND time_ms <= ${last}`;
  const numbers = async (sql: string): Promise<number[]> => (await connection.rows(sql))[0].map(Number);

  const [remaining, version] = await numbers(`SELECT count(), max(version) ${rows} AND ${isTheirs}`);
  if (remaining === 0 || version > predecessor.version) return undefined;
  const ourRows = `${during(firstMs, lastMs)} AND ${isOurs}`;
  const [ours, first, last] = await numbers(`SELECT count(), min(time_ms), max(time_ms) ${ourRows}`);
  if (ours === 0) return { predecessor, remaining, sets: [] };
  const quantiles = [endShare(ours), 1 - endShare(ours)].map((share) => `quantileDeterministic(${share})(time_ms, id)`);
  const [early, late] = await numbers(`SELECT ${quantiles} ${ourRows}`);
  const hours = await connection.rows(
    `SELECT floor(time_ms / ${HOUR}) AS hour, min(toYYYYMM(day)), count() ${during(first, last)} GROUP BY hour ORDER BY hour`,
  );
  const sets = spansOf(hours).map(
    (span) => `(SELECT day, time_ms, ${ANSWER} AS answer, ${REST} AS rest, groupArrayIf(id, ${isTheirs}) AS ids,
        length(ids) AS theirs, countIf(${isOurs}) AS ours, time_ms > ${Math.floor(early)} AND time_ms < ${Math.ceil(late)} AS middle
      ${during(...span)} GROUP BY day, time_ms, answer, rest HAVING theirs > 0)`,
  );
  return { predecessor, remaining, sets };
}

/** It read the same logs if it has no request of its own in the middle, and has more in common than health checks. */
export async function showsSameLogs(connection: Connection, { remaining, sets }: Comparison): Promise<boolean> {
  const answers = new Set<Value>();
  for (const set of sets) {
    const [[own]] = await connection.rows(`SELECT count() FROM ${set} WHERE middle AND ours = 0`);
    if (own) return false;
    if (answers.size >= TELLING_ANSWERS) continue;
    const shared = `SELECT DISTINCT toString(answer) FROM ${set} WHERE ours > 0 LIMIT ${TELLING_ANSWERS}`;
    for (const [answer] of await connection.rows(shared)) answers.add(answer);
  }
  return answers.size >= Math.min(TELLING_ANSWERS, remaining);
}

/**
 * Withdraws its rows that have an equal among ours, and returns how many went. If it has a request more often than we
 * do, then in the middle it had counted that twice, but near an end the surplus may be from a log that we lack.
 */
export async function withdrawShared(
  connection: Connection,
  { table }: Layout,
  { predecessor: { origin, version }, sets }: Comparison,
): Promise<number> {
  let withdrawn = 0;
  for (const set of sets) {
    const rows = `FROM ${set} ARRAY JOIN ids AS their_id WHERE ours > 0 AND (middle OR ours >= theirs)`;
    const [[count]] = await connection.rows(`SELECT count() ${rows}`);
    if (!count) continue;
    // The lowest version that outranks its rows, so that any row that is sent under the same id later counts.
    await connection.command(
      `INSERT INTO ${table} (day, time_ms, id, origin, version, deleted)
       SELECT day, time_ms, their_id, ${text(origin)}, toUInt64(${version + 1}), toUInt8(1) ${rows}`,
    );
    withdrawn += Number(count);
  }
  return withdrawn;
}
