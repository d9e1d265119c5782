import { writeSections } from '../../output/sections.js';
import { counted, humanBytes } from '../../text/numbers.js';
import type { Command } from '../invocation/command.js';
import { filtersOf, readingOptions } from '../options/filter-options.js';

const { clickhouse: _, ...localReadingOptions } = readingOptions();

export const command: Command = {
  options: { limit: { type: 'count', about: 'rows in each table; 0 for all (default: 10)' }, ...localReadingOptions },
  examples: [
    ['status', 'Sources, import runs, size, and hours with no requests'],
    ['status --label web1 --since 7d', 'Whether one server has gaps this week'],
  ],
  async run(invocation) {
    const { totals, ...lists } = await invocation.core.status({ filters: filtersOf(invocation) });
    const mostShown = (invocation.count('limit') ?? 10) || undefined;
    const summary = [
      `${totals.database}: ${humanBytes(Number(totals.size))}, ${counted(Number(totals.requests), 'request')}, ${counted(Number(totals.rejected), 'rejected line')}`,
      ...(totals.first_seen
        ? [
            `From ${totals.first_seen} to ${totals.last_seen}, with ${counted(Number(totals.empty_hours), 'empty hour')}`,
          ]
        : []),
    ];
    await writeSections(invocation.sink, invocation.format, [
      { id: 'totals', title: 'Totals', rows: totals, summary },
      { id: 'sources', title: 'Sources', rows: lists.sources, mostShown },
      { id: 'runs', title: 'Import runs', rows: lists.runs, mostShown },
      { id: 'gaps', title: 'Hours with no requests', rows: lists.gaps, mostShown },
      { id: 'rejected', title: 'Rejected lines', rows: lists.rejected, mostShown },
      { id: 'pushes', title: 'Requests not yet in ClickHouse', rows: lists.pushes },
      { id: 'privacy', title: 'Hidden by later imports', rows: lists.privacy },
      { id: 'advice', title: 'To do', rows: lists.advice, summary: lists.advice.map(({ advice }) => String(advice)) },
    ]);
  },
};
