import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { closing, DRAWERS, type DrawerName } from '../../components/address.js';
import { IconButton } from '../../components/icon.js';
import { useScreen } from '../state/screen.js';
import { go } from '../state/url-state.js';
import { Notices } from './notices.js';

interface DrawerProps {
  /** The parameter in the URL that opens it. */
  readonly name: DrawerName;
  readonly title: string;
  readonly tools?: ComponentChildren;
  readonly children: ComponentChildren;
}

/** A sheet over the side of the screen. The browser keeps the focus in it, and gives it back afterwards. */
export function Drawer({ name, title, tools, children }: DrawerProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const close = (): void => go(closing(name));
  const { address, live } = useScreen();
  const isOnTop = DRAWERS.findLast((each) => address.get(each)) === name;
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog
      class={`drawer ${name}-drawer`}
      ref={dialog}
      aria-label={title}
      onCancel={close}
      onPointerDown={({ target }) => target === dialog.current && close()}
    >
      <div>
        <div class="head">
          <h2>{title}</h2>
          {tools}
          <IconButton name="close" label="Close" onClick={close} />
        </div>
        {children}
        {/* Nothing outside a drawer can lie over it, or be pressed. */}
        {isOnTop && <Notices live={live} />}
      </div>
    </dialog>
  );
}
