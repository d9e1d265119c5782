import { UsageError } from '../../errors.js';
import { isStream } from '../../input/sources.js';
import { sourceArguments } from '../../library/source/source-arguments.js';
import { jsonCell } from '../../output/cells.js';
import { STEP_COLUMNS } from '../../output/finding-rows.js';
import type { OutputFormat } from '../../output/format.js';
import { investigationMarkdown } from '../../output/investigation-markdown.js';
import { writeRecords } from '../../output/rows.js';
import { omissionText } from '../../output/step-text.js';
import { counted } from '../../text/numbers.js';
import { SEVERITIES } from '../../triage/rules/rule.js';
import { type Command, EXIT } from '../invocation/command.js';
import type { Invocation } from '../invocation/invocation.js';
import { filtersOf, readingOptions, suppressionsOf } from '../options/filter-options.js';
import { addressesInFile } from '../options/value-files.js';
import { writeInvestigation } from '../printing/investigation.js';
import { tell } from '../terminal/messages.js';

/** Formats for people get what a person will read: a tall screen, or a few pages. The others get every step. */
const USUAL_LIMITS: Partial<Record<OutputFormat, number>> = { table: 40, markdown: 200 };
const FORMATS_WITH_LINES: readonly OutputFormat[] = ['markdown', 'json', 'jsonl'];

/** A report takes its original lines from the logs of `--from` unasked, unless they can be read only once. */
function logsOf(invocation: Invocation): string[] {
  const { format } = invocation;
  const named = invocation.list('logs');
  if (FORMATS_WITH_LINES.includes(format) && named.length > 0) return named;
  if (invocation.isGiven('logs'))
    throw new UsageError('--logs adds the original lines to a report. Give --format markdown or --format json too.');
  return format === 'markdown' ? invocation.list('from').filter((path) => !isStream(path)) : [];
}

export const command: Command = {
  operands: 'SUBJECT...',
  options: {
    'min-severity': {
      type: 'text',
      about: 'least severity that is suspicious, by default medium',
      choices: SEVERITIES,
    },
    limit: {
      type: 'count',
      about: `steps to show; 0 for all (default: ${USUAL_LIMITS.table} in a table, ${USUAL_LIMITS.markdown} in Markdown, else all)`,
    },
    logs: { type: 'list', about: 'find the original lines in these logs, for Markdown or JSON' },
    ...readingOptions(),
  },
  notes:
    'A subject is an incident, an address, a network, a path or @FILE.\nMarkdown is a report to hand over. JSON holds the whole story, and CSV and TSV its steps.',
  examples: [
    ['investigate 203.0.113.7', 'What one client tried and got, and who did the same'],
    ['investigate 203.0.113.0/24 /wp-login.php --since 7d', 'One timeline of a network and a path'],
    ['investigate 203.0.113.7 --format markdown --logs /var/log/nginx', 'A report with the original lines'],
  ],
  async run(invocation) {
    const { operands, format, sink } = invocation;
    const story = await invocation.core.investigate(
      operands.flatMap((word) => (word.startsWith('@') ? addressesInFile(word.slice(1)) : word)),
      {
        minSeverity: invocation.choice('min-severity', SEVERITIES),
        limit: invocation.count('limit') ?? USUAL_LIMITS[format],
        logs: logsOf(invocation),
        suppress: suppressionsOf(invocation),
        filters: filtersOf(invocation),
        acceptStale: invocation.text('clickhouse') !== undefined,
      },
    );
    // These commands are for the same shell, which has the same directory and the same default database.
    const settings = { ...invocation.settings, ...(!invocation.isGiven('db') && { db: undefined }) };
    const source = sourceArguments(settings, invocation.text('config'), (path) => path);
    if (format === 'json' || format === 'jsonl') await sink.write(`${jsonCell(story)}\n`);
    else if (format === 'markdown') await sink.write(investigationMarkdown(story));
    else if (format !== 'table') {
      await writeRecords(sink, format, STEP_COLUMNS, [story.steps.map((step) => ({ ...step }))]);
      for (const omission of story.omitted) tell(`Left out by --limit: ${omissionText(omission)}.`);
    } else if (story.requests > 0) await writeInvestigation(sink, story, source);
    const missing = story.lines?.filter(({ file }) => file === null).length ?? 0;
    if (missing === 0) return 0;
    tell(`Not found: ${counted(missing, 'original line')}. Name the rotated logs too, each with --logs.`);
    return invocation.isGiven('logs') ? EXIT.failed : 0;
  },
};
