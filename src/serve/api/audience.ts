import { TOTALS_COLUMNS } from '../../history/totals.js';
import type { Row } from '../../query/question.js';
import { type Asked, oneRow, route } from './route.js';

export const audience = route({
  parameters: [],
  isFiltered: true,
  answer: async ({ view }) => (await view()).audience(),
  command: () => ['report'],
  table: async ({ view }) => oneRow({ ...(await (await view()).audience()).totals }),
});

function months({ parameters, core }: Asked): Promise<Row[]> {
  return core.history({ filters: parameters.filters() });
}

export const history = route({
  parameters: [],
  isFiltered: true,
  answer: async (asked) => ({ rows: await months(asked) }),
  command: () => ['history'],
  table: async (asked) => ({ columns: TOTALS_COLUMNS, batches: [await months(asked)] }),
  isSlow: () => true,
});
