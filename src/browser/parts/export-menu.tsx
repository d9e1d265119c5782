import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Icon } from '../../components/icon.js';
import type { Envelope } from '../../serve/api/route.js';
import type { Asking } from '../state/use-answer.js';
import { Menu } from './menu.js';

/** Text to paste elsewhere, with a button that copies it. */
export function Copyable({ text, label }: { text: string; label: string }): JSX.Element {
  const [outcome, setOutcome] = useState<string>();
  const code = useRef<HTMLElement>(null);
  useEffect(() => setOutcome(undefined), [text]);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome('Copied');
    } catch {
      // Browsers keep the clipboard from pages that came over plain HTTP from another machine.
      if (code.current) getSelection()?.selectAllChildren(code.current);
      setOutcome('Selected: copy it with your keys');
    }
  };
  return (
    <div class="copyable">
      <code ref={code}>{text}</code>
      <button type="button" class="button" aria-live="polite" onClick={copy}>
        <Icon name={outcome ? 'check' : 'copy'} />
        {outcome ?? label}
      </button>
    </div>
  );
}

interface ExportMenuProps {
  readonly title: string;
  readonly asking: Asking<Envelope>;
  /** Further items for the menu. */
  children?(close: () => void): ComponentChildren;
}

/** The command line and the CSV of a view. */
export function ExportMenu({ title, asking, children }: ExportMenuProps): JSX.Element {
  const command = asking.isLoading ? undefined : asking.answer?.command;
  return (
    <Menu face={<Icon name="more" />} class="icon-button" label={`${title}: command line and CSV`}>
      {(close) => (
        <>
          {command && <Copyable text={command} label="Copy command" />}
          <a class="button" href={asking.csvUrl} download>
            <Icon name="download" />
            Download all rows as CSV
          </a>
          {children?.(close)}
        </>
      )}
    </Menu>
  );
}
