import type { JSX } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';

interface FieldProps {
  readonly label: string;
  readonly name: string;
  readonly defaultValue?: string;
  readonly placeholder?: string;
  readonly required?: boolean;
  /** What is wrong with its text. Each new one takes the focus to the field. */
  readonly mistake: { readonly message: string } | undefined;
}

export function Field({ label, mistake, ...rest }: FieldProps): JSX.Element {
  const [id, input] = [useId(), useRef<HTMLInputElement>(null)];
  useLayoutEffect(() => void (mistake && input.current?.focus()), [mistake]);
  return (
    <>
      <label>
        {label}
        <input
          ref={input}
          spellcheck={false}
          autocapitalize="off"
          aria-invalid={Boolean(mistake)}
          aria-describedby={mistake && id}
          {...rest}
        />
      </label>
      {mistake && (
        <p class="mistake" id={id} role="alert">
          {mistake.message}
        </p>
      )}
    </>
  );
}
