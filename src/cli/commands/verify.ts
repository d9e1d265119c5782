import type { Verification } from '../../library/maintenance/verify.js';
import { jsonCell } from '../../output/cells.js';
import { writeLines } from '../../output/lines.js';
import { writeRecords } from '../../output/rows.js';
import { counted } from '../../text/numbers.js';
import { type Command, EXIT } from '../invocation/command.js';
import type { Invocation } from '../invocation/invocation.js';
import { waitingNotice, writingOptions } from '../printing/outcome.js';
import { tell } from '../terminal/messages.js';

async function write(invocation: Invocation, result: Verification): Promise<void> {
  const { sink, format } = invocation;
  if (format === 'json') return sink.write(`${jsonCell({ ...result })}\n`);
  const rows = [
    ...result.repaired.map((problem) => ({ state: 'repaired', ...problem })),
    ...result.problems.map((problem) => ({ state: 'damaged', ...problem })),
  ];
  if (format !== 'table')
    return void (await writeRecords(sink, format, ['state', 'part', 'problem', 'repairable'], [rows]));
  const lines = rows.map(
    ({ state, part, problem }) => `${state === 'repaired' ? 'Repaired ' : ''}${part}: ${problem}.`,
  );
  if (result.ok && !invocation.switch('quiet'))
    lines.push(`${invocation.db} is whole, with ${counted(result.requests ?? 0, 'request')}.`);
  await writeLines(sink, lines);
}

export const command: Command = {
  options: {
    repair: { type: 'switch', about: 'build the packed columns, indexes and findings again from the rows' },
    ...writingOptions(),
  },
  notes:
    "It checks SQLite's own structures, the hashes by which lines are known, and the packed columns against the rows.\nThe exit code is 1 if the database is damaged.",
  examples: [
    ['verify --quiet', 'For cron: mails only damage'],
    ['verify --repair', 'After a report said that the database is damaged'],
  ],
  async run(invocation) {
    const result = await invocation.core.verify({ repair: invocation.switch('repair'), ...waitingNotice(invocation) });
    await write(invocation, result);
    if (result.lost_hashes > 0)
      tell(
        `The line hashes of ${counted(result.lost_hashes, 'chunk')} were lost. Import those logs again to restore them.`,
      );
    if (result.ok) return 0;
    const mayHelp = !invocation.switch('repair') && result.problems.every(({ repairable }) => repairable);
    tell(
      mayHelp
        ? `${invocation.db} is damaged. "logsieve verify --repair" rebuilds it from its rows.`
        : `${invocation.db} is damaged beyond what can be rebuilt. Restore a backup, or import the logs into a new database.`,
    );
    return EXIT.failed;
  },
};
