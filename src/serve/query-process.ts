import { constants, getPriority, setPriority } from 'node:os';
import { errorMessage, LogsieveError, UsageError } from '../errors.js';
import { Logsieve } from '../library/logsieve.js';
import { jsonCell } from '../output/cells.js';
import { writeRecords } from '../output/rows.js';
import { shellCommand } from '../text/shell.js';
import { answerCalls } from '../threads/answer-calls.js';
import type { SendPiece } from '../threads/remote.js';
import { Parameters } from './api/parameters.js';
import { type Asked, type Envelope, Refusal, type Route, type Table } from './api/route.js';
import { ROUTES } from './api/routes.js';
import type { Source } from './api/source.js';
import type { QueryMethods } from './query-pool.js';
import { ViewCache } from './view-cache.js';

/* The child process that answers one request at a time for query-pool.ts. */

/** A download is sent in pieces of about this many characters. */
const PIECE_LENGTH = 256 * 1024;

/** Enough to leave most of a core to the quick queries, and little enough not to starve on a busy machine. */
const NICENESS = 5;

const notes = new Set<string>();
let source: Source;
let core: Logsieve;
let views: ViewCache;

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

/** Sends all pieces but the last, which it returns. */
async function csv({ columns, batches }: Table, send: SendPiece<string>): Promise<string> {
  let text = '';
  const write = async (data: string | Uint8Array): Promise<void> => {
    text += data;
    if (text.length < PIECE_LENGTH) return;
    await send(text);
    text = '';
  };
  await writeRecords({ write, width: Infinity, colour: false, finish() {}, abandon() {} }, 'csv', columns, batches);
  return text;
}

answerCalls<QueryMethods>({
  async open(given) {
    source = given.source;
    core = new Logsieve({ ...source.settings, renewFindings: false, onNote: (note) => notes.add(note) });
    views = new ViewCache(core, !source.settings.clickhouse);
    // The core loads its modules on first use. Without this call, the first click would wait for them.
    await core.revision().catch(() => {});
    if (given.isYielding) setPriority(Math.min(getPriority() + NICENESS, constants.priority.PRIORITY_LOW));
  },

  async answer({ name, query, format, importProblems = [] }, send) {
    const route: Route = ROUTES[name];
    const parameters = new Parameters(query);
    const asked: Asked = { parameters, source, core, importProblems, view: () => views.acquire(parameters.filters()) };
    notes.clear();
    try {
      if (format === 'markdown' && route.markdown) return await route.markdown(asked);
      return format === 'csv' && route.table ? await csv(await route.table(asked), send) : await json(route, asked);
    } catch (error) {
      if (error instanceof Refusal) return { status: error.status, message: error.message };
      const message = error instanceof LogsieveError ? error.message : `logsieve failed: ${errorMessage(error)}.`;
      return { status: error instanceof UsageError ? 400 : 500, message };
    } finally {
      views.release();
    }
  },
});
