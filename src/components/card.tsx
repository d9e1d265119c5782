import type { ComponentChildren, JSX } from 'preact';
import { visible } from './wording.js';

/** Says plainly that there is nothing to show, and why. */
export function Empty({ children }: { children: ComponentChildren }): JSX.Element {
  return <p class="state">{children}</p>;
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
  /** A few more words, after the title. */
  readonly about?: string;
  readonly id?: string;
  readonly class?: string;
  /** Beside the title. */
  readonly tools?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function Card({ title, about, id, class: style = '', tools, children }: CardProps): JSX.Element {
  return (
    <section class={`card ${style}`} id={id} aria-label={title}>
      <header>
        <h2>
          {title}
          {about && <small> {about}</small>}
        </h2>
        {tools}
      </header>
      {children}
    </section>
  );
}
