import type { JSX } from 'preact';
import { IconButton } from '../../components/icon.js';
import { shortened, visible } from '../../components/wording.js';
import type { Failure } from '../state/api.js';
import type { Live } from '../state/live.js';

const FAILURES: Readonly<Record<number, string>> = {
  0: 'The server is gone. What you see may be out of date. This page keeps trying to reach it.',
  401: 'The server was restarted, and has a new token. Open the URL that it printed.',
};

/** A followed directory can have a problem for each of its files. */
const MOST_PROBLEMS = 3;

export function Trouble({ failure }: { failure: Failure }): JSX.Element {
  return (
    <p class="notice trouble" role="alert">
      {FAILURES[failure.status] ?? visible(failure.message)}
    </p>
  );
}

/** Why the screen may be out of date. They float over it, so that nothing moves when one comes. */
export function Notices({ live }: { live: Live }): JSX.Element {
  const { failure, newProblems, isBehind } = live;
  return (
    <div class="notices" aria-live="polite">
      {isBehind && !failure && (
        <button type="button" class="pill" onClick={live.catchUp}>
          New data: refresh
        </button>
      )}
      {newProblems.length > 0 && !failure && (
        <div class="notice" role="alert">
          <div>
            {newProblems.slice(0, MOST_PROBLEMS).map((problem) => (
              <p key={problem}>{shortened(problem)}</p>
            ))}
            {newProblems.length > MOST_PROBLEMS && <p>The server has printed the others.</p>}
          </div>
          <IconButton name="close" label="Dismiss" onClick={live.dismissProblems} />
        </div>
      )}
      {failure && <Trouble failure={failure} />}
    </div>
  );
}
