import { renewFindings, rulesFor } from '../../analysis/freshness.js';
import { LogsieveError } from '../../errors.js';
import { checked, checkedArgument, count } from '../../options.js';
import { isReread, lastRun, runState } from '../../store/chunks/runs.js';
import { eraseDeleted } from '../../store/removal/erase.js';
import { removeRun, removeUnusedValues } from '../../store/removal/removal.js';
import { writing } from '../../store/sessions/session.js';
import type { WaitOptions } from '../../store/sqlite/waiting.js';
import { databasePath, type Settings, WAIT } from '../source/settings.js';

export type UndoResult = { readonly run: number; readonly removed: number };

export async function undoRun(settings: Settings, which: number | 'last', given?: WaitOptions): Promise<UndoResult> {
  const run = which === 'last' ? which : checkedArgument(count, which, 'run');
  return writing(databasePath(settings), checked(WAIT, given), (session) => {
    const id = run === 'last' ? lastRun(session.db) : run;
    const state = id === undefined ? undefined : runState(session.db, id);
    if (id === undefined || state === undefined || state === 'undone') {
      const numbered = state ? `Run ${run} is already undone` : `There is no import run ${run}`;
      throw new LogsieveError(
        `${run === 'last' ? 'There is no import run to undo' : numbered}. "logsieve status" lists the runs.`,
      );
    }
    const rules = rulesFor(session.db, settings.rules);
    session.begin();
    const removed = removeRun(session.db, id);
    removeUnusedValues(session.db);
    renewFindings(session, rules);
    eraseDeleted(session, { rewrite: false });
    if (isReread(session.db, id))
      settings.onNote?.(
        `Run ${id} read known lines again, and that stays. To go back, reread them with the earlier options.`,
      );
    return { run: id, removed };
  });
}
