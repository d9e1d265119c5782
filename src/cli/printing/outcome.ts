import { jsonCell } from '../../output/cells.js';
import type { Fields } from '../../output/rows.js';
import type { WaitOptions } from '../../store/sqlite/waiting.js';
import { printable } from '../../text/printable.js';
import type { Invocation } from '../invocation/invocation.js';
import { commonOptions, type Options } from '../options/option.js';
import { tell } from '../terminal/messages.js';

/* What the commands that change something have in common. */

export function writingOptions(): Options {
  const common = commonOptions();
  return {
    quiet: { type: 'switch', about: 'print nothing on success' },
    ...common,
    wait: { ...common.wait, hidden: false },
  };
}

/** `--quiet` silences a wait only until it is long. */
export function waitingNotice(invocation: Invocation, say = tell): WaitOptions {
  return {
    waitMs: invocation.waitMs,
    onWait: (message, isLong) => (isLong || !invocation.switch('quiet')) && say(message),
  };
}

/** Says what was done: in a sentence for people, or as one record. */
export async function writeOutcome(invocation: Invocation, sentence: string, record: Fields): Promise<undefined> {
  const { format } = invocation;
  if (format === 'json') await invocation.sink.write(`${jsonCell(record)}\n`);
  else if (format !== 'table') {
    // Loading the table writer would slow every nightly import.
    const { writeRecords } = await import('../../output/rows.js');
    await writeRecords(invocation.sink, format, Object.keys(record), [[record]]);
  } else if (!invocation.switch('quiet')) await invocation.sink.write(`${printable(sentence)}\n`);
}
