import { writeRecords } from '../../output/rows.js';
import { counted, groupDigits } from '../../text/numbers.js';
import { printable } from '../../text/printable.js';
import { type Command, EXIT } from '../invocation/command.js';
import { filtersOf, readingOptions } from '../options/filter-options.js';
import { tell } from '../terminal/messages.js';

const { clickhouse: _, ...localReadingOptions } = readingOptions();

export const command: Command = {
  operands: 'PATH...',
  options: {
    id: { type: 'list', about: 'the id of a request, as requests and query give it' },
    limit: { type: 'count', about: 'stop after this many requests (default: all)' },
    ...localReadingOptions,
  },
  notes:
    'Lines are found by content, so the logs may have been renamed or compressed since the import.\nWithout a PATH, it looks in the logs of --from, or else in the "paths" of the config file.',
  examples: [
    ['original /var/log/nginx --client 203.0.113.7', "One client's lines as they were logged, and where they are now"],
    ['original /var/log/nginx --id 1048579', 'The line of one request'],
  ],
  async run(invocation) {
    const named = [invocation.operands, invocation.list('from'), [invocation.config.paths ?? []].flat().map(String)];
    const paths = named.find((some) => some.length > 0) ?? [];
    const ids = invocation.names('id').map((id) => (/^\d+$/.test(id) ? Number(id) : id)) as number[];
    const rows = await invocation.core.original(paths, {
      ids,
      limit: invocation.count('limit'),
      filters: filtersOf(invocation),
    });
    const { sink, format } = invocation;
    const found = rows.filter(({ file }) => file !== null);
    if (format === 'table')
      await sink.write(
        found.map(({ file, line, content }) => `${printable(`${file}:${line}: ${content}`)}\n`).join(''),
      );
    else await writeRecords(sink, format, ['id', 'file', 'line', 'content'], [rows]);
    if (found.length === rows.length) return 0;
    tell(
      `Not found: ${counted(rows.length - found.length, 'line')} of ${groupDigits(rows.length)}. Name the rotated logs too; a log that was edited or cut at the start cannot be matched.`,
    );
    return EXIT.failed;
  },
};
