import { on } from 'node:events';
import { endWithParent } from '../engines/sqlite/end-with-parent.js';
import { errorMessage, LogsieveError, UsageError } from '../errors.js';
import { Logsieve } from '../library/logsieve.js';
import { jsonCell } from '../output/cells.js';
import { writeRecords } from '../output/rows.js';
import { shellCommand } from '../text/shell.js';
import { Parameters } from './api/parameters.js';
import { type Asked, type Envelope, Refusal, type Route, type Table } from './api/route.js';
import { ROUTES } from './api/routes.js';
import type { Source } from './api/source.js';
import { KeptView } from './kept-view.js';
import type { Job, Reply } from './query-pool.js';

/* Answers one request at a time for the server, which kills this process if an answer is late or no longer wanted. */

endWithParent();

const inbox = on(process, 'message', { close: ['disconnect'] });

/** The source comes first. After that come jobs, and within a download, a word for each further piece. */
async function received<Message>(): Promise<Message> {
  const { value, done } = await inbox.next();
  return done ? process.exit() : value[0];
}

function reply(message: Reply): void {
  process.send?.(message);
}

const source = await received<Source>();
const notes = new Set<string>();
const core = new Logsieve({ ...source.settings, renewFindings: false, onNote: (note) => notes.add(note) });
const kept = new KeptView(core, !source.settings.clickhouse);

async function json(route: Route, asked: Asked): Promise<string> {
  const { parameters } = asked;
  const answer = await route.answer(asked);
  const own = route.command?.(parameters, answer);
  const envelope: Envelope = {
    command: own && shellCommand(['logsieve', ...own, ...parameters.filterOptions(), ...source.commandOptions]),
    notes: [...notes],
  };
  return jsonCell({ ...answer, ...envelope });
}

const PIECE_LENGTH = 256 * 1024;

/** Sends all but the last piece, each when the browser has taken the one before. */
async function csv({ columns, batches }: Table): Promise<string> {
  let text = '';
  const write = async (data: string | Uint8Array): Promise<void> => {
    text += data;
    if (text.length < PIECE_LENGTH) return;
    reply({ text, isLast: false });
    text = '';
    await received();
  };
  await writeRecords({ write, width: Infinity, colour: false, finish() {}, abandon() {} }, 'csv', columns, batches);
  return text;
}

async function answer({ name, query, isCsv }: Job): Promise<Reply> {
  const route: Route = ROUTES[name];
  const parameters = new Parameters(query);
  const asked: Asked = { parameters, source, core, view: () => kept.take(parameters.filters()) };
  notes.clear();
  try {
    return {
      text: isCsv && route.table ? await csv(await route.table(asked)) : await json(route, asked),
      isLast: true,
    };
  } catch (error) {
    if (error instanceof Refusal) return { status: error.status, error: error.message };
    const message = error instanceof LogsieveError ? error.message : `logsieve failed: ${errorMessage(error)}.`;
    return { status: error instanceof UsageError ? 400 : 500, error: message };
  } finally {
    kept.release();
  }
}

// The core loads its parts when they are first used, which would otherwise be during somebody's click.
await core.revision().catch(() => {});
reply({ text: '', isLast: true });
for (;;) reply(await answer(await received<Job>()));
