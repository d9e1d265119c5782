import type { Checked } from '../../options.js';
import { measureNamed } from '../../query/measures.js';
import type { Row } from '../../query/question.js';
import { DEFAULT_LIMIT, type TOP, topMeasures } from '../../reports/traffic/top.js';
import type { Parameters } from './parameters.js';
import { type Asked, MOST_ROWS, oneRow, route } from './route.js';
import { allSpellings } from './spellings.js';

/** An exact percentile takes further passes over the requests. */
function asksForPercentiles(parameters: Parameters): boolean {
  return [...parameters.list('measure'), ...parameters.list('sort')].some((name) => /^(?:p\d+|max)$/.test(name));
}

async function totalsOf({ parameters, view }: Asked): Promise<Row> {
  return (await view()).totals({ measures: parameters.list('measure').map(measureNamed) });
}

export const totals = route({
  parameters: ['measure'],
  isFiltered: true,
  answer: async (asked) => ({ totals: await totalsOf(asked) }),
  command: (parameters) => ['report', ...parameters.options('measure')],
  table: async (asked) => oneRow(await totalsOf(asked)),
  isSlow: asksForPercentiles,
});

/** Only the measures that are named, so that the totals need not wait for slow ones. */
export const measures = route({
  ...totals,
  answer: async ({ parameters, view }) => ({ totals: await (await view()).measures(parameters.list('measure')) }),
  command: (parameters) => ['report', ...parameters.options('measure')],
});

function soughtBy(parameters: Parameters): string[] {
  const find = parameters.text('find')?.trim();
  return find ? allSpellings(find) : [];
}

function topOptions(parameters: Parameters): Checked<typeof TOP> {
  return {
    measures: parameters.list('measure').map(measureNamed),
    sort: measureNamed(parameters.text('sort') ?? 'requests'),
    find: soughtBy(parameters),
    external: parameters.switch('external'),
    ascending: parameters.switch('reverse'),
    minRequests: parameters.count('min-requests', 0, 999_999_999),
  };
}

export const top = route({
  parameters: ['dimension', 'measure', 'sort', 'reverse', 'external', 'min-requests', 'find', 'limit'],
  isFiltered: true,
  async answer({ parameters, view }) {
    const limit = parameters.count('limit', 1, MOST_ROWS) ?? DEFAULT_LIMIT;
    const options = { ...topOptions(parameters), limit: limit + 1 };
    const rows = await (await view()).top(parameters.required('dimension'), options);
    return { rows: rows.slice(0, limit), has_more: rows.length > limit };
  },
  command: (parameters) => [
    'top',
    parameters.required('dimension'),
    ...parameters.options('measure', 'sort', 'min-requests', 'limit'),
    ...soughtBy(parameters).flatMap((text) => ['--find', text]),
    ...['reverse', 'external'].flatMap((name) => (parameters.switch(name) ? `--${name}` : [])),
  ],
  async table({ parameters, view }) {
    const [name, options] = [parameters.required('dimension'), topOptions(parameters)];
    const rows = await (await view()).top(name, { ...options, limit: 0 });
    return { columns: [name, ...topMeasures(options)], batches: [rows] };
  },
  isSlow: asksForPercentiles,
});
