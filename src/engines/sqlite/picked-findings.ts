import type { Listing, Question } from '../../query/question.js';
import type { Database } from '../../store/sqlite/database.js';
import { type Compiled, dictionaryOf, overPickedRows, overStoredRows } from './statement.js';

const MOST_PICKED = 200_000;

/**
 * Findings are few and scattered, so each costs a page of requests to read. A report asks many questions about those of
 * the same few clients. So the requests that pass such conditions are found once, and then only those are read.
 */
export class PickedFindings {
  readonly #db: Database;
  #last: { readonly name: string; readonly ids: number[] } | undefined;

  constructor(db: Database) {
    this.#db = db;
  }

  compile(asked: Question | Listing): Compiled {
    const { since, until, conditions } = asked.selection;
    const onValues = conditions.filter(dictionaryOf);
    if (onValues.length === 0) return overStoredRows(asked);
    const selection = { since, until, conditions: onValues };
    const name = JSON.stringify(selection);
    if (this.#last?.name !== name) {
      const { sql, parameters } = overStoredRows({ selection, findings: true, attributes: ['id'], limit: MOST_PICKED });
      this.#last = { name, ids: this.#db.prepare<[object], number>(sql).pluck().all(parameters) };
    }
    const { ids } = this.#last;
    if (ids.length === MOST_PICKED) return overStoredRows(asked);
    return overPickedRows(
      asked,
      [...new Set(ids)],
      conditions.filter((condition) => !onValues.includes(condition)),
    );
  }
}
