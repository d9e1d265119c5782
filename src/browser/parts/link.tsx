import type { ComponentChildren, JSX } from 'preact';
import { type Change, changed, go } from '../state/url-state.js';

interface LinkProps {
  readonly to: readonly Change[];
  readonly class?: string;
  readonly title?: string;
  readonly 'aria-current'?: 'page' | undefined;
  readonly children: ComponentChildren;
}

/** A link to another state of this page. Nothing here can link anywhere else. */
export function Link({ to, ...rest }: LinkProps): JSX.Element {
  const follow = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(...to);
  };
  return <a href={changed(...to)} onClick={follow} {...rest} />;
}
