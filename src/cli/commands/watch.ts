import type { WatchOptions } from '../../library/live/watch.js';
import { Logsieve } from '../../library/logsieve.js';
import { jsonCell } from '../../output/cells.js';
import { frameLines } from '../../output/watch/frame.js';
import { lineText } from '../../output/watch/line.js';
import { filterArguments } from '../../query/filters.js';
import type { Activity } from '../../reports/monitoring/activity.js';
import { shellCommand } from '../../text/shell.js';
import { SEVERITIES } from '../../triage/rules/rule.js';
import type { Command } from '../invocation/command.js';
import type { Invocation } from '../invocation/invocation.js';
import { filtersOf, readingOptions, suppressionsOf } from '../options/filter-options.js';
import { interruptibly } from '../terminal/interruption.js';
import { tell } from '../terminal/messages.js';
import { hasScreen, Screen } from '../terminal/screen.js';

/** Enough to fill a tall terminal, which may be resized between two answers. */
const SCREEN_ROWS = 60;

function snapshotText({ sink }: Invocation, activity: Activity, options: WatchOptions): string {
  const filters = shellCommand(filterArguments(options.filters ?? {}));
  return `${frameLines(activity, { width: sink.width, height: Infinity, colour: sink.colour, filters }).join('\n')}\n`;
}

async function print(invocation: Invocation, options: WatchOptions): Promise<void> {
  const { sink, format, operands } = invocation;
  const wanted = invocation.count('count') || Infinity;
  let count = 0;
  for await (const activity of invocation.core.watch(operands, { ...options, every: options.every ?? '2s' })) {
    if (format === 'table')
      await sink.write(`${count > 0 ? '\n\n' : ''}${snapshotText(invocation, activity, options)}`);
    else if (format === 'json') await sink.write(`${count > 0 ? ',' : '['}\n${jsonCell(activity)}`);
    else await sink.write(`${jsonCell(activity)}\n`);
    if (++count >= wanted) break;
  }
  if (format === 'json') await sink.write(count > 0 ? '\n]\n' : '[]\n');
}

/**
 * A note on stderr would garble the screen. So the latest is shown in its last line, and all are printed at the end.
 */
async function show(invocation: Invocation, options: WatchOptions & { signal: AbortSignal }): Promise<void> {
  const { colour } = invocation.sink;
  const filters = shellCommand(filterArguments(options.filters ?? {}));
  const quit = new AbortController();
  const notes: string[] = [];
  let latest: Activity | undefined;
  const picture = (width: number, height: number): string[] => {
    const footer = ['q quits', ...notes.slice(-1)].join('   ');
    if (latest) return frameLines(latest, { width, height, colour, filters, footer });
    return [lineText([['Reading…   '], [footer, 'dim']], width, colour)];
  };
  const screen = new Screen(picture, () => quit.abort());
  // A second signal ends the process on the spot, so the terminal is given back at the first.
  quit.signal.addEventListener('abort', () => screen.close());
  options.signal.addEventListener('abort', () => quit.abort());
  const onNote = (note: string): void => {
    notes.push(note);
    screen.draw();
  };
  try {
    const core = new Logsieve({ ...invocation.settings, onNote });
    const asked = { ...options, limit: options.limit ?? SCREEN_ROWS, signal: quit.signal };
    for await (latest of core.watch(invocation.operands, asked)) screen.draw();
  } finally {
    screen.close();
    notes.forEach(tell);
  }
  // The pipe has ended. Leaving the alternate screen erased the last picture, so it is printed again.
  if (latest && !quit.signal.aborted) {
    const [width, height] = [process.stdout.columns || 80, (process.stdout.rows || 24) - 1];
    await invocation.sink.write(`${frameLines(latest, { width, height, colour, filters }).join('\n')}\n`);
  }
}

// A file is put in place when its command ends, and this one has no end.
const { output: _, ...options } = readingOptions();

export const command: Command = {
  operands: '[DIMENSION...]',
  options: {
    window: { type: 'text', about: 'how far back to look (default: 5m)' },
    every: { type: 'text', about: 'time between two pictures (default: 1s, or 2s in a pipe)' },
    count: { type: 'count', about: 'print this many snapshots, and end' },
    limit: { type: 'count', about: 'rows in each list (default: what fits, or 10 in a snapshot)' },
    'min-severity': { type: 'text', about: 'least severity of findings, by default medium', choices: SEVERITIES },
    ...options,
    format: { ...options.format, choices: ['table', 'json', 'jsonl'] },
  },
  notes:
    'The dimensions are those of top; by default path, client and status. Press q to end.\nThe window ends now, or with the last request if the log is not being written. A pipe gets plain snapshots.',
  examples: [
    ['watch --from /var/log/nginx/access.log', 'A live log, with no database'],
    ['watch route bot --status 5xx --window 15m', 'Beside a running import --follow'],
    ['watch --format jsonl --every 10s', 'For a script'],
  ],
  async run(invocation) {
    const asked: WatchOptions = {
      window: invocation.text('window'),
      every: invocation.text('every'),
      limit: invocation.count('limit'),
      minSeverity: invocation.choice('min-severity', SEVERITIES),
      suppress: suppressionsOf(invocation),
      filters: filtersOf(invocation),
    };
    const isScreen = hasScreen() && invocation.format === 'table' && !invocation.count('count');
    await interruptibly((signal) => (isScreen ? show : print)(invocation, { ...asked, signal }));
  },
};
