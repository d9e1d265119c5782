import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

/** The most rows that the API gives at once. */
const MOST_ROWS = 5000;

const raised = new Map<string, number>();

/** A limit that starts small, and the button that raises it. A list with a name is as long again after Back. */
export function useLimit(first: number, name?: string): [limit: number, button: JSX.Element] {
  const [limit, setLimit] = useState(raised.get(name ?? '') ?? first);
  if (name) raised.set(name, limit);
  const button = (
    <button
      type="button"
      class="button more"
      disabled={limit >= MOST_ROWS}
      onClick={() => setLimit(Math.min(MOST_ROWS, limit * 4))}
    >
      {limit < MOST_ROWS ? 'Show more' : 'The CSV has the rest'}
    </button>
  );
  return [limit, button];
}
