import { inBatches, writeRecords } from '../../output/rows.js';
import { VIEW_COLUMN_NAMES } from '../../query/request-columns.js';
import type { Command } from '../invocation/command.js';
import { filtersOf, readingOptions } from '../options/filter-options.js';
import { FOLLOW_OPTIONS, following, isFollowing, writeFollowed } from '../printing/following.js';

const FOR_PEOPLE = ['time', 'client', 'method', 'status', 'bytes', 'url', 'flags'];

const ORDERS = ['time', 'duration', 'bytes'] as const;

export const command: Command = {
  options: {
    limit: { type: 'count', about: 'stop after this many (default: all)' },
    sort: {
      type: 'text',
      about: 'by default time; otherwise the slowest or largest come first',
      choices: ORDERS,
      ownSection: true,
    },
    reverse: { type: 'switch', about: 'newest first, or with --sort, least first' },
    columns: { type: 'list', about: 'columns from `logsieve schema`, or url for the decoded path and query' },
    ...FOLLOW_OPTIONS,
    ...readingOptions(),
  },
  examples: [
    ['requests --client 203.0.113.7', 'Everything that one address did'],
    ['requests --status 5xx --reverse --limit 20', 'The latest server errors'],
    ['requests --follow --status 5xx --from /var/log/nginx/access.log', 'Server errors as they happen'],
    ['requests --sort duration --limit 10', 'The ten slowest requests'],
    ['requests --flag overlong --columns time,client,target,file,line', 'Where overlong URLs were logged'],
  ],
  async run(invocation) {
    const { format } = invocation;
    const asked = invocation.names('columns');
    const [sort = 'time', reverse] = [invocation.choice('sort', ORDERS), invocation.switch('reverse')];
    const isAboutSpeed = sort === 'duration' || invocation.list('slower-than').length > 0;
    const forPeople = isAboutSpeed ? FOR_PEOPLE.toSpliced(-2, 0, 'duration_ms') : FOR_PEOPLE;
    const columns =
      asked.length > 0 ? asked : format === 'table' || format === 'markdown' ? forPeople : VIEW_COLUMN_NAMES;
    if (isFollowing(invocation, 'sort', 'reverse')) {
      await following(
        invocation,
        'requests',
        (options) => invocation.core.followRequests({ ...options, columns }),
        (batches) => writeFollowed(invocation, columns, batches),
      );
      return;
    }
    const rows = invocation.core.requests({
      columns,
      limit: invocation.count('limit'),
      ...(sort === 'time' ? { order: reverse ? 'newest' : 'time' } : { sort, ascending: reverse }),
      filters: filtersOf(invocation),
    });
    // In a pipe, each request stays on one line, as in the log, so that grep finds all of it.
    const { sink } = invocation;
    await writeRecords(sink.hasOwnWidth ? sink : { ...sink, width: Infinity }, format, columns, inBatches(rows));
  },
};
