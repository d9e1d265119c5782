import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Row } from '../../query/question.js';
import type { AnswerOf } from '../../serve/api/routes.js';
import { type Failure, fetchAnswer } from './api.js';

type Page = AnswerOf<'requests'>;

export interface Pages {
  readonly rows: readonly Row[];
  readonly isComplete: boolean;
  readonly failure: Failure | undefined;
  askAgain(): void;
}

/** A first page, and as many after it as it takes to have `wanted` rows. `url` is where the first came from. */
export function usePages(first: Page, url: string, wanted: number): Pages {
  const [loaded, setLoaded] = useState({ first, later: [] as Page[], failure: undefined as Failure | undefined });
  const { later, failure } = loaded.first === first ? loaded : { later: [], failure: undefined };
  const rows = useMemo(() => [first, ...later].flatMap((page) => page.rows), [first, later.length]);
  const { next } = later.at(-1) ?? first;
  const after = rows.length < wanted && !failure ? next : null;
  useEffect(() => {
    if (after === null) return undefined;
    const drop = new AbortController();
    fetchAnswer<'requests'>(`${url}&after=${after}`, drop.signal).then(
      (page) => setLoaded({ first, later: [...later, page], failure: undefined }),
      (error: Failure) => drop.signal.aborted || setLoaded({ first, later, failure: error }),
    );
    return () => drop.abort();
  }, [first, after]);
  return { rows, isComplete: next === null, failure, askAgain: () => setLoaded({ first, later, failure: undefined }) };
}
