import type { Chunk } from '../../store/chunks/chunks.js';
import { markTwin } from '../../store/chunks/logs.js';
import { type Copied, copyRepeats } from '../../store/requests/copies.js';
import type { WriteSession } from '../../store/sessions/session.js';
import { liesWithin } from '../identity/time-spans.js';
import { Fingerprints } from './fingerprints.js';
import { isPartOf, type Relation, relationOf } from './relation.js';
import type { StoredLog } from './stored-log.js';
import type { StoredLogs } from './stored-logs.js';

export type ChunkCopies = Copied & { readonly chunk: Chunk };

export interface OwnRequests {
  readonly copied: readonly ChunkCopies[];
  /** The ids of the logs that are certainly others. */
  readonly different: readonly number[];
}

/** By the id of another log. */
type Relations = Map<number, readonly [StoredLog, Relation]>;

const NONE: OwnRequests = { copied: [], different: [] };

/** The lines of another log that stand for requests of this one. */
function requestsInCommon(log: StoredLog, other: StoredLog, relation: Relation): Fingerprints {
  if (relation.kind !== 'one log') return relation.kind === 'neighbours' ? relation.overlap : new Fingerprints([]);
  // The repeats of a log that was settled before are sound. Two logs must not each rely on the other's.
  const isSettled = other.id < log.id && other.hasRequests;
  return isSettled ? other.fingerprintsNear(log) : other.ownFingerprintsNear(log);
}

/** A log of nothing but health checks is a part of any server's log. Its rows are those of the first that repeated it. */
function isTakenByAnother(logs: StoredLogs, source: StoredLog, log: StoredLog, relations: Relations): boolean {
  return [...relations.values()].some(
    ([other, { kind }]) =>
      kind === 'two logs' &&
      other.id < log.id &&
      logs.sourcesOf(other).some(({ id }) => id === source.id) &&
      isPartOf(source, other),
  );
}

/** A log's relations to those that it repeats, and also to others of its time unless those settle the matter. */
function relationsOf(logs: StoredLogs, log: StoredLog): Relations {
  const relations: Relations = new Map();
  const relate = (other: StoredLog): unknown =>
    relations.has(other.id) || relations.set(other.id, [other, relationOf(log, other)]);
  const sources = logs.sourcesOf(log);
  sources.forEach(relate);
  const isInDoubt = [...relations.values()].some(
    ([source, { kind }]) => kind !== 'one log' || liesWithin(source.span, log.span),
  );
  if (isInDoubt) logs.contemporariesOf(log).forEach(relate);
  for (const source of sources) {
    const isShared = relations.get(source.id)?.[1].kind === 'one log' && liesWithin(source.span, log.span);
    if (isShared && isTakenByAnother(logs, source, log, relations))
      relations.set(source.id, [source, { kind: 'two logs' }]);
  }
  return relations;
}

/** Returns a function that uses up one of the lines that stand for requests of this log, or says that none is left. */
function supplyOf(inCommon: readonly Fingerprints[]): (fingerprint: number) => boolean {
  const used = new Map<number, number>();
  return (fingerprint) => {
    const count = inCommon.reduce((sum, lines) => sum + lines.count(fingerprint), 0);
    const needed = (used.get(fingerprint) ?? 0) + 1;
    if (needed <= count) used.set(fingerprint, needed);
    return needed <= count;
  };
}

function copy(
  session: WriteSession,
  log: StoredLog,
  chunk: Chunk,
  indexes: number[],
  others: StoredLog[],
): ChunkCopies {
  const isTwin = (line: number): boolean => others.some((other) => other.hashAt(line) === log.hashAt(line));
  const last = indexes.sort((a, b) => a - b).findLast((index) => isTwin(chunk.first_line + index));
  if (last !== undefined) markTwin(session.db, log.chunks, chunk.id, last + 1);
  return { ...copyRepeats(session, chunk, indexes), chunk };
}

/** Gives a row to each of a log's repeats that is a request of its own, because no part of the same log has it. */
export function copyOwnRequests(session: WriteSession, logs: StoredLogs, log: StoredLog): OwnRequests {
  // A log that has brought nothing new is a copy of what is stored, however it was put together.
  if (!log.hasRequests) return NONE;
  const relations = relationsOf(logs, log);
  const others = [...relations.values()].map(([other]) => other);
  const isOneWith = (id: number): boolean => relations.get(id)?.[1].kind === 'one log';
  const repeatsIn = (chunk: Chunk, inDoubt: boolean): number[] =>
    [...logs.linesBySource(chunk, 'repeats')].flatMap(([id, indexes]) => (isOneWith(id) !== inDoubt ? indexes : []));
  const chunks = others.every(({ id }) => isOneWith(id))
    ? []
    : log.chunks.filter((chunk) => repeatsIn(chunk, true).length > 0);
  // A larger log answers for the lines of its parts.
  if (chunks.length === 0 || others.some((other) => isOneWith(other.id) && other.hasRequests && isPartOf(log, other)))
    return NONE;
  const inCommon = [...relations.values()].map(([other, relation]) => requestsInCommon(log, other, relation));
  const use = supplyOf(inCommon);
  const unsupplied = (chunk: Chunk, inDoubt: boolean): number[] =>
    repeatsIn(chunk, inDoubt).filter((index) => !use(log.linesOf(chunk).fingerprints[index]));
  // The repeats that are beyond doubt use up their lines first.
  for (const chunk of chunks) unsupplied(chunk, false);
  const copied = chunks.flatMap((chunk) => {
    const indexes = unsupplied(chunk, true);
    return indexes.length === 0 ? [] : copy(session, log, chunk, indexes, others);
  });
  logs.noteChange(log);
  return { copied, different: [...relations].flatMap(([id, [, { kind }]]) => (kind === 'two logs' ? id : [])) };
}
