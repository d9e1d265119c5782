const STEPS: Readonly<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1 };

/**
 * A list is one stop for the Tab key, or a screen of lists would have hundreds of stops. Within it, the arrow keys move
 * among the buttons of its rows, which are marked `data-row`.
 */
export function moveAmongRows(event: KeyboardEvent): void {
  const row = (event.target as HTMLElement).closest('[data-row]');
  if (!row || !event.key.startsWith('Arrow') || event.altKey) return;
  event.preventDefault();
  const buttonsOf = (each: Element | undefined): HTMLElement[] =>
    each?.matches('button') ? [each as HTMLElement] : [...(each?.querySelectorAll<HTMLElement>('button') ?? [])];
  const rows = [...(event.currentTarget as HTMLElement).querySelectorAll('[data-row]')];
  const column = buttonsOf(row).indexOf(event.target as HTMLElement);
  const step = STEPS[event.key];
  const next = step
    ? buttonsOf(rows[rows.indexOf(row) + step])[column]
    : buttonsOf(row)[column + (event.key === 'ArrowRight' ? 1 : -1)];
  next?.focus();
}
