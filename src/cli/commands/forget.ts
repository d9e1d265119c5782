import { counted } from '../../text/numbers.js';
import { type Command, EXIT } from '../invocation/command.js';
import { withFileValues } from '../options/value-files.js';
import { waitingNotice, writeOutcome, writingOptions } from '../printing/outcome.js';
import { tell } from '../terminal/messages.js';

export const command: Command = {
  options: {
    client: { type: 'list', about: 'erase the requests of this address or network', ownSection: true },
    user: { type: 'list', about: 'erase the requests of this logged-in user', ownSection: true },
    'trusted-proxy': { type: 'list', about: 'also erase what this proxy or network forwarded for them' },
    'dry-run': { type: 'switch', about: 'count what would be erased, and change nothing' },
    ...writingOptions(),
  },
  notes:
    'Rejected lines that name them go too. It cannot be undone, and importing the same logs does not bring them back.\nThe next push erases them from ClickHouse. The logs themselves, backups and exports are left alone.',
  examples: [
    ['forget --client 203.0.113.7 --dry-run', 'See what would go'],
    ['forget --client 2001:db8:7::/48 --user alice', 'A network and a user'],
  ],
  async run(invocation) {
    const dryRun = invocation.switch('dry-run');
    const whose = { client: withFileValues('client', invocation.list('client')), user: invocation.list('user') };
    const trustedProxies = invocation.names('trusted-proxy');
    const result = await invocation.core.forget({ ...whose, trustedProxies, dryRun, ...waitingNotice(invocation) });
    const { requests: doubtful = 0, senders = [] } = result.unverified ?? {};
    if (doubtful > 0) {
      const [first, ...others] = senders;
      tell(
        `Warning: not erased: ${counted(doubtful, 'request')} that ${first}${others.length > 0 ? ` or ${counted(others.length, 'other sender')}` : ''} claims to have forwarded for them. ` +
          `If that is your proxy, run forget again with --trusted-proxy ${first}.`,
      );
    }
    if (result.mentions > doubtful)
      tell(
        `Warning: they are also named in ${counted(result.mentions - doubtful, 'other request')}, as in a URL, and that is not erased.`,
      );
    const lines = `${counted(result.removed, 'request')} and ${counted(result.rejected, 'rejected line')}`;
    await writeOutcome(
      invocation,
      dryRun ? `Dry run, nothing changed: would erase ${lines}.` : `Erased ${lines}.`,
      result,
    );
    // Anybody can forge a few such claims. If they outnumber the erased requests, the site is probably behind that
    // proxy.
    return doubtful > result.removed ? EXIT.failed : 0;
  },
};
