import { LRUCache } from 'lru-cache';
import { useContext, useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { AnswerOf, RouteName } from '../../serve/api/routes.js';
import { apiUrl, type Failure, fetchAnswer, type Query } from './api.js';
import { PulseContext } from './live.js';

export interface Asking<Answer> {
  /** While `isLoading`, it is the answer to the question before, if there was one. */
  readonly answer: Answer | undefined;
  /** The URL that `answer` came from. */
  readonly answered: string;
  readonly failure: Failure | undefined;
  readonly isLoading: boolean;
  /** Whether requests have been stored since the answer was asked for. */
  readonly isBehind: boolean;
  readonly csvUrl: string;
  askAgain(): void;
}

interface Outcome<Answer> {
  readonly url: string;
  readonly revision: string;
  readonly answer?: Answer;
  readonly failure?: Failure;
  readonly tookMs: number;
}

const LONGEST_REST_MS = 5000;

/**
 * Recent answers by revision and URL, so that going Back or removing a filter asks nothing. They are kept for only a
 * minute, because a time such as `1h` moves on.
 */
const recent = new LRUCache<string, object>({ max: 200, ttl: 60_000 });

async function recentOrFetched<Name extends RouteName>(
  url: string,
  revision: string,
  signal: AbortSignal,
): Promise<AnswerOf<Name>> {
  const key = `${revision} ${url}`;
  const cached = recent.get(key);
  if (cached) return cached as AnswerOf<Name>;
  const answer = await fetchAnswer<Name>(url, signal);
  recent.set(key, answer);
  return answer;
}

/**
 * Fetches an answer, and fetches again when the question changes. With `followsData`, it also fetches again when new
 * requests are stored, but only once the last answer is in. Otherwise a busy log would never get an answer.
 */
export function useAnswer<Name extends RouteName>(
  name: Name,
  query: Query,
  followsData = true,
): Asking<AnswerOf<Name>> {
  const url = apiUrl(name, query);
  const { shown, returns } = useContext(PulseContext);
  const [outcome, setOutcome] = useState<Outcome<AnswerOf<Name>>>({ url: '', revision: shown, tookMs: 0 });
  const [attempt, setAttempt] = useState(0);
  const revision = useRef(shown);
  revision.current = shown;
  useLayoutEffect(() => {
    const drop = new AbortController();
    const [asked, startedAt] = [{ url, revision: revision.current }, performance.now()];
    const settle = (result: { answer?: AnswerOf<Name>; failure?: Failure }): void => {
      if (drop.signal.aborted) return;
      const tookMs = performance.now() - startedAt;
      // If a refresh fails, the old answer stays on the screen.
      setOutcome((old) => ({ ...asked, tookMs, answer: old.url === url ? old.answer : undefined, ...result }));
    };
    recentOrFetched<Name>(url, asked.revision, drop.signal).then(
      (answer) => settle({ answer }),
      (failure: Failure) => settle({ failure }),
    );
    return () => drop.abort();
  }, [url, attempt]);
  const askAgain = (): void => setAttempt((count) => count + 1);
  const isLoading = outcome.url !== url;
  const isBehind = !isLoading && outcome.revision !== shown;
  const isDue = isBehind && followsData && outcome.failure?.status !== 504;
  useEffect(() => {
    // The slower an answer, the longer the pause before its refresh. That leaves the server time for clicks.
    const timer = isDue ? setTimeout(askAgain, Math.min(outcome.tookMs / 2, LONGEST_REST_MS)) : undefined;
    return () => clearTimeout(timer);
  }, [isDue, outcome]);
  useEffect(() => {
    if (outcome.failure) askAgain();
  }, [returns]);
  return {
    answer: outcome.answer,
    answered: outcome.url,
    failure: isLoading ? undefined : outcome.failure,
    isLoading,
    isBehind,
    csvUrl: apiUrl(name, { ...query, format: 'csv' }),
    askAgain,
  };
}
