import type { JSX } from 'preact';
import { setting } from '../../components/address.js';
import { useScreen } from '../state/screen.js';
import { go } from '../state/url-state.js';

interface SegmentsProps {
  /** Its name in the URL. */
  readonly name: string;
  readonly label: string;
  /** The words for each value. The empty value is the usual one, and is left out of the URL. */
  readonly choices: Readonly<Record<string, string>>;
}

/** A few choices side by side. */
export function Segments({ name, label, choices }: SegmentsProps): JSX.Element {
  const chosen = useScreen().address.get(name) ?? '';
  return (
    <fieldset class="segments" aria-label={label}>
      {Object.entries(choices).map(([value, words]) => (
        <button
          type="button"
          key={value}
          aria-pressed={value === chosen}
          onClick={() => go(setting({ [name]: value }))}
        >
          {words}
        </button>
      ))}
    </fieldset>
  );
}
