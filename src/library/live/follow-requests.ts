import { checked, listOf, type Shape } from '../../options.js';
import type { Row } from '../../query/question.js';
import { requests } from '../../reports/requests/request-list.js';
import { type ArrivalMark, type Arrivals, arrivalsSince, markArrivals } from '../../store/chunks/arrivals.js';
import { columnName } from '../reporting/questions.js';
import type { LogsieveOptions } from '../source/settings.js';
import { follow, lastOf, picked, TAIL, type TailOptions } from './tail.js';

export interface FollowRequestsOptions extends TailOptions {
  /** Columns of the `requests` view, or `url`. By default all of the view's. */
  readonly columns?: readonly string[];
}

const FOLLOW_REQUESTS: Shape<FollowRequestsOptions> = { columns: listOf(columnName), ...TAIL };

function* idsIn(ranges: Arrivals['ranges']): Generator<number> {
  for (const [first, last] of ranges) for (let id = first; id <= last; id++) yield id;
}

export function followRequests(settings: LogsieveOptions, given?: FollowRequestsOptions): AsyncGenerator<Row[]> {
  const { columns, ...options } = checked(FOLLOW_REQUESTS, given);
  let mark: ArrivalMark;
  return follow<number, Row>(settings, options, {
    start(snapshot, limit) {
      mark = markArrivals(snapshot.db);
      return lastOf(snapshot, snapshot.db, { limit }, ({ id }) => Number(id));
    },
    advance({ db }) {
      const arrivals = arrivalsSince(db, mark);
      mark = arrivals.mark;
      return idsIn(arrivals.ranges);
    },
    fetch: (snapshot, ids) => requests(picked(snapshot, ids), { columns, order: 'stored' }),
  });
}
