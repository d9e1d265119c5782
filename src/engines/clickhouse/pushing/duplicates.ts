import type { Value } from '../../../query/question.js';
import { HOUR } from '../../../time/calendar.js';
import type { Layout } from '../schema/layout.js';
import type { Connection } from '../server/connection.js';
import { textLiteral } from '../server/literals.js';
import type { Predecessor } from './predecessors.js';

/*
 * A row's id depends on the lines before it. A database that was rebuilt from the same logs, cut or joined in another
 * way, therefore gives the same requests other ids. The server finds those duplicates by comparing fields, and the
 * predecessor's rows are withdrawn.
 */

/** Privacy options and the charset can change a path from its first unusual character, or from an address in it. */
const PATH_START = String.raw`replaceRegexpOne(extract(lower(coalesce(path, '')), '^[\\w/.~-]*'), '(\\d+[.-]){3}.*', '')`;
/** An answer is a path with a size. A health check gets the same answer every time, on every host. */
const ANSWER = `cityHash64(${PATH_START}, coalesce(bytes, -1))`;
/**
 * `--anonymize` leaves a client's network as it is. But the client of a forwarded request depends on whom the import
 * trusted.
 */
const NETWORK = "if(forwarded_for IS NULL, coalesce(network, ''), '')";
const REST = `cityHash64(${NETWORK}, coalesce(method, ''), coalesce(status, -1))`;

/**
 * Different hosts may have a few health checks in common. Databases that share this many answers read the same host.
 */
const MIN_DISTINCT_ANSWERS = 6;
/**
 * Near either end of the shared time, one database may have requests that the other lacks, because a log is not quite
 * in order where it was rotated, or a last line was half written. An end is `rows` of our rows. It is at least
 * `leastShare` of them, because a busy server buffers more lines. It is at most `mostShare`, so that half of a short
 * log is left to compare.
 */
const END = { rows: 1000, leastShare: 0.01, mostShare: 0.25 };
/** The server holds about this many rows in memory for one comparison, unless a single hour has more. */
const ROWS_AT_ONCE = 500_000;

type Span = [firstMs: number, lastMs: number];

/** A predecessor's rows beside ours, for the time that both databases cover. */
export interface Comparison {
  readonly predecessor: Predecessor;
  /** How many live rows the predecessor has, in or outside that time. */
  readonly remaining: number;
  /**
   * One subquery for each span of that time. Each row is a set of equal requests, with the predecessor's `ids`, the
   * counts `theirs` and `ours`, and whether the set is in the `middle` of the shared time or near an end.
   */
  readonly sets: readonly string[];
}

export function endShare(rows: number): number {
  return Math.min(Math.max(END.rows / rows, END.leastShare), END.mostShare);
}

/** Joins sorted hours into spans. A span stays within one month, so that its withdrawal goes to one partition. */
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

/** Returns undefined if the predecessor has no rows left, or has pushed again and so is another host after all. */
export async function compare(
  connection: Connection,
  { table, live }: Layout,
  ownOrigin: string,
  predecessor: Predecessor,
): Promise<Comparison | undefined> {
  const { origin, label, firstMs, lastMs } = predecessor;
  const [isTheirs, isOurs] = [origin, ownOrigin].map((name) => `origin = ${textLiteral(name)}`);
  const rows = `FROM ${table} FINAL WHERE ${live} AND coalesce(label, '') = ${textLiteral(label)} AND (${isTheirs} OR ${isOurs})`;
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

/**
 * The predecessor read the same logs if we have all its requests in the middle, and those are more than health checks.
 */
export async function showsSameLogs(connection: Connection, { remaining, sets }: Comparison): Promise<boolean> {
  const answers = new Set<Value>();
  for (const set of sets) {
    const [[own]] = await connection.rows(`SELECT count() FROM ${set} WHERE middle AND ours = 0`);
    if (own) return false;
    if (answers.size >= MIN_DISTINCT_ANSWERS) continue;
    const shared = `SELECT DISTINCT toString(answer) FROM ${set} WHERE ours > 0 LIMIT ${MIN_DISTINCT_ANSWERS}`;
    for (const [answer] of await connection.rows(shared)) answers.add(answer);
  }
  return answers.size >= Math.min(MIN_DISTINCT_ANSWERS, remaining);
}

/**
 * Withdraws the predecessor's rows that equal one of ours, and returns their number. Where the predecessor has more
 * equal requests than we do, it counted them twice. Near an end they may instead come from a log that we lack, so there
 * they all stay.
 */
export async function withdrawDuplicates(
  connection: Connection,
  { table }: Layout,
  { predecessor: { origin, version }, sets }: Comparison,
): Promise<number> {
  let withdrawn = 0;
  for (const set of sets) {
    const rows = `FROM ${set} ARRAY JOIN ids AS their_id WHERE ours > 0 AND (middle OR ours >= theirs)`;
    const [[count]] = await connection.rows(`SELECT count() ${rows}`);
    if (!count) continue;
    // Uses the lowest version that outranks the predecessor's rows, so that a row sent later under the same id still
    // counts.
    await connection.command(
      `INSERT INTO ${table} (day, time_ms, id, origin, version, deleted)
       SELECT day, time_ms, their_id, ${textLiteral(origin)}, toUInt64(${version + 1}), toUInt8(1) ${rows}`,
    );
    withdrawn += Number(count);
  }
  return withdrawn;
}
