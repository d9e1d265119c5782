import { UsageError } from '../../errors.js';
import { jsonCell } from '../../output/cells.js';
import { STEP_COLUMNS } from '../../output/finding-rows.js';
import { writeRecords } from '../../output/rows.js';
import { SEVERITIES } from '../../triage/rules/rule.js';
import type { Command } from '../invocation/command.js';
import { filtersOf, readingOptions, suppressionsOf } from '../options/filter-options.js';
import { writeInvestigation } from '../printing/investigation.js';

const SCREENFUL = 15;
const SOURCE_OPTIONS = ['db', 'from', 'clickhouse', 'config'];

export const command: Command = {
  operands: 'ADDRESS',
  options: {
    'min-severity': {
      type: 'text',
      about: 'least severity that is suspicious, by default medium',
      choices: SEVERITIES,
    },
    limit: { type: 'count', about: `steps to show; 0 for all (default: ${SCREENFUL} in a table, else all)` },
    ...readingOptions(),
  },
  notes: 'JSON holds the whole story. CSV, TSV and Markdown hold its steps.',
  examples: [
    ['investigate 203.0.113.7', 'What one client tried and got, and who did the same'],
    ['investigate 203.0.113.7 --since 24h --limit 0', 'Every step of the last day'],
  ],
  async run(invocation) {
    const { operands, format, sink } = invocation;
    if (operands.length !== 1) throw new UsageError('Name one address, as in: logsieve investigate 203.0.113.7');
    const story = await invocation.core.investigate(operands[0], {
      minSeverity: invocation.choice('min-severity', SEVERITIES),
      limit: invocation.count('limit') ?? (format === 'table' ? SCREENFUL : 0),
      suppress: suppressionsOf(invocation),
      filters: filtersOf(invocation),
      acceptStale: invocation.text('clickhouse') !== undefined,
    });
    const source = SOURCE_OPTIONS.filter((name) => invocation.isGiven(name)).flatMap((name) =>
      invocation.list(name).flatMap((value) => [`--${name}`, value]),
    );
    if (format === 'json' || format === 'jsonl') await sink.write(`${jsonCell(story)}\n`);
    else if (format !== 'table')
      await writeRecords(sink, format, STEP_COLUMNS, [story.steps.map((step) => ({ ...step }))]);
    else if (story.requests > 0) await writeInvestigation(sink, story, source);
  },
};
