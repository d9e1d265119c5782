import type { JSX } from 'preact';

const KEPT_END = 16;

/** One line of text. Long paths differ mostly at their end, so a path that does not fit is cut in the middle. */
export function Clipped({ text }: { text: string }): JSX.Element {
  const isPath = text.length > 2 * KEPT_END && /^[!-~]*\/[!-~]*$/.test(text);
  if (!isPath) return <bdi>{text}</bdi>;
  return (
    <bdi class="clipped">
      <span>{text.slice(0, -KEPT_END)}</span>
      {text.slice(-KEPT_END)}
    </bdi>
  );
}
