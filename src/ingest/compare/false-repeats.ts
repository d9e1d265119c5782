import type { Chunk } from '../../store/chunks/chunks.js';
import { markSharedStart } from '../../store/chunks/logs.js';
import { type Copied, copyRepeats } from '../../store/requests/repeat-copies.js';
import type { WriteSession } from '../../store/sessions/session.js';
import { liesWithin } from '../identity/time-spans.js';
import { FingerprintCounts } from './fingerprint-counts.js';
import { isPartOf, type Relation, relationOf } from './relation.js';
import type { StoredLog } from './stored-log.js';
import type { StoredLogs } from './stored-logs.js';

/* A false repeat equals a line of another log, but is a different request. It gets a copy of that line's row. */

export type ChunkCopies = Copied & { readonly chunk: Chunk };

interface Outcome {
  readonly copied: readonly ChunkCopies[];
  /** The ids of the logs that are certainly different from this one. */
  readonly differentLogs: readonly number[];
}

/** Another log, and its relation to the log that is being checked. */
interface Related {
  readonly other: StoredLog;
  readonly relation: Relation;
}

const NOTHING_COPIED: Outcome = { copied: [], differentLogs: [] };

/**
 * A log of nothing but health checks looks like a part of every server's log, but its rows can stand for the requests
 * of one server only. They belong to the first log that repeated them.
 */
function belongsToEarlierLog(logs: StoredLogs, source: StoredLog, log: StoredLog, related: Iterable<Related>): boolean {
  return [...related].some(
    ({ other, relation }) =>
      relation.kind === 'two logs' &&
      other.id < log.id &&
      logs.sourcesOf(other).some(({ id }) => id === source.id) &&
      isPartOf(source, other),
  );
}

/** By id, the logs whose lines a log repeats. If they leave any doubt, other logs of the same time are added. */
function relatedLogs(logs: StoredLogs, log: StoredLog): Map<number, Related> {
  const related = new Map<number, Related>();
  const add = (other: StoredLog): void => {
    if (!related.has(other.id)) related.set(other.id, { other, relation: relationOf(log, other) });
  };
  const isSameLog = ({ id }: StoredLog): boolean => related.get(id)?.relation.kind === 'one log';
  const sources = logs.sourcesOf(log);
  sources.forEach(add);
  if (sources.some((source) => !isSameLog(source) || liesWithin(source.span, log.span)))
    logs.contemporariesOf(log).forEach(add);
  for (const source of sources) {
    const isPart = isSameLog(source) && liesWithin(source.span, log.span);
    if (isPart && belongsToEarlierLog(logs, source, log, related.values()))
      related.set(source.id, { other: source, relation: { kind: 'two logs' } });
  }
  return related;
}

/** The lines of another log that are the same requests as equal lines of `log`. */
function sameRequests(log: StoredLog, { other, relation }: Related): FingerprintCounts {
  if (relation.kind === 'two logs') return new FingerprintCounts([]);
  if (relation.kind === 'neighbours') return relation.overlap;
  // An earlier log's repeats have been checked, and count. A later log's do not, or two logs could rely on each other.
  const isChecked = other.id < log.id && other.hasRequests;
  return isChecked ? other.fingerprintsNear(log) : other.fingerprintsWithoutRepeatsNear(log);
}

/** Returns a function that claims one line with a given fingerprint, and returns false once all of them are claimed. */
function claimFrom(available: readonly FingerprintCounts[]): (fingerprint: number) => boolean {
  const claimed = new Map<number, number>();
  return (fingerprint) => {
    const count = claimed.get(fingerprint) ?? 0;
    if (count >= available.reduce((sum, lines) => sum + lines.count(fingerprint), 0)) return false;
    claimed.set(fingerprint, count + 1);
    return true;
  };
}

function copyRows(
  session: WriteSession,
  log: StoredLog,
  chunk: Chunk,
  indexes: number[],
  others: StoredLog[],
): ChunkCopies {
  // ClickHouse keys come from running hashes. Where two logs start alike, the copies need keys of their own.
  const startsAlikeUpTo = (line: number): boolean => others.some((other) => other.hashAt(line) === log.hashAt(line));
  const last = indexes.sort((a, b) => a - b).findLast((index) => startsAlikeUpTo(chunk.first_line + index));
  if (last !== undefined) markSharedStart(session.db, log.chunks, chunk.id, last + 1);
  return { ...copyRepeats(session, chunk, indexes), chunk };
}

/** Gives a row to each repeat of a log whose request is not stored in any other part of the same log. */
export function copyFalseRepeats(session: WriteSession, logs: StoredLogs, log: StoredLog): Outcome {
  // A log without one new request is a copy of stored lines, however it was put together.
  if (!log.hasRequests) return NOTHING_COPIED;
  const related = [...relatedLogs(logs, log).values()];
  const idsOf = (kind: Relation['kind']): number[] =>
    related.flatMap(({ other, relation }) => (relation.kind === kind ? other.id : []));
  const sameLogs = new Set(idsOf('one log'));
  if (sameLogs.size === related.length) return NOTHING_COPIED;

  // A repeat is certain if its source is in the same log, and doubtful if not.
  const repeatsIn = (chunk: Chunk, which: 'certain' | 'doubtful'): number[] =>
    [...logs.linesBySource(chunk, 'repeats')].flatMap(([id, indexes]) =>
      sameLogs.has(id) === (which === 'certain') ? indexes : [],
    );
  const chunks = log.chunks.filter((chunk) => repeatsIn(chunk, 'doubtful').length > 0);
  if (chunks.length === 0) return NOTHING_COPIED;
  // If this log is a part of a larger one, the larger log gets the copies.
  const others = related.map(({ other }) => other);
  if (others.some((other) => sameLogs.has(other.id) && other.hasRequests && isPartOf(log, other)))
    return NOTHING_COPIED;

  // Each repeat claims one stored request, the certain repeats first. A doubtful repeat that finds none left is false.
  const claim = claimFrom(related.map((each) => sameRequests(log, each)));
  for (const chunk of chunks)
    for (const index of repeatsIn(chunk, 'certain')) claim(log.linesOf(chunk).fingerprints[index]);
  const copied = chunks.flatMap((chunk) => {
    const indexes = repeatsIn(chunk, 'doubtful').filter((index) => !claim(log.linesOf(chunk).fingerprints[index]));
    return indexes.length === 0 ? [] : copyRows(session, log, chunk, indexes, others);
  });
  logs.invalidate(log);
  return { copied, differentLogs: idsOf('two logs') };
}
