import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { renewFindings, rulesFor } from '../../analysis/freshness.js';
import { chunksToPush, forgetPushes, type PendingChunk, recordSending, recordSent } from '../../store/pushes/pushes.js';
import { pendingWithdrawals, recordPurge, recordWithdrawals } from '../../store/pushes/withdrawals.js';
import { type WriteOptions, type WriteSession, writing } from '../../store/sessions/session.js';
import { WriteLock } from '../../store/sessions/write-lock.js';
import type { Database } from '../../store/sqlite/database.js';
import { saveSetting, setting } from '../../store/sqlite/settings.js';
import type { CustomRule } from '../../triage/rule-set.js';
import { addReportFunctions } from '../sqlite/functions.js';
import { type ClickHouseOptions, Connection } from './connection.js';
import { judgedBy } from './engine.js';
import { Inserter } from './pushing/inserter.js';
import { inspectLayout, type Layout } from './schema/layout.js';
import { findPredecessors, recordOverlaps, savedPredecessors, savePredecessors } from './pushing/predecessors.js';
import { purge } from './pushing/purge.js';
import { EncodedRows, RowEncoder } from './pushing/rows.js';
import { setUp, writableLayout } from './schema/set-up.js';
import { compare, showsSameLogs, withdrawShared } from './pushing/duplicates.js';
import { withdraw } from './pushing/withdraw.js';

export interface PushOptions extends ClickHouseOptions, WriteOptions {
  readonly cluster?: string;
  /** The HTTP addresses of the other shards, for creating their tables and erasing rows where ON CLUSTER does not work. */
  readonly shards?: readonly string[];
  /** Sends everything, whatever was sent before. */
  readonly all?: boolean;
  readonly rules?: readonly CustomRule[];
  readonly onProgress?: (sent: number, total: number) => void;
}

export type PushResult = { readonly destination: string; readonly sent: number; readonly withdrawn: number };

/** Chunks are sent together up to about this many requests, since every insert costs the server a part to merge. */
const BATCH_REQUESTS = 15_000;
const BATCH_CHUNKS_BYTES = 6 * 2 ** 20;
/** Lets an insert get under way before encoding takes up the thread. */
const HEAD_START_MS = 5;
/** A push runs from cron, so it waits out a server's restart. */
const BACK_OFF_MS = [250, 500, 1000, 2000, 4000, 8000];

/** Runs a few writes as the only writer. Nothing is locked while a push waits for the server, so imports go on. */
type InTurn = <Result>(write: () => Result) => Promise<Result>;

/** Follows the clock, so that a rebuilt database outranks its old self, and never goes back. */
function nextVersion(db: Database): number {
  const version = Math.max(Date.now() * 1000, Number(setting(db, 'push-version') ?? 0) + 1);
  saveSetting(db, 'push-version', version);
  return version;
}

function* inBatches(chunks: readonly PendingChunk[]): Generator<PendingChunk[]> {
  let [batch, requests, bytes] = [[] as PendingChunk[], 0, 0];
  for (const chunk of chunks) {
    batch.push(chunk);
    requests += chunk.requests;
    bytes += chunk.length;
    if (requests < BATCH_REQUESTS && bytes < BATCH_CHUNKS_BYTES) continue;
    yield batch;
    [batch, requests, bytes] = [[], 0, 0];
  }
  if (batch.length > 0) yield batch;
}

/** While the server takes one batch, the next is encoded. */
async function send(
  db: Database,
  inTurn: InTurn,
  connection: Connection,
  layout: Layout,
  origin: string,
  onProgress: PushOptions['onProgress'],
): Promise<number> {
  const pending = chunksToPush(db, connection.name);
  const total = pending.reduce((sum, { requests }) => sum + requests, 0);
  const encoder = new RowEncoder(db);
  const inserter = new Inserter(connection, layout, encoder.columns);
  const buffers = [new EncodedRows(), new EncodedRows()];
  let sent = 0;
  let finishLast = async (): Promise<void> => {};
  for (const batch of inBatches(pending)) {
    const ids = batch.map(({ id }) => id);
    const [chunks, version] = await inTurn(() => {
      recordOverlaps(db, connection.name, ids);
      return [recordSending(db, connection.name, ids), nextVersion(db)] as const;
    });
    const [rows] = buffers.reverse();
    rows.clear();
    // If an import has come between, the rows are newer than recorded, and are sent again next time.
    const encode = db.transaction((chunk: PendingChunk) => {
      const stamp = { judgedBy: judgedBy(String(setting(db, 'rules'))), origin, version };
      encoder.encode(chunk, stamp, rows);
    });
    for (const chunk of chunks) {
      encode(chunk);
      await nextTurn();
    }
    await finishLast();
    const inserted = inserter.insert(rows);
    // A failure is met when it is awaited below.
    inserted.catch(() => {});
    await Promise.race([inserted, sleep(HEAD_START_MS)]);
    finishLast = async () => {
      await inserted;
      await inTurn(() => recordSent(db, connection.name, chunks));
      sent += rows.ends.length;
      onProgress?.(sent, Math.max(sent, total));
    };
  }
  await finishLast();
  return sent;
}

/** Withdraws the rows that we have sent anew from any database that this one was rebuilt from. Returns how many. */
async function supersede(db: Database, inTurn: InTurn, connection: Connection, origin: string): Promise<number> {
  const predecessors = new Set(savedPredecessors(db, connection.name));
  const save = (): Promise<void> => inTurn(() => savePredecessors(db, connection.name, [...predecessors]));
  let withdrawn = 0;
  for (const predecessor of [...predecessors].filter(({ isDue }) => isDue)) {
    // A layout's conditions hold a replica only to the inserts from before it was inspected.
    const layout = await inspectLayout(connection);
    const comparison = await compare(connection, layout, origin, predecessor);
    if (!comparison) {
      predecessors.delete(predecessor);
    } else if (predecessor.hasSameLogs || (await showsSameLogs(connection, comparison))) {
      predecessor.hasSameLogs = true;
      await save();
      withdrawn += await withdrawShared(connection, layout, comparison);
    }
    predecessor.isDue = false;
    await save();
  }
  return withdrawn;
}

async function pushFrom(
  session: WriteSession,
  servers: readonly Connection[],
  options: PushOptions,
): Promise<PushResult> {
  const { db } = session;
  const [connection] = servers;
  const inTurn: InTurn = (write) => session.inTurn(options, write);
  const origin = setting(db, 'origin') ?? randomUUID();
  saveSetting(db, 'origin', origin);
  renewFindings(session, rulesFor(db, options.rules));
  session.release();
  addReportFunctions(db, undefined, { valuesRepeat: false });
  const layout = await writableLayout(connection, options.cluster);
  const isSendingAll = layout.isNew || Boolean(options.all);
  if (isSendingAll) await inTurn(() => forgetPushes(db, connection.name));
  await setUp(servers, layout, isSendingAll);
  if (isSendingAll || !savedPredecessors(db, connection.name)) {
    const predecessors = await findPredecessors(connection, layout, origin);
    await inTurn(() => savePredecessors(db, connection.name, predecessors));
  }
  const [withdrawals, version] = await inTurn(
    () => [pendingWithdrawals(db, connection.name), nextVersion(db)] as const,
  );
  const withdrawn = await withdraw(connection, layout, origin, withdrawals, version);
  await inTurn(() => recordWithdrawals(db, connection.name, withdrawals));
  const sent = await send(db, inTurn, connection, layout, origin, options.onProgress);
  const superseded = await supersede(db, inTurn, connection, origin);
  if (withdrawals.purge) {
    await purge(servers, layout, origin, options.waitMs);
    await inTurn(() => recordPurge(db, connection.name, withdrawals));
  }
  return { destination: connection.name, sent, withdrawn: withdrawn + superseded };
}

/** Makes ClickHouse hold this database's requests. It may be killed or repeated at any point. */
export async function push(path: string, options: PushOptions): Promise<PushResult> {
  const { signal, waitMs = Infinity } = options;
  // The waits double, so each is about as long as all before it together.
  const backOffMs = BACK_OFF_MS.filter((ms) => 2 * ms <= waitMs);
  const connect = (url: string): Connection => new Connection({ ...options, url }, { backOffMs, signal });
  const connections = [options.url, ...(options.shards ?? [])].map(connect);
  // Pushes take turns, since one could withdraw a chunk that the other has yet to deliver.
  const pushing = new WriteLock(path, '-push');
  try {
    return await writing(path, options, async (session) => {
      session.release();
      await pushing.take(options);
      await session.acquire(options);
      // Shards need be named only once, but erasing needs them again.
      const shards = `shards:${connections[0].name}` as const;
      if (connections.length > 1) saveSetting(session.db, shards, JSON.stringify(options.shards));
      else connections.push(...JSON.parse(setting(session.db, shards) ?? '[]').map(connect));
      return pushFrom(session, connections, options);
    });
  } finally {
    pushing.release();
    await Promise.all(connections.map((each) => each.close()));
  }
}
