import { LINE } from '../../store/chunks/chunk-lines.js';
import type { Chunk } from '../../store/chunks/chunks.js';
import { markTwin } from '../../store/chunks/logs.js';
import { type Copied, copyRepeats } from '../../store/requests/copies.js';
import type { WriteSession } from '../../store/sessions/session.js';
import { isPartOf, type Relation, relationOf } from './relation.js';
import { Fingerprints, type StoredLog } from './stored-log.js';
import type { StoredLogs } from './stored-logs.js';

export type ChunkCopies = Copied & { readonly chunk: Chunk };

export interface OwnRequests {
  readonly copied: readonly ChunkCopies[];
  /** The ids of the logs that are certainly others. */
  readonly different: readonly number[];
}

const NONE: OwnRequests = { copied: [], different: [] };

/** The lines of another log that stand for requests of this one. */
function requestsInCommon(log: StoredLog, other: StoredLog, relation: Relation): Fingerprints {
  if (relation.kind !== 'one log') return relation.kind === 'neighbours' ? relation.overlap : new Fingerprints([]);
  // The repeats of a log that was settled before are sound. Two logs must not each rely on the other's.
  const isSettled = other.id < log.id && other.hasRequests;
  return other.fingerprintsNear(log, (kind) => isSettled || kind !== LINE.repeat);
}

/** Gives a row to each of a log's repeats that is a request of its own, because no part of the same log has it. */
export function copyOwnRequests(session: WriteSession, logs: StoredLogs, log: StoredLog): OwnRequests {
  // A log that has brought nothing new is a copy of what is stored, however it was put together.
  if (!log.hasRequests) return NONE;
  const sources = logs.sourcesOf(log);
  const relations = new Map(sources.map((source) => [source.id, relationOf(log, source)]));
  const isDoubted = (id: number): boolean => relations.get(id)?.kind !== 'one log';
  if (!sources.some(({ id }) => isDoubted(id))) return NONE;
  const others = [...sources, ...logs.contemporariesOf(log).filter(({ id }) => !relations.has(id))];
  // The larger log then answers for these lines.
  if (others.some((other) => other.hasRequests && isPartOf(log, other))) return NONE;
  const inCommon = others.map((other) => {
    const relation = relations.get(other.id) ?? relationOf(log, other);
    relations.set(other.id, relation);
    return requestsInCommon(log, other, relation);
  });
  const used = new Map<number, number>();
  const isLeftOver = (fingerprint: number): boolean => {
    const count = inCommon.reduce((sum, lines) => sum + lines.count(fingerprint), 0);
    const needed = (used.get(fingerprint) ?? 0) + 1;
    if (needed <= count) used.set(fingerprint, needed);
    return needed > count;
  };
  const repeatsIn = (chunk: Chunk, doubted: boolean): number[] =>
    [...logs.linesBySource(chunk, 'repeats')].flatMap(([id, indexes]) => (isDoubted(id) === doubted ? indexes : []));
  const fingerprintsOf = (chunk: Chunk): Uint32Array => log.linesOf(chunk).fingerprints;
  const chunks = log.chunks.filter((chunk) => repeatsIn(chunk, true).length > 0);
  // The repeats that are beyond doubt use up their lines first.
  for (const chunk of chunks) for (const index of repeatsIn(chunk, false)) isLeftOver(fingerprintsOf(chunk)[index]);
  const copied = chunks.flatMap((chunk) => {
    const indexes = repeatsIn(chunk, true).filter((index) => isLeftOver(fingerprintsOf(chunk)[index]));
    return indexes.length === 0
      ? []
      : copy(
          session,
          log,
          chunk,
          indexes.sort((a, b) => a - b),
          others,
        );
  });
  logs.noteChange(log);
  return { copied, different: [...relations].flatMap(([id, { kind }]) => (kind === 'two logs' ? id : [])) };
}

function copy(
  session: WriteSession,
  log: StoredLog,
  chunk: Chunk,
  indexes: number[],
  others: StoredLog[],
): ChunkCopies {
  const isTwin = (line: number): boolean => others.some((other) => other.hashAt(line) === log.hashAt(line));
  const last = indexes.findLast((index) => isTwin(chunk.first_line + index));
  if (last !== undefined) markTwin(session.db, log.chunks, chunk.id, last + 1);
  return { ...copyRepeats(session, chunk, indexes), chunk };
}
