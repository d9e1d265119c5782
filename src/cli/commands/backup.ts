import { UsageError } from '../../errors.js';
import { counted, humanBytes } from '../../text/numbers.js';
import type { Command } from '../invocation/command.js';
import { waitingNotice, writeOutcome, writingOptions } from '../printing/outcome.js';

export const command: Command = {
  operands: 'FILE',
  options: writingOptions(),
  notes:
    'It copies the database that --db names to FILE, which gets its owner and permissions. It is safe at any time.\nOnly an earlier backup is replaced, and only by a whole one. Use the copy with --db FILE.',
  examples: [['backup /backup/logs.db --quiet', 'The nightly line for cron']],
  async run(invocation) {
    const [file, ...others] = invocation.operands;
    if (file === undefined || others.length > 0)
      throw new UsageError('Name the one file to write, such as: logsieve backup /backup/logs.db');
    const result = await invocation.core.backup(file, waitingNotice(invocation));
    const sentence = `Copied ${counted(result.requests, 'request')} to ${file} (${humanBytes(result.size)}).`;
    return writeOutcome(invocation, sentence, result);
  },
};
