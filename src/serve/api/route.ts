import type { Logsieve } from '../../library/logsieve.js';
import type { RequestsView } from '../../library/reporting/requests-view.js';
import type { Fields } from '../../output/rows.js';
import type { Parameters } from './parameters.js';
import type { Source } from './source.js';

/** What a route answers from. It runs in a query process. */
export interface Asked {
  readonly parameters: Parameters;
  readonly source: Source;
  readonly core: Logsieve;
  /** What keeps lines of the followed logs from being stored just now. */
  readonly importProblems: readonly string[];
  /** The requests that the filters select. The questions of one screen share it. */
  view(): Promise<RequestsView>;
}

export interface Table {
  readonly columns: readonly string[];
  readonly batches: Iterable<readonly Fields[]> | AsyncIterable<readonly Fields[]>;
}

export function oneRow(row: Fields): Table {
  return { columns: Object.keys(row), batches: [[row]] };
}

/** One `GET /api/NAME`. */
export interface Route<Answer extends object = object> {
  /** Its own parameters. */
  readonly parameters: readonly string[];
  /** Whether it takes the filters too. */
  readonly isFiltered: boolean;
  answer(asked: Asked): Promise<Answer>;
  /** The command that gives the same answer, without `logsieve`, the filters and the source. */
  command?(parameters: Parameters, answer: Answer): string[];
  /** What `format=csv` gives: every row, whatever the limit. */
  table?(asked: Asked): Promise<Table>;
  /** Whether the rest of a screen should be answered first. */
  isSlow?(parameters: Parameters): boolean;
  /** What `format=markdown` gives: a report to hand over. */
  markdown?(asked: Asked): Promise<string>;
}

/** Keeps the type of the answer, which the browser's code is checked against. */
export function route<Answer extends object>(definition: Route<Answer>): Route<Answer> {
  return definition;
}

/** What every answer has besides its own. */
export interface Envelope {
  readonly command?: string;
  /** What a person should know beside the answer. */
  readonly notes: readonly string[];
}

/** The most rows in one JSON answer. A client gets more page by page, or as CSV. */
export const MOST_ROWS = 5000;

/** A request that is not answered, and the status that says why. */
export class Refusal extends Error {
  readonly status: 400 | 401 | 403 | 404 | 405 | 413 | 500 | 503 | 504;

  constructor(status: Refusal['status'], message: string) {
    super(message);
    this.status = status;
  }
}
