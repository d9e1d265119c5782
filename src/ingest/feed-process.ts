import { setTimeout as sleep } from 'node:timers/promises';
import { errorMessage, LogsieveError, UsageError } from '../errors.js';
import { STDIN } from '../input/sources.js';
import { writing } from '../store/sessions/session.js';
import type { FeedNews, FeedOrder } from './feed.js';
import { Follower, POLL_MS } from './follow.js';
import { importLogs } from './import-logs.js';
import { choiceNotes, rejectedNote, withoutAdviceForDatabase } from './reading-notes.js';
import type { ImportSummary } from './summary.js';

/* The process that feed.ts starts. It imports until its input ends, it is told to finish, or it is killed. */

/** Long enough for the first lines of a slow pipe to be stored. */
const FIRST_LINES_MS = 1200;

function send(news: FeedNews): Promise<void> {
  return new Promise((resolve) => process.send?.(news, undefined, undefined, () => resolve()));
}

const told = new Set<string>();
let toldRejected = 0;

function note(message: string): void {
  if (!told.has(message)) void send({ note: withoutAdviceForDatabase(message) });
  told.add(message);
}

/** A log in the wrong format must not look like a quiet one. Waiting for the count to double keeps this rare. */
function noteRejected(counts: Pick<ImportSummary, 'files' | 'rejected'>): void {
  if (counts.rejected === 0 || counts.rejected < 2 * toldRejected) return;
  toldRejected = counts.rejected;
  note(rejectedNote(counts));
}

async function readStream({ options }: FeedOrder, signal: AbortSignal): Promise<void> {
  await writing(options.db, { create: true }, () => {});
  const timer = setTimeout(() => void send({ isReady: true }), FIRST_LINES_MS);
  const summary = await importLogs([STDIN], {
    ...options,
    signal,
    onProgress: ({ rejected }) => noteRejected({ files: [], rejected }),
  });
  clearTimeout(timer);
  const failed = summary.files.find(({ problem }) => problem);
  if (summary.rejected > 0) note(rejectedNote(summary));
  [...choiceNotes(summary), ...summary.warnings].forEach(note);
  if (failed) throw new LogsieveError(`${failed.file}: ${failed.problem}`);
}

function followFiles({ paths, options }: FeedOrder, signal: AbortSignal): Promise<void> {
  return writing(options.db, { create: true }, async (session) => {
    const early: string[] = [];
    let onProblem = (message: string): unknown => early.push(message);
    const follower = new Follower(session, paths, { ...options, onProblem: (message) => onProblem(message) });
    await follower.poll();
    const { summary } = follower;
    // Waiting for a file is right after a rotation. At the start it would only hide a slip in the path or the format.
    if (early.length > 0 && summary.files.every(({ problem }) => problem))
      throw new LogsieveError(early.join('\n').replaceAll(' Still watching for it.', ''));
    onProblem = note;
    early.forEach(note);
    for (let isFirst = true; !signal.aborted; isFirst = false) {
      choiceNotes(summary).forEach(note);
      noteRejected(summary);
      if (isFirst) await send({ isReady: true });
      await sleep(POLL_MS);
      await follower.poll();
    }
    await follower.poll(true);
    await follower.close();
  });
}

// A terminal sends these to the whole group, and it is for the parent to decide what they mean.
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => {});
process.on('disconnect', () => process.exit());
process.once('message', async (order: FeedOrder) => {
  const finishing = new AbortController();
  process.once('message', () => finishing.abort());
  try {
    await (order.paths[0] === STDIN ? readStream : followFiles)(order, finishing.signal);
    await send({ hasEnded: true });
  } catch (error) {
    await send({ failure: errorMessage(error), isUsage: error instanceof UsageError });
  }
});
