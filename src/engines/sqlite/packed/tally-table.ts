import type { Question } from '../../../query/question.js';
import { CHUNK_SPAN } from '../../../store/columns/batch.js';
import type { Database } from '../../../store/sqlite/database.js';
import { questionSql } from '../../sql.js';
import { type Compiled, Statement } from '../statement.js';
import { nameOf, type Sum } from './additive-sums.js';
import type { Key } from './keys.js';
import type { Tally } from './tally.js';

/* The question's own SQL runs over the counted groups. So it alone says what their values are, and how they are sorted. */

const TABLE = 'tallies';

/** Keys are named and valued as in `hits`, so that the same SQL reads both. */
function keyColumn({ source }: Key): string {
  return source === 'chunk' ? 'id' : source === 'time' ? 'time_ms' : `${source}_id`;
}

/** `tally` is that of only these groups. The SQL is valid until the next call. */
export function overTally(
  db: Database,
  question: Question,
  sums: readonly Sum[],
  tally: Tally,
  groups: Int32Array,
): Compiled {
  const { grouping } = tally;
  const values = sums.map((sum) => tally.valueOf(sum));
  db.table(TABLE, {
    columns: [...grouping.keys.map(keyColumn), ...sums.map((_, i) => `sum${i}`)],
    *rows() {
      for (let place = 0; place < groups.length; place++) {
        const row = grouping.keys.map(
          ({ source, exampleOf }, i) =>
            exampleOf(grouping.codeOf(groups[place], i)) * (source === 'chunk' ? CHUNK_SPAN : 1),
        );
        for (const value of values) row.push(value(place));
        yield row;
      }
    },
  });
  const names = sums.map(nameOf);
  const column = (sum: Sum): string => `h.sum${names.indexOf(nameOf(sum))}`;
  const count = (sum: Sum): string => `coalesce(sum(${column(sum)}), 0)`;
  // A group has several rows only where all its sums are additive.
  const statement = new Statement('hits', {
    requests: count,
    visitors: count,
    bytes: count,
    seen: (sum) => `${sum.end}(${column(sum)})`,
    durations: (sum) => (sum.aggregate === 'count' ? count(sum) : `sum(${column(sum)})`),
    percentile: (sum) => `max(${column(sum)})`,
  });
  const source = statement.fromChosen(`${TABLE} h`, [], Object.values(question.groups ?? {}));
  return statement.finish(questionSql(question, statement.compile, source));
}
