import type { Filters } from '../../query/filters.js';
import type { Row } from '../../query/question.js';
import type { Dashboard } from './dashboard.js';

/** What the page was asked for. */
export interface PageRequest {
  readonly zoneName: string;
  readonly filters: Filters;
  /** Whether there were further filters, which the page must not show. */
  readonly hasHiddenFilters: boolean;
  /** The arguments that name the data, for the rows' commands. Undefined if none can. */
  readonly sourceArguments: readonly string[] | undefined;
  /** Exact times, so that a command selects the same requests on any later day. */
  readonly periodArguments: readonly string[];
  readonly rejected: readonly Readonly<Record<string, unknown>>[] | undefined;
  /** Why triage is absent, if it is. */
  readonly triageProblem: string | undefined;
}

export interface History {
  /** One for each month. */
  readonly rows: readonly Row[];
  readonly notes: readonly string[];
  readonly prunedUntil: string | null;
}

/** All that a page may show. */
export interface PageData {
  readonly dashboard: Dashboard;
  readonly request: PageRequest;
  /** Undefined where it would only repeat the totals. */
  readonly history: History | undefined;
}
