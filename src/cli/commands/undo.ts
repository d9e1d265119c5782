import { UsageError } from '../../errors.js';
import { counted } from '../../text/numbers.js';
import type { Command } from '../invocation/command.js';
import { waitingNotice, writeOutcome, writingOptions } from '../printing/outcome.js';

export const command: Command = {
  operands: 'RUN',
  options: writingOptions(),
  notes:
    'RUN is a number from "logsieve status", or "last" for the latest run that added anything.\nIts lines count as new again, so the next import of the same files brings them back.',
  examples: [['undo last', 'Take back the latest import']],
  async run(invocation) {
    const [given = '', ...others] = invocation.operands;
    if (!/^(?:\d{1,15}|last)$/.test(given) || others.length > 0)
      throw new UsageError('Name one import run: its number from "logsieve status", or "last".');
    const result = await invocation.core.undo(given === 'last' ? given : Number(given), waitingNotice(invocation));
    return writeOutcome(
      invocation,
      `Undid import run ${result.run}: removed ${counted(result.removed, 'request')}.`,
      result,
    );
  },
};
