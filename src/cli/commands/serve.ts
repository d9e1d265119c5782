import { UsageError } from '../../errors.js';
import { Logsieve } from '../../library/logsieve.js';
import type { Filters } from '../../query/filters.js';
import { DEFAULT_ADDRESS, exposureWarning, parseAddress, parsePublicUrl } from '../../serve/address.js';
import { counted } from '../../text/numbers.js';
import type { Command } from '../invocation/command.js';
import type { Invocation } from '../invocation/invocation.js';
import { sourceOf } from '../invocation/served-source.js';
import { filtersOf, readingOptions } from '../options/filter-options.js';
import { parseOptionsOf } from '../options/log-options.js';
import { interruptibly } from '../terminal/interruption.js';
import { tell } from '../terminal/messages.js';
import { ProgressLine } from '../terminal/progress.js';

const USUAL_TIMEOUT_S = 30;

function timeoutMs(given: string | undefined): number {
  const seconds = Number(given?.replace(/s$/, '') ?? USUAL_TIMEOUT_S);
  if (!(seconds > 0 && seconds <= 86_400)) throw new UsageError(`--timeout takes a number of seconds, not "${given}".`);
  return seconds * 1000;
}

/** Filters on the command line are where the screen starts. They limit nothing. */
function startingQuery(token: string, filters: Filters): URLSearchParams {
  const pairs = Object.entries(filters).flatMap(([name, values]) =>
    [values ?? []].flat().map((value): [string, string] => [name, String(value)]),
  );
  return new URLSearchParams([['token', token], ...pairs]);
}

/** `--follow` uses the config file's label for `import`. Under another label, the same lines would be stored twice. */
async function labelAndKeep(invocation: Invocation): Promise<{ label?: string; keep?: string }> {
  const usual = await invocation.configuredFor('import');
  const [label = usual.text('label'), ...others] = invocation.isGiven('label') ? invocation.list('label') : [];
  if (others.length > 0) throw new UsageError('With --follow, --label names the label to import under. Give one.');
  return { label, keep: usual.text('keep') };
}

async function run(invocation: Invocation): Promise<undefined> {
  const [listen, proxied, follow] = [
    invocation.text('listen'),
    invocation.text('public-url'),
    invocation.list('follow'),
  ];
  const options = {
    address: listen === undefined ? undefined : parseAddress(listen),
    publicUrl: proxied === undefined ? undefined : parsePublicUrl(proxied),
    timeoutMs: timeoutMs(invocation.text('timeout')),
  };
  const { settings } = invocation;
  const filters = filtersOf(invocation);
  const keeping = follow.length > 0 && !settings.from ? await labelAndKeep(invocation) : {};
  const [{ withServedDatabase }, { startExplorer }] = await Promise.all([
    import('../../library/live/served-database.js'),
    import('../../serve/server.js'),
  ]);
  const progress = new ProgressLine(false);
  await interruptibly((signal) => {
    const importing = {
      ...parseOptionsOf(invocation),
      ...keeping,
      signal,
      onProgress: ({ new: added }: { new: number }) => progress.show(`Read ${counted(added, 'request')}`),
    };
    return withServedDatabase(settings, { filters, follow, importing }, async (served) => {
      progress.clear();
      // If the source cannot be read, this fails once, before every panel would.
      await new Logsieve(served.settings).revision();
      const explorer = await startExplorer(await sourceOf(invocation, served), {
        ...options,
        importProblems: served.problems,
      });
      try {
        const query = startingQuery(explorer.token, filters);
        const urls = [explorer.url, ...(options.publicUrl ? [options.publicUrl] : [])];
        process.stdout.write(urls.map((url) => `${url}?${query}\n`).join(''));
        const warning = exposureWarning(explorer.address);
        if (warning) tell(warning);
        tell('Open that URL in a browser. Whoever has it can read these logs. Ctrl-C stops the server.');
        await served.untilStopped();
      } finally {
        explorer.close();
      }
    });
  }).finally(() => progress.clear());
}

const { format: _, output: __, ...reading } = readingOptions();

export const command: Command = {
  options: {
    listen: {
      type: 'text',
      about: `ADDRESS:PORT; port 0 picks one (default: ${DEFAULT_ADDRESS.host}:${DEFAULT_ADDRESS.port}, or any port if that is taken)`,
      guesses: ['port', 'p', 'bind', 'address', 'addr', 'ip'],
    },
    follow: { type: 'list', about: 'also import this log as lines arrive, across rotations', ownSection: true },
    'public-url': { type: 'text', about: 'the URL under which your TLS proxy offers the explorer' },
    timeout: { type: 'text', about: `seconds that a query may take (default: ${USUAL_TIMEOUT_S})`, ownSection: true },
    ...reading,
  },
  notes:
    'The first line of output is the URL to open. It holds a random token, without which nothing is answered.\nFilters only choose what the screen starts with.',
  examples: [
    ['serve', 'Explore the database'],
    ['serve --from /var/log/nginx', 'Explore some logs, and leave no file behind'],
    ['serve --follow /var/log/nginx/access.log', 'Import as lines arrive, and watch them live'],
  ],
  run,
};
