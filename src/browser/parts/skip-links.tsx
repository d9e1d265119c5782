import type { JSX } from 'preact';
import { focusOn } from '../state/focus.js';

const TARGETS = { timeline: 'main [role=slider]', content: 'main' };

/** The first stops of the Tab key, which show only when it reaches them. */
export function SkipLinks(): JSX.Element {
  const skipTo = (selector: string): void => {
    const target = document.querySelector<HTMLElement>(selector);
    if (target) focusOn(target, false);
  };
  return (
    <>
      {Object.entries(TARGETS).map(([name, selector]) => (
        <button type="button" key={name} class={`button skip to-${name}`} onClick={() => skipTo(selector)}>
          Skip to the {name}
        </button>
      ))}
    </>
  );
}
