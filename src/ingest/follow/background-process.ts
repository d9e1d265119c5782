import { setTimeout as sleep } from 'node:timers/promises';
import { LogsieveError } from '../../errors.js';
import { STDIN } from '../../input/sources.js';
import { writing } from '../../store/sessions/session.js';
import { answerCalls } from '../../threads/answer-calls.js';
import type { SendPiece } from '../../threads/remote.js';
import { importPaths } from '../run/import-paths.js';
import type { ImportSummary } from '../summary.js';
import { guessNotes, rejectedNote, withoutAdviceForDatabase } from '../summary-notes.js';
import type { BackgroundJob, BackgroundMethods, ImportEvent } from './background-import.js';
import { Follower, POLL_MS } from './follower.js';

/* The child process of a background import. It never waits for its parent, which may be stalled. */

/** Long enough for the first lines of a slow pipe to be stored. */
const FIRST_LINES_MS = 1200;

const finishing = new AbortController();
const sentNotes = new Set<string>();
let notedRejects = 0;
let sentProblems = '';
let send: SendPiece<ImportEvent>;

function note(message: string): void {
  if (!sentNotes.has(message)) void send({ kind: 'note', message: withoutAdviceForDatabase(message) });
  sentNotes.add(message);
}

/** A log in the wrong format must not look like a quiet log. The note is repeated each time the count has doubled. */
function noteRejected(counts: Pick<ImportSummary, 'files' | 'rejected'>): void {
  if (counts.rejected === 0 || counts.rejected < 2 * notedRejects) return;
  notedRejects = counts.rejected;
  note(rejectedNote(counts));
}

function sendProblems(counts: Pick<ImportSummary, 'files' | 'rejected'>, ofFiles: readonly string[] = []): void {
  const problems = [...ofFiles, ...(counts.rejected > 0 ? [rejectedNote(counts)] : [])];
  if (problems.join() !== sentProblems) void send({ kind: 'problems', problems });
  sentProblems = problems.join();
}

async function readStream({ options }: BackgroundJob): Promise<void> {
  await writing(options.db, { create: true }, () => {});
  const timer = setTimeout(() => void send({ kind: 'ready' }), FIRST_LINES_MS);
  const summary = await importPaths([STDIN], {
    ...options,
    signal: finishing.signal,
    onProgress: ({ rejected }) => {
      noteRejected({ files: [], rejected });
      sendProblems({ files: [], rejected });
    },
  }).finally(() => clearTimeout(timer));
  const failed = summary.files.find(({ problem }) => problem);
  sendProblems(summary);
  if (summary.rejected > 0) note(rejectedNote(summary));
  [...guessNotes(summary), ...summary.warnings].forEach(note);
  if (failed) throw new LogsieveError(`${failed.file}: ${failed.problem}`);
}

function followFiles({ paths, options }: BackgroundJob): Promise<void> {
  return writing(options.db, { create: true }, async (session) => {
    const firstProblems: string[] = [];
    let onProblem = (message: string): unknown => firstProblems.push(message);
    const follower = new Follower(session, paths, { ...options, onProblem: (message) => onProblem(message) });
    await follower.poll();
    const { summary } = follower;
    // After a rotation it is right to wait for a file. At the start, waiting would only hide a wrong path or format.
    if (firstProblems.length > 0 && summary.files.every(({ problem }) => problem))
      throw new LogsieveError(firstProblems.join('\n').replaceAll(' Still watching for it.', ''));
    onProblem = note;
    firstProblems.forEach(note);
    for (let isFirst = true; !finishing.signal.aborted; isFirst = false) {
      guessNotes(summary).forEach(note);
      noteRejected(summary);
      sendProblems(summary, follower.problems);
      if (isFirst) void send({ kind: 'ready' });
      await sleep(POLL_MS);
      await follower.poll();
    }
    await follower.poll(true);
    await follower.close();
  });
}

// A terminal sends these signals to the whole process group. The parent decides what they mean.
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => {});

answerCalls<BackgroundMethods>({
  run(job, sendEvent) {
    send = sendEvent;
    return job.paths[0] === STDIN ? readStream(job) : followFiles(job);
  },
  finish: () => finishing.abort(),
});
