import type { ComponentChildren, JSX } from 'preact';
import type { Change } from './address.js';
import { useSurface } from './surface.js';

interface LinkProps {
  readonly to: readonly Change[];
  readonly class?: string;
  readonly title?: string;
  readonly tabIndex?: number;
  readonly 'aria-current'?: 'page' | undefined;
  readonly children: ComponentChildren;
}

/** A link to another state of the explorer, and plain text on the static page. Nothing here can link anywhere else. */
export function Link({ to, ...rest }: LinkProps): JSX.Element {
  const { navigation } = useSurface();
  if (!navigation) return <span class={rest.class}>{rest.children}</span>;
  const follow = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    navigation.go(...to);
  };
  return <a href={navigation.urlOf(...to)} onClick={follow} {...rest} />;
}

/** As a link, but a button: for what narrows or opens something within a view. */
export function Action({ to, ...rest }: LinkProps): JSX.Element {
  const { navigation } = useSurface();
  if (!navigation) return <span class={rest.class}>{rest.children}</span>;
  return <button type="button" onClick={() => navigation.go(...to)} {...rest} />;
}

/** For controls that would mean nothing as text. The static page shows `otherwise` in their place. */
export function InExplorer(props: { children: ComponentChildren; otherwise?: ComponentChildren }): JSX.Element {
  return <>{useSurface().navigation ? props.children : props.otherwise}</>;
}
