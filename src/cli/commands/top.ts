import { existsSync } from 'node:fs';
import { UsageError } from '../../errors.js';
import { areImpersonal, rowSamples } from '../../output/prometheus.js';
import { writeRecords } from '../../output/rows.js';
import type { Sink } from '../../output/sink.js';
import { DIMENSIONS, dimensionUsage } from '../../query/dimensions.js';
import { MEASURE_NAMES, MEASURES, measureNamed } from '../../query/measures.js';
import { DEFAULT_LIMIT, topMeasures } from '../../reports/traffic/top.js';
import type { Command } from '../invocation/command.js';
import type { Invocation } from '../invocation/invocation.js';
import { filtersOf, readingOptions } from '../options/filter-options.js';
import { writeMetrics } from '../printing/metrics.js';
import { tell } from '../terminal/messages.js';

function glossary(title: string, entries: readonly (readonly [string, string])[]): string {
  return `${title}:\n${entries.map(([name, about]) => `  ${name.padEnd(19)}${about}`).join('\n')}`;
}

function metricsSink(invocation: Invocation, dimensions: readonly string[]): Sink {
  const { output } = invocation;
  if (areImpersonal(dimensions)) return invocation.publicSink;
  if (output !== undefined && !existsSync(output))
    tell(
      `${output} holds addresses, names or URLs, so it is private. Let node_exporter read it with chgrp and chmod, which last.`,
    );
  return invocation.sink;
}

export const command: Command = {
  operands: 'DIMENSION...',
  options: {
    limit: { type: 'count', about: `rows to show; 0 for all (default: ${DEFAULT_LIMIT}, or all for Prometheus)` },
    measure: { type: 'list', about: 'more measures to show' },
    sort: { type: 'text', about: 'measure to sort by, most first (default: requests)' },
    'min-requests': { type: 'count', about: 'leave out rows with fewer requests' },
    find: {
      type: 'list',
      about: 'only the rows whose first value has this text; shares stay those of all',
      ownSection: true,
    },
    external: { type: 'switch', about: 'only requests whose referer is not the site itself' },
    reverse: { type: 'switch', about: 'least first' },
    ...readingOptions('prometheus'),
  },
  notes: [
    glossary(
      'Dimensions',
      Object.entries(DIMENSIONS).map(([name, { about }]) => [dimensionUsage(name), about]),
    ),
    glossary(
      'Measures',
      MEASURE_NAMES.map((name) => [name, MEASURES[name].about]),
    ),
  ].join('\n\n'),
  examples: [
    ['top path --status 404 --since 7d', 'Missing pages this week'],
    ["top client --path '/wp-*'", 'Who looks for WordPress'],
    ['top param:q', 'What people search for, decoded'],
    ['top route --sort p95 --min-requests 20', 'The slowest routes'],
    ['top path --from access.log --status 5xx', 'Server errors in one file, with no database'],
  ],
  async run(invocation) {
    const names = [...new Set(invocation.operands)];
    if (names.length === 0)
      throw new UsageError(
        'Name what to count, as in "logsieve top path". "logsieve top --help" lists the dimensions.',
      );
    const isMetrics = invocation.text('format') === 'prometheus';
    // Prometheus gets every group, because a missing series would make its sums wrong.
    const limit = invocation.count('limit') ?? (isMetrics ? 0 : DEFAULT_LIMIT);
    const options = {
      measures: invocation.names('measure').map(measureNamed),
      sort: measureNamed(invocation.text('sort') ?? 'requests'),
      minRequests: invocation.count('min-requests'),
      find: invocation.list('find'),
      external: invocation.switch('external'),
      ascending: invocation.switch('reverse'),
    };
    // One row more than is shown tells whether there are more.
    const rows = await invocation.core.top(names, {
      ...options,
      limit: limit && limit + 1,
      filters: filtersOf(invocation),
    });
    const [shown, measures] = [limit ? rows.slice(0, limit) : rows, topMeasures(options)];
    if (isMetrics) await writeMetrics(invocation, metricsSink(invocation, names), rowSamples(shown, names, measures));
    else await writeRecords(invocation.sink, invocation.format, [...names, ...measures], [shown]);
    if (rows.length > shown.length && invocation.count('limit') === undefined)
      tell('There are more rows; --limit 0 shows all.');
  },
};
