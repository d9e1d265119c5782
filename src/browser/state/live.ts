import { createContext } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { apiUrl, type Failure, fetchAnswer } from './api.js';

const LIVE_MS = 400;
/** Often enough to say soon that there is something new, or that the server is gone. */
const PAUSED_MS = 2000;

export interface Pulse {
  /** The revision of the data that the screen is to show. */
  readonly shown: string;
  /** How often the server has come back. Each time, failed questions are asked again. */
  readonly returns: number;
}

export const PulseContext = createContext<Pulse>({ shown: '', returns: 0 });

export interface Live extends Pulse {
  /** Whether the server has a later revision than the one shown. */
  readonly isBehind: boolean;
  readonly failure: Failure | undefined;
  /** Why lines of the followed logs are not arriving. */
  readonly problems: readonly string[];
  /** Those of them that the reader has not put away. */
  readonly newProblems: readonly string[];
  catchUp(): void;
  dismissProblems(): void;
}

interface Heard extends Pulse, Pick<Live, 'failure' | 'problems'> {
  readonly latest: string;
}

/** A problem stays the same while its count grows. */
function kindOf(problem: string): string {
  return problem.replace(/[\d,]+ lines?/, '');
}

/** Asks the server again and again whether anything has changed. That also tells when it is gone. */
export function useLive(isLive: boolean): Live {
  const [state, setState] = useState<Heard>({ shown: '', latest: '', returns: 0, failure: undefined, problems: [] });
  const [dismissed, setDismissed] = useState<readonly string[]>([]);
  useEffect(() => {
    const stop = new AbortController();
    const poll = async (): Promise<void> => {
      const result = await fetchAnswer<'revision'>(apiUrl('revision', {}), stop.signal).catch(
        (error: Failure) => error,
      );
      if (stop.signal.aborted) return;
      setState((old) => {
        if (result instanceof Error) return { ...old, failure: result };
        const { revision: latest, problems } = result;
        const shown = isLive || !old.shown ? latest : old.shown;
        const isSame = latest === old.latest && shown === old.shown && problems.join() === old.problems.join();
        if (isSame && !old.failure) return old;
        return { shown, latest, problems, returns: old.returns + (old.failure ? 1 : 0), failure: undefined };
      });
      next(isLive && !(result instanceof Error) ? LIVE_MS : PAUSED_MS);
    };
    // A tab that nobody sees has nothing to refresh.
    const next = (ms: number): unknown =>
      setTimeout(() => stop.signal.aborted || (document.hidden ? next(LIVE_MS) : poll()), ms);
    void poll();
    return () => stop.abort();
  }, [isLive]);
  const { latest, ...heard } = state;
  const kinds = heard.problems.map(kindOf);
  // A problem that ends and comes back is news again.
  useEffect(() => setDismissed((old) => old.filter((kind) => kinds.includes(kind))), [kinds.join()]);
  return {
    ...heard,
    isBehind: heard.shown !== latest,
    newProblems: heard.problems.filter((problem) => !dismissed.includes(kindOf(problem))),
    catchUp: () => setState((old) => ({ ...old, shown: old.latest })),
    dismissProblems: () => setDismissed(kinds),
  };
}
