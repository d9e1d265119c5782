import type { Listing, Question } from '../../../query/question.js';
import type { Database } from '../../../store/sqlite/database.js';
import { type Compiled, dictionaryOf, overRowsById, overStoredRows } from '../sql/statement.js';
import { MOST_FETCHED_BY_ID } from './rows-by-id.js';

/**
 * Speeds up questions about the findings of a few clients or paths. Findings are scattered, so testing each one's
 * request reads a page of the file. A report asks many questions under the same filters, so the ids of the matching
 * requests are found once and reused.
 */
export class FindingsById {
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
      const { sql, parameters } = overStoredRows({
        selection,
        findings: true,
        attributes: ['id'],
        limit: MOST_FETCHED_BY_ID,
      });
      this.#last = { name, ids: this.#db.prepare<[object], number>(sql).pluck().all(parameters) };
    }
    const { ids } = this.#last;
    if (ids.length === MOST_FETCHED_BY_ID) return overStoredRows(asked);
    return overRowsById(
      asked,
      [...new Set(ids)],
      conditions.filter((condition) => !onValues.includes(condition)),
    );
  }
}
