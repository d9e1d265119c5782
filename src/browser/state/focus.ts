/*
 * Most actions remove the control that started them: a chip, a row, a whole view. The browser would then drop the focus
 * to the body, and send a keyboard or a screen reader back to the top.
 */

/** Gives the focus to any element, and says whether it took it. */
export function focusOn(element: HTMLElement, preventScroll = true): boolean {
  if (element.tabIndex < 0 && !element.hasAttribute('tabindex')) {
    element.tabIndex = -1;
    element.addEventListener('blur', () => document.hasFocus() && element.removeAttribute('tabindex'), { once: true });
  }
  element.focus({ preventScroll });
  return document.activeElement === element;
}

/** When the focused element goes, the nearest of its containers that is left takes the focus. */
export function keepFocus(): void {
  let trail: HTMLElement[] = [];
  document.addEventListener('focusin', (event) => {
    trail = event.composedPath().filter((each) => each instanceof HTMLElement);
  });
  const rescue = (): void => {
    const [focused, ...containers] = trail;
    if (!focused || (focused.isConnected && !focused.matches(':disabled'))) return;
    if (document.activeElement !== document.body && document.activeElement !== focused) return;
    const near = containers.filter((each) => each.isConnected && each.closest('header, main, dialog'));
    const outermost = [...document.querySelectorAll<HTMLElement>('main, dialog')].reverse();
    [...near, ...outermost].some((each) => focusOn(each));
  };
  new MutationObserver(rescue).observe(document.body, {
    childList: true,
    subtree: true,
    attributeFilter: ['disabled'],
  });
}
