import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

/** The most rows that the API gives at once. */
const MOST_ROWS = 5000;

/** A limit that starts small, and the button that raises it. */
export function useLimit(first: number): [limit: number, button: JSX.Element] {
  const [limit, setLimit] = useState(first);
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
