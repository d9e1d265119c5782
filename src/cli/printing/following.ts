import { UsageError } from '../../errors.js';
import type { TailOptions } from '../../library/live/tail.js';
import { writeGrowingTable } from '../../output/growing-table.js';
import { type Fields, writeRecords } from '../../output/rows.js';
import type { Invocation } from '../invocation/invocation.js';
import { filtersOf } from '../options/filter-options.js';
import type { Options } from '../options/option.js';
import { interruptibly } from '../terminal/interruption.js';
import { tell } from '../terminal/messages.js';

/* What `requests --follow` and `triage --follow` have in common. */

export const FOLLOW_OPTIONS: Options = {
  follow: { type: 'switch', about: 'go on printing them as they arrive, until stopped' },
  tail: { type: 'count', about: 'with --follow, start with this many earlier ones (default: 10; with --since, all)' },
};

/** An `--output` file appears only when it is complete, and a command that follows is never complete. */
export function refuseOutputFile(invocation: Invocation, what: string): void {
  if (invocation.output !== undefined)
    throw new UsageError(`${what} cannot write to --output, since it has no end. Use > FILE instead.`);
}

/**
 * Only `--follow` on the command line counts. In the config file it is meant for `import`, and would keep scripts from
 * ending.
 */
export function isFollowing(invocation: Invocation, ...incompatible: string[]): boolean {
  if (!invocation.isGiven('follow') || !invocation.switch('follow')) {
    if (invocation.isGiven('tail'))
      throw new UsageError('--tail says where --follow starts. Add --follow, or use --limit.');
    return false;
  }
  const clash = incompatible.find((name) => invocation.isGiven(name));
  if (clash) throw new UsageError(`--follow prints one by one, in the order of arrival. Leave --${clash} out.`);
  refuseOutputFile(invocation, '--follow');
  return true;
}

/** Runs `write` on the batches of an operation that follows, until that ends or the user stops it. */
export function following<Item>(
  invocation: Invocation,
  noun: string,
  follow: (options: TailOptions) => AsyncIterable<Item[]>,
  write: (batches: AsyncIterable<Item[]>) => Promise<unknown>,
): Promise<unknown> {
  const limit = invocation.isGiven('limit') ? invocation.count('limit') : undefined;
  const options = { tail: invocation.count('tail'), limit, filters: filtersOf(invocation) };
  async function* batches(signal: AbortSignal): AsyncGenerator<Item[]> {
    for await (const batch of follow({ ...options, signal })) {
      if (batch.length === 0) tell(`Waiting for ${noun}. Ctrl-C stops.`);
      yield batch;
    }
  }
  return interruptibly((signal) => write(batches(signal)));
}

export function writeFollowed(
  { sink, format }: Invocation,
  columns: readonly string[],
  batches: AsyncIterable<readonly Fields[]>,
): Promise<unknown> {
  return format === 'table' ? writeGrowingTable(sink, columns, batches) : writeRecords(sink, format, columns, batches);
}
