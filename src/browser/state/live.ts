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
  catchUp(): void;
}

/** Asks the server again and again whether anything has changed. That also tells when it is gone. */
export function useLive(isLive: boolean): Live {
  const [state, setState] = useState({ shown: '', latest: '', returns: 0, failure: undefined as Failure | undefined });
  useEffect(() => {
    const stop = new AbortController();
    const poll = async (): Promise<void> => {
      const result = await fetchAnswer<'revision'>(apiUrl('revision', {}), stop.signal).catch(
        (error: Failure) => error,
      );
      if (stop.signal.aborted) return;
      setState((old) => {
        if (result instanceof Error) return { ...old, failure: result };
        const latest = result.revision;
        const shown = isLive || !old.shown ? latest : old.shown;
        const isSame = latest === old.latest && shown === old.shown && !old.failure;
        return isSame ? old : { shown, latest, returns: old.returns + (old.failure ? 1 : 0), failure: undefined };
      });
      next(isLive && !(result instanceof Error) ? LIVE_MS : PAUSED_MS);
    };
    // A tab that nobody sees has nothing to refresh.
    const next = (ms: number): unknown =>
      setTimeout(() => stop.signal.aborted || (document.hidden ? next(LIVE_MS) : poll()), ms);
    void poll();
    return () => stop.abort();
  }, [isLive]);
  const { shown, latest, returns, failure } = state;
  const catchUp = (): void => setState((old) => ({ ...old, shown: old.latest }));
  return { shown, returns, failure, isBehind: shown !== latest, catchUp };
}
