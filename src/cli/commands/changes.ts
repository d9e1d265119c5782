import { changesTable } from '../../output/change-rows.js';
import { type Fields, writeRecords } from '../../output/rows.js';
import { type Section, writeSections } from '../../output/sections.js';
import type { Change, Changes } from '../../reports/changes/changes.js';
import { CHANGE_MEASURES, type ChangeMeasure, type Explanation } from '../../reports/changes/measure-change.js';
import { groupDigits, humanDuration } from '../../text/numbers.js';
import type { Command } from '../invocation/command.js';
import { filtersOf, readingOptions } from '../options/filter-options.js';
import { tell } from '../terminal/messages.js';

const SECTIONS: readonly (readonly [change: Change['change'], title: string, column: string])[] = [
  ['status', 'Statuses', 'status'],
  ['new-404', 'New 404s', 'path'],
  ['riser', 'Risers', 'path'],
  ['faller', 'Fallers', 'path'],
  ['new-client', 'New heavy clients', 'client'],
];

function periodLines({ start, before_end, middle, end, caveats }: Changes): string[] {
  return [`before: ${start} to ${before_end}`, `after:  ${middle} to ${end}`, ...caveats];
}

const TITLES: Readonly<Record<ChangeMeasure, readonly [title: string, show: (amount: number) => string]>> = {
  requests: ['Requests', groupDigits],
  errors: ['Errors', groupDigits],
  time: ['Total time', humanDuration],
};

function causeSection({ measure, before, after, causes }: Explanation): Section {
  const [name, show] = TITLES[measure];
  const moved = `${name} went from ${show(before)} to ${show(after)}`;
  if (causes.length === 0) return { id: measure, title: name, rows: {}, summary: [`${moved}, with no single cause.`] };
  const amount = (value: number): string | number => (measure === 'time' ? show(value) : value);
  const rows = causes.map(({ explains, dimension, value, ...own }) => ({
    explains,
    before: amount(own.before),
    after: amount(own.after),
    dimension,
    value,
  }));
  return { id: measure, title: `${moved}. Likely causes:`, rows };
}

export const command: Command = {
  options: {
    period: { type: 'text', about: 'hour, day, week, month, or a length such as 6h (default: day)' },
    against: {
      type: 'text',
      about: 'compare with this instead of the period before: 1d or 1w earlier, a start, or START..END',
    },
    measure: {
      type: 'text',
      about: 'the change to explain, by default each that is notable',
      choices: CHANGE_MEASURES,
      ownSection: true,
    },
    by: {
      type: 'list',
      about: 'look for causes in this dimension (default: client, network, agent, route, referer, host, status)',
      ownSection: true,
    },
    explain: { type: 'switch', about: 'add the causes to formats other than table and markdown' },
    limit: { type: 'count', about: 'rows of each kind; 0 for all (default: 10)' },
    ...readingOptions(),
  },
  notes: 'The later period is the one that holds the last stored request, unless --since or --until chooses it.',
  examples: [
    ['changes --period day', 'New 404s, risers, fallers and new heavy clients'],
    ['changes --since 14:05 --until 14:20', 'What caused the spike at 14:05'],
    ['changes --since 1h --until now --against 1w --measure time', 'What is slower than at this hour last week'],
    ['changes --since yesterday --until today --status 404', 'Why 404s rose yesterday'],
  ],
  async run(invocation) {
    const { sink, format } = invocation;
    const isForPeople = format === 'table' || format === 'markdown';
    const found = await invocation.core.changes({
      period: invocation.text('period'),
      against: invocation.text('against'),
      measure: invocation.choice('measure', CHANGE_MEASURES),
      by: invocation.names('by'),
      explain: invocation.switch('explain') ?? (isForPeople || undefined),
      limit: invocation.count('limit'),
      filters: filtersOf(invocation),
    });
    if (!isForPeople) {
      const { columns, batches } = changesTable(found);
      await writeRecords(sink, format, columns, batches);
      if (found) periodLines(found).forEach(tell);
    } else if (found) {
      const rowsOf = (kind: string, column: string): Fields[] =>
        found.rows
          .filter(({ change }) => change === kind)
          .map(({ change: _, name, ...counts }) => ({ [column]: name, ...counts }));
      await writeSections(sink, format, [
        { id: 'period', title: 'Period', rows: {}, summary: periodLines(found) },
        ...(found.explanations ?? []).map(causeSection),
        { id: 'total', title: 'Total', rows: rowsOf('total', '') },
        ...SECTIONS.map(([id, title, column]) => ({ id, title, rows: rowsOf(id, column) })),
      ]);
    }
  },
};
