import { filterFor } from '../../components/address.js';
import type { RequestDetail } from '../../library/reporting/request-detail.js';
import { plainCell } from '../../output/cells.js';
import { inBatches } from '../../output/rows.js';
import { VIEW_COLUMN_NAMES } from '../../query/request-columns.js';
import { PAGE_SORTS } from '../../reports/requests/request-page.js';
import { type Asked, MOST_ROWS, Refusal, route } from './route.js';

const LISTED = ['time', 'client', 'method', 'status', 'bytes', 'duration_ms', 'host', 'url', 'flags', 'user_agent'];

export const requests = route({
  parameters: ['sort', 'reverse', 'after', 'limit'],
  isFiltered: true,
  async answer({ parameters, view }) {
    const sort = parameters.choice('sort', PAGE_SORTS) ?? 'time';
    const page = await (await view()).page({
      columns: LISTED,
      sort,
      // As on the command line: oldest first, but slowest and largest first.
      ascending: (sort === 'time') !== Boolean(parameters.switch('reverse')),
      after: parameters.text('after'),
      limit: parameters.count('limit', 1, MOST_ROWS),
    });
    return { rows: page.rows, next: page.next };
  },
  command: (parameters) => [
    'requests',
    ...parameters.options('sort'),
    ...(parameters.switch('reverse') ? ['--reverse'] : []),
  ],
  async table({ parameters, core }) {
    const [sort = 'time', reverse] = [parameters.choice('sort', PAGE_SORTS), parameters.switch('reverse')];
    const rows = core.requests({
      ...(sort === 'time' ? { order: reverse ? 'newest' : 'time' } : { sort, ascending: reverse }),
      filters: parameters.filters(),
    });
    return { columns: VIEW_COLUMN_NAMES, batches: inBatches(rows) };
  },
});

async function storedRequest({ parameters, source, view }: Asked): Promise<RequestDetail> {
  const found = await (await view()).request(parameters.required('key'), { suppress: source.suppress });
  if (!found) throw new Refusal(404, 'This request is not stored. It may have been pruned or forgotten.');
  return found;
}

export const request = route({
  parameters: ['key'],
  isFiltered: false,
  async answer(asked): Promise<RequestDetail> {
    const found = await storedRequest(asked);
    const { id, target_bytes } = found.fields;
    const inJson = {
      id: typeof id === 'bigint' ? String(id) : id,
      target_bytes: target_bytes === null ? null : plainCell(target_bytes),
    };
    return { ...found, fields: { ...found.fields, ...inJson } };
  },
  /** No filter takes a row's id, so this also lists any identical requests in the same millisecond. */
  command(_, { fields }) {
    const [since, until] = [0, 1].map((ms) => new Date(Number(fields.time_ms) + ms).toISOString());
    const own = ['client', 'target'].flatMap((name) => {
      const [filter, value] = filterFor(name, fields[name]);
      return [`--${filter}`, value];
    });
    return ['requests', '--since', since, '--until', until, ...own];
  },
  table: async (asked) => ({ columns: VIEW_COLUMN_NAMES, batches: [[(await storedRequest(asked)).fields]] }),
});
