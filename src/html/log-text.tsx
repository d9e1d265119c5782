import type { ComponentChildren, JSX } from 'preact';
import { visible } from '../components/wording.js';
import { groupDigits } from '../text/numbers.js';
import { usePage } from './context.js';

/** Text from the log, cut only if it is longer than the page can afford. */
export function LogText({ value }: { value: unknown }): JSX.Element {
  const { mostCharacters } = usePage();
  const text = String(value ?? '-');
  if (text.length <= mostCharacters) return <bdi>{visible(text)}</bdi>;
  const kept = text.slice(0, mostCharacters).replace(/[\ud800-\udbff]$/, '');
  return (
    <>
      <bdi>{visible(kept)}</bdi>
      <i class="about">… {groupDigits(text.length - kept.length)} more characters</i>
    </>
  );
}

export function Command({ text }: { text: string | undefined }): JSX.Element | null {
  return text ? <code class="command">{text}</code> : null;
}

interface OpeningProps {
  readonly value: unknown;
  /** With `''` the script supplies it. */
  readonly command: string | undefined;
  /** Words after the value. */
  readonly children?: ComponentChildren;
}

/** A value that opens to the command which lists its requests. */
export function Opening({ value, command, children }: OpeningProps): JSX.Element {
  const { mostCharacters } = usePage();
  const face = (
    <>
      <LogText value={value} />
      {children}
    </>
  );
  if (command === undefined || String(value).length > mostCharacters) return <div>{face}</div>;
  return (
    <details>
      <summary>{face}</summary>
      <Command text={command} />
    </details>
  );
}
