import type { JSX, RefObject } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { setting } from '../../components/address.js';
import { Icon } from '../../components/icon.js';
import { useScreen } from '../state/screen.js';
import { go } from '../state/url-state.js';

interface SearchBoxProps {
  /** Its name in the URL. */
  readonly name: string;
  readonly label: string;
  readonly input: RefObject<HTMLInputElement | null>;
  onBlur?(): void;
}

const TYPING_MS = 400;

/** Asks the server after a pause in typing, or at once on Enter. */
export function SearchBox({ name, label, input, onBlur }: SearchBoxProps): JSX.Element {
  const given = useScreen().address.get(name) ?? '';
  const [typed, setTyped] = useState(given);
  const timer = useRef<number>(undefined);
  const search = (text: string): void => {
    clearTimeout(timer.current);
    // The box takes the place of a --search that the server was started with.
    go(setting({ [name]: text, ...(name === 'q' && { search: undefined }) }));
  };
  useLayoutEffect(() => setTyped(given), [given]);
  useEffect(() => () => clearTimeout(timer.current), []);
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        ref={input}
        aria-label={label}
        placeholder={label}
        spellcheck={false}
        autocapitalize="off"
        maxLength={1000}
        value={typed}
        onBlur={onBlur}
        onKeyDown={({ key, currentTarget }) => key === 'Enter' && search(currentTarget.value)}
        onInput={({ currentTarget: { value } }) => {
          setTyped(value);
          clearTimeout(timer.current);
          timer.current = window.setTimeout(() => search(value), TYPING_MS);
        }}
      />
    </label>
  );
}
