import type { ComponentChildren, JSX } from 'preact';
import type { Envelope } from '../../serve/api/route.js';
import type { Asking } from '../state/use-answer.js';
import { visible } from '../text/wording.js';

/** Says plainly that there is nothing to show, and why. */
export function Empty({ children }: { children: ComponentChildren }): JSX.Element {
  return <p class="state">{children}</p>;
}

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

export function Notes({ notes }: { notes: readonly string[] | undefined }): JSX.Element {
  return (
    <>
      {notes?.map((note) => (
        <p class="note" key={note}>
          {visible(note)}
        </p>
      ))}
    </>
  );
}

interface CardProps {
  readonly title: string;
  readonly class?: string;
  /** Beside the title. */
  readonly tools?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function Card({ title, class: style = '', tools, children }: CardProps): JSX.Element {
  return (
    <section class={`card ${style}`} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {tools}
      </header>
      {children}
    </section>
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
