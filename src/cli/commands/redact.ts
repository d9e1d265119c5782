import { counted } from '../../text/numbers.js';
import type { Command } from '../command.js';
import { changingOptions, waitingNotice, writeOutcome } from '../outcome.js';

export const command: Command = {
  options: {
    'redact-param': { type: 'list', about: "blank this parameter's values" },
    anonymize: { type: 'switch', about: 'mask addresses to /24 or /48' },
    'dry-run': { type: 'switch', about: 'count what would change, and change nothing' },
    ...changingOptions(),
  },
  notes:
    'It does to the stored requests and rejected lines what these options do in an import, and cannot be undone.\nTheir logs stay known, and the next push carries the change. Give later imports the same options.',
  examples: [
    ['redact --redact-param token,password', 'Secrets were imported by mistake'],
    ['redact --anonymize --dry-run', 'How much would be masked'],
  ],
  async run(invocation) {
    const dryRun = invocation.switch('dry-run');
    const result = await invocation.core.redact({
      anonymize: invocation.switch('anonymize'),
      redactParams: invocation.names('redact-param'),
      dryRun,
      ...waitingNotice(invocation),
    });
    const counts = `${counted(result.requests, 'request')} and ${counted(result.rejected, 'rejected line')}`;
    const sentence = dryRun
      ? `Dry run, nothing written: ${counts} would be redacted.`
      : `Redacted ${counts}. Give later imports the same options.`;
    return writeOutcome(invocation, sentence, result);
  },
};
