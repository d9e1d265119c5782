import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { AnswerOf } from '../../serve/api/routes.js';
import type { Zone } from '../../time/zone.js';
import type { Query } from './api.js';
import type { Live } from './live.js';

export type About = AnswerOf<'about'>;

/** The state that every part of the screen reads. */
export interface Screen {
  readonly about: About;
  readonly zone: Zone;
  readonly address: URLSearchParams;
  /** The URL's filters, as the API takes them. */
  readonly filters: Query;
  readonly live: Live;
}

export const ScreenContext = createContext<Screen | undefined>(undefined);

export function useScreen(): Screen {
  return useContext(ScreenContext) as Screen;
}
