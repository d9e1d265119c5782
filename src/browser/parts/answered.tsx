import type { ComponentChildren, JSX } from 'preact';
import { visible } from '../../components/wording.js';
import type { Envelope } from '../../serve/api/route.js';
import type { Asking } from '../state/use-answer.js';

interface AnsweredProps<Answer> {
  readonly asking: Asking<Answer>;
  children(answer: Answer): ComponentChildren;
}

/** Shows an answer, or else that it is loading or why it failed. */
export function Answered<Answer extends Envelope>({ asking, children }: AnsweredProps<Answer>): JSX.Element {
  const { answer, failure, isLoading, askAgain } = asking;
  // If the server is gone, one banner says so for the whole page.
  const isFailed = failure && (!answer || (failure.status !== 0 && failure.status !== 401));
  return (
    <div class="answer" aria-busy={isLoading}>
      {isFailed ? (
        <div class="state failed" role="alert">
          <p>{visible(failure.message)}</p>
          <button type="button" class="button" onClick={askAgain}>
            Try again
          </button>
        </div>
      ) : answer ? (
        children(answer)
      ) : (
        <p class="state loading">Loading…</p>
      )}
    </div>
  );
}

/** For views that are read at length, and so never refresh by themselves. */
export function Refresh({ asking }: { asking: Asking<unknown> }): JSX.Element | null {
  if (!asking.isBehind) return null;
  return (
    <button type="button" class="pill" onClick={asking.askAgain}>
      New requests: refresh
    </button>
  );
}
