import { counted, groupDigits } from '../../text/numbers.js';
import type { Command } from '../invocation/command.js';
import { waitingNotice, writeOutcome, writingOptions } from '../printing/outcome.js';
import { interruptibly } from '../terminal/interruption.js';
import { ProgressLine } from '../terminal/progress.js';

export const command: Command = {
  options: {
    clickhouse: { type: 'text', about: 'the server: http://HOST:8123, with /DATABASE if not logsieve' },
    cluster: { type: 'text', about: 'spread the table over the shards and replicas of this cluster' },
    shard: { type: 'list', about: 'URL of each other shard, for the first push where ON CLUSTER does not work' },
    all: { type: 'switch', about: 'send everything again; nothing is doubled' },
    ...writingOptions(),
  },
  notes:
    'Credentials come from LOGSIEVE_CLICKHOUSE_USER and LOGSIEVE_CLICKHOUSE_PASSWORD, or from the config file.\nA server that is down is tried again for 16 seconds, or as long as --wait if that is less.',
  examples: [
    ['push --clickhouse http://clickhouse.example:8123', 'After each import'],
    ['push --clickhouse http://ch1.example:8123 --cluster logs', 'A cluster with Keeper or ZooKeeper'],
    [
      'push --clickhouse http://ch1.example:8123 --cluster logs --shard http://ch2.example:8123',
      'Two shards without Keeper',
    ],
  ],
  async run(invocation) {
    const line = new ProgressLine(invocation.switch('quiet') ?? false);
    const options = {
      ...waitingNotice(invocation),
      cluster: invocation.text('cluster'),
      shards: invocation.list('shard'),
      all: invocation.switch('all'),
      onProgress: (sent: number, total: number) =>
        line.show(`Pushed ${groupDigits(sent)} of ${counted(total, 'request')}`),
    };
    const result = await interruptibly((signal) => invocation.core.push({ ...options, signal })).finally(() =>
      line.clear(),
    );
    const withdrawn = result.withdrawn > 0 ? `, and withdrew ${groupDigits(result.withdrawn)}` : '';
    return writeOutcome(
      invocation,
      `Pushed ${counted(result.sent, 'request')} to ${result.destination}${withdrawn}.`,
      result,
    );
  },
};
