import { counted } from '../../text/numbers.js';
import type { Command } from '../invocation/command.js';
import { waitingNotice, writeOutcome, writingOptions } from '../printing/outcome.js';

export const command: Command = {
  options: {
    'redact-param': { type: 'list', about: "blank this parameter's values too" },
    anonymize: { type: 'switch', about: 'mask addresses to /24 or /48' },
    'keep-secrets': { type: 'switch', about: 'leave passwords and tokens, and take out only what is named' },
    'dry-run': { type: 'switch', about: 'count what would change, and change nothing' },
    ...writingOptions(),
  },
  notes:
    'It does to the stored requests and rejected lines what an import with these options does, and cannot be undone.\nTheir logs stay known, the next push carries the change, and later imports keep to these options.',
  examples: [
    ['redact', 'Blank the passwords and tokens that an earlier release stored'],
    ['redact --redact-param email,phone', 'Blank these parameters too, from now on'],
    ['redact --anonymize --dry-run', 'How much would be masked'],
  ],
  async run(invocation) {
    const dryRun = invocation.switch('dry-run');
    const result = await invocation.core.redact({
      anonymize: invocation.switch('anonymize'),
      redactParams: invocation.names('redact-param'),
      keepSecrets: invocation.switch('keep-secrets'),
      dryRun,
      ...waitingNotice(invocation),
    });
    const counts = `${counted(result.requests, 'request')} and ${counted(result.rejected, 'rejected line')}`;
    const sentence = dryRun ? `Dry run, nothing written: ${counts} would be redacted.` : `Redacted ${counts}.`;
    return writeOutcome(invocation, sentence, result);
  },
};
