import type { RefObject } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';

/** A touch screen has no pointer, so every element counts as being read. */
const cannotTell = matchMedia('(pointer: coarse)');

/** Whether someone seems to be reading an element: the pointer, the keyboard's focus or a selection is in it. */
export function useIsBeingRead(element: RefObject<HTMLElement | null>): boolean {
  const [isAttended, setAttended] = useState(cannotTell.matches);
  useEffect(() => {
    const stop = new AbortController();
    const update = (): void => {
      const selection = getSelection();
      const isSelected = selection?.type === 'Range' && element.current?.contains(selection.anchorNode);
      setAttended(
        Boolean(cannotTell.matches || isSelected || element.current?.matches(':hover, :has(:focus-visible)')),
      );
    };
    for (const name of ['pointerover', 'pointerout', 'focusin', 'focusout', 'selectionchange'])
      document.addEventListener(name, update, { signal: stop.signal });
    return () => stop.abort();
  }, []);
  return isAttended;
}

/** The latest value, except that while `isHeld`, later answers to the same question go through `merge`. */
export function useHeld<Value>(
  latest: Value,
  question: string,
  isHeld: boolean,
  merge: (shown: Value, latest: Value) => Value = (shown) => shown,
): Value {
  const last = useRef({ value: latest, question });
  const isKept = isHeld && last.current.question === question && last.current.value !== undefined;
  last.current = { value: isKept ? merge(last.current.value, latest) : latest, question };
  return last.current.value;
}
