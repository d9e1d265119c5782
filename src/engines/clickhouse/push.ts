import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { renewFindings, rulesFor } from '../../analysis/freshness.js';
import { boolean, type Checked, callback, text, texts } from '../../options.js';
import { chunksToPush, forgetPushes, type PendingChunk, recordSending, recordSent } from '../../store/pushes/pushes.js';
import { pendingWithdrawals, recordPurge, recordWithdrawals } from '../../store/pushes/withdrawals.js';
import { type WriteOptions, type WriteSession, writing } from '../../store/sessions/session.js';
import { WriteLock } from '../../store/sessions/write-lock.js';
import type { Database } from '../../store/sqlite/database.js';
import { saveSetting, setting } from '../../store/sqlite/settings.js';
import type { CustomRule } from '../../triage/rule-set.js';
import { addReportFunctions } from '../sqlite/sql/functions.js';
import { backfill } from './pushing/backfill.js';
import { compare, showsSameLogs, withdrawDuplicates } from './pushing/duplicates.js';
import { BATCH_ROWS, Inserter } from './pushing/inserter.js';
import { findPredecessors, recordOverlaps, savedPredecessors, savePredecessors } from './pushing/predecessors.js';
import { purge } from './pushing/purge.js';
import { EncodedRows, RowEncoder } from './pushing/rows.js';
import { withdraw } from './pushing/withdraw.js';
import { inspectLayout, type Layout } from './schema/layout.js';
import { migrate } from './schema/migrate.js';
import { SCHEMA_VERSION } from './schema/migrations.js';
import { setUp, writableLayout } from './schema/set-up.js';
import { judgedBy } from './schema/tables.js';
import { type ClickHouseOptions, Connection } from './server/connection.js';

export const PUSH = {
  /** Spreads the table over the shards and replicas of this cluster. */
  cluster: text,
  /** The HTTP addresses of the other shards, for where ON CLUSTER does not work. */
  shards: texts,
  /** Sends everything, whatever was sent before. */
  all: boolean,
  onProgress: callback<(sent: number, total: number) => void>(),
};

export interface PushJob extends Checked<typeof PUSH>, ClickHouseOptions, WriteOptions {
  readonly rules?: readonly CustomRule[];
}

export type PushResult = { readonly destination: string; readonly sent: number; readonly withdrawn: number };

/** A batch also ends once its log lines are this long, so that long lines do not take too much memory. */
const BATCH_CHUNKS_BYTES = 6 * 2 ** 20;
/** How long an insert gets to start sending before the encoding of the next batch blocks the thread. */
const HEAD_START_MS = 5;
/** A push runs from cron, so it waits out a server's restart. */
const BACK_OFF_MS = [250, 500, 1000, 2000, 4000, 8000];

/** Runs a few writes under the write lock. A push holds no lock while it waits for the server, so imports can go on. */
type WithWriteLock = <Result>(write: () => Result) => Promise<Result>;

/** Versions follow the clock, so that a rebuilt database outranks the one it replaces. They never decrease. */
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
    if (requests < BATCH_ROWS && bytes < BATCH_CHUNKS_BYTES) continue;
    yield batch;
    [batch, requests, bytes] = [[], 0, 0];
  }
  if (batch.length > 0) yield batch;
}

/** Sends the chunks that are new or changed. The next batch is encoded while the server receives the current one. */
async function sendChunks(
  db: Database,
  inTurn: WithWriteLock,
  connection: Connection,
  layout: Layout,
  origin: string,
  onProgress: PushJob['onProgress'],
): Promise<number> {
  const pending = chunksToPush(db, connection.name);
  const total = pending.reduce((sum, { requests }) => sum + requests, 0);
  const encoder = new RowEncoder(db);
  const inserter = new Inserter(connection, layout, encoder.columns, 'RowBinary');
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
    // If an import ran meanwhile, these rows are newer than the record says, and the next push sends them again.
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
    // This only prevents an unhandled rejection. `finishLast` awaits the promise and gets the error.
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

/**
 * Withdraws the rows of earlier databases that duplicate requests which this database has sent. Returns their number.
 */
async function withdrawFromPredecessors(
  db: Database,
  inTurn: WithWriteLock,
  connection: Connection,
  origin: string,
): Promise<number> {
  const predecessors = new Set(savedPredecessors(db, connection.name));
  const save = (): Promise<void> => inTurn(() => savePredecessors(db, connection.name, [...predecessors]));
  let withdrawn = 0;
  for (const predecessor of [...predecessors].filter(({ isDue }) => isDue)) {
    // The layout is read again, because its check of replicas covers only the inserts made before it was read.
    const layout = await inspectLayout(connection);
    const comparison = await compare(connection, layout, origin, predecessor);
    if (!comparison) {
      predecessors.delete(predecessor);
    } else if (predecessor.hasSameLogs || (await showsSameLogs(connection, comparison))) {
      predecessor.hasSameLogs = true;
      await save();
      withdrawn += await withdrawDuplicates(connection, layout, comparison);
    }
    predecessor.isDue = false;
    await save();
  }
  return withdrawn;
}

async function pushFrom(session: WriteSession, servers: readonly Connection[], options: PushJob): Promise<PushResult> {
  const { db } = session;
  const [connection] = servers;
  const inTurn: WithWriteLock = (write) => session.inTurn(options, write);
  const origin = setting(db, 'origin') ?? randomUUID();
  saveSetting(db, 'origin', origin);
  renewFindings(session, rulesFor(db, options.rules));
  session.release();
  addReportFunctions(db, undefined, { valuesRepeat: false });
  const layout = await writableLayout(connection, options.cluster);
  const isSendingAll = layout.isNew || Boolean(options.all);
  if (isSendingAll) await inTurn(() => forgetPushes(db, connection.name));
  // Migrating comes first, because a new replica can create its table only with the columns that the others have.
  await migrate(servers, layout, Boolean(options.shards?.length));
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
  const sent = await sendChunks(db, inTurn, connection, layout, origin, options.onProgress);
  const superseded = await withdrawFromPredecessors(db, inTurn, connection, origin);
  if (withdrawals.purge) {
    await purge(servers, layout, origin, options.waitMs);
    await inTurn(() => recordPurge(db, connection.name, withdrawals));
  }
  const backfilled = `backfilled:${connection.name}` as const;
  if (options.all || setting(db, backfilled) !== String(SCHEMA_VERSION)) {
    // The layout is read again, so that no replica answers that lacks the rows just sent.
    if (!layout.isNew) await backfill(connection, await inspectLayout(connection), options.all ? undefined : origin);
    await inTurn(() => saveSetting(db, backfilled, SCHEMA_VERSION));
  }
  return { destination: connection.name, sent, withdrawn: withdrawn + superseded };
}

/** Makes ClickHouse hold this database's requests. It may be killed or repeated at any point. */
export async function push(path: string, options: PushJob): Promise<PushResult> {
  const { signal, waitMs = Infinity } = options;
  // Each wait is about as long as all earlier waits together, so this keeps their sum within `waitMs`.
  const backOffMs = BACK_OFF_MS.filter((ms) => 2 * ms <= waitMs);
  const connect = (url: string): Connection => new Connection({ ...options, url }, { backOffMs, signal });
  const connections = [options.url, ...(options.shards ?? [])].map(connect);
  // Only one push runs at a time. Otherwise one could withdraw a chunk that the other is still sending.
  const pushing = new WriteLock(path, '-push');
  try {
    return await writing(path, options, async (session) => {
      session.release();
      await pushing.take(options);
      await session.acquire(options);
      // The addresses of shards are remembered, because erasing and migrating need them again.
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
