import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { PageRequest } from '../reports/page/page-data.js';

/** How much of the report there is room for. */
export interface Room {
  readonly mostRows: number;
  /** The most rows that a list holds for each further measure that it can be sorted by. */
  readonly mostResortedRows: number;
  /** Clients in triage, apart from those of high severity. */
  readonly mostSuspects: number;
  readonly mostFindings: number;
  readonly mostCharacters: number;
  /** Whether each row holds its whole command. If not, the script puts it together when the row is opened. */
  readonly spellsCommands: boolean;
}

export interface Page extends PageRequest, Room {}

export const PageContext = createContext<Page | undefined>(undefined);

export function usePage(): Page {
  return useContext(PageContext) as Page;
}

/** `2026-11-01 08:15` from an ISO time. */
export function shortTime(iso: unknown): string {
  return String(iso).slice(0, 16).replace('T', ' ');
}
