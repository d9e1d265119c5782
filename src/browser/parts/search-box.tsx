import type { JSX, RefObject } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { setting } from '../../components/address.js';
import { Icon } from '../../components/icon.js';
import { useScreen } from '../state/screen.js';
import { amend, changed, go } from '../state/url-state.js';

interface SearchBoxProps {
  /** Its name in the URL. */
  readonly name: string;
  readonly label: string;
  readonly input: RefObject<HTMLInputElement | null>;
  onBlur?(): void;
}

const TYPING_MS = 400;

/** Asks the server after a pause in typing, or at once on Enter. Either way, a search is one step of Back. */
export function SearchBox({ name, label, input, onBlur }: SearchBoxProps): JSX.Element {
  const given = useScreen().address.get(name) ?? '';
  const [typed, setTyped] = useState(given);
  const timer = useRef<number>(undefined);
  /** The URL that this search has led to so far. */
  const reached = useRef<string>(undefined);
  const search = (text: string, isFinished = false): void => {
    clearTimeout(timer.current);
    // The box takes the place of a --search that the server was started with.
    const change = setting({ [name]: text.trim(), ...(name === 'q' && { search: undefined }) });
    const isNew = changed(change) !== changed();
    if (isNew) (reached.current === changed() ? amend : go)(change);
    if (isNew || isFinished) reached.current = isFinished ? undefined : changed();
  };
  useLayoutEffect(() => setTyped((text) => (text.trim() === given ? text : given)), [given]);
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
        onFocus={() => {
          reached.current = undefined;
        }}
        onBlur={onBlur}
        onKeyDown={({ key, currentTarget }) => key === 'Enter' && search(currentTarget.value, true)}
        onInput={({ currentTarget: { value } }) => {
          setTyped(value);
          clearTimeout(timer.current);
          timer.current = window.setTimeout(() => search(value), TYPING_MS);
        }}
      />
    </label>
  );
}
