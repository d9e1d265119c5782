import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Change } from './address.js';

/** What the components are shown on: the explorer, or the static page. */
export interface Surface {
  /** The name of each status code. */
  readonly statuses: Readonly<Record<string, string | undefined>>;
  /** Only the explorer has other states to go to. */
  readonly navigation?: {
    urlOf(...changes: Change[]): string;
    go(...changes: Change[]): void;
  };
}

export const SurfaceContext = createContext<Surface>({ statuses: {} });

export function useSurface(): Surface {
  return useContext(SurfaceContext);
}
