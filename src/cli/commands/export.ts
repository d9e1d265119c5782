import { UsageError } from '../../errors.js';
import { EXPORT_FORMATS } from '../../library/reporting/export.js';
import { counted } from '../../text/numbers.js';
import type { Command } from '../invocation/command.js';
import { filtersOf, readingOptions } from '../options/filter-options.js';
import { interruptibly } from '../terminal/interruption.js';
import { tell } from '../terminal/messages.js';

export const command: Command = {
  options: {
    columns: { type: 'list', about: 'columns from `logsieve schema` (default: all)' },
    quiet: { type: 'switch', about: 'print nothing on success' },
    ...readingOptions('parquet'),
  },
  notes:
    'Without --format, the ending of --output decides, and otherwise it is jsonl. Rows are in the order of import.',
  examples: [
    ['export --output requests.parquet', 'Everything, for DuckDB, Spark or Trino'],
    ['export --status 5xx --format csv --output errors.csv', 'Server errors, for a spreadsheet'],
  ],
  async run(invocation) {
    const { output } = invocation;
    const format = invocation.choice('format', EXPORT_FORMATS);
    if (format === 'parquet' && output === undefined && process.stdout.isTTY)
      throw new UsageError('Parquet is binary. Name a file with --output.');
    const asked = invocation.names('columns');
    const options = { format, columns: asked.length > 0 ? asked : undefined, filters: filtersOf(invocation) };
    const count = await interruptibly((signal) =>
      invocation.core.export(output ?? process.stdout, { ...options, signal }),
    );
    if (count > 0 && output !== undefined && !invocation.switch('quiet'))
      tell(`Wrote ${counted(count, 'request')} to ${output}.`);
  },
};
