import { readFileSync, statSync } from 'node:fs';
import { fileProblem, LogsieveError, UsageError } from '../../errors.js';
import type { FindingsView } from '../../library/triage/findings-view.js';
import {
  type BlockListFormat,
  blockedIn,
  blockListText,
  enforcementNotes,
  proxiesIn,
  setUpNotes,
} from '../../output/firewall.js';
import { sparedNotes } from '../../reports/blocking/block-list.js';
import type { Invocation } from '../invocation/invocation.js';
import { tell } from '../terminal/messages.js';
import { tellLeftOut } from './triage-groups.js';

/** The text of the file that the output replaces: empty if it is yet to be made, and undefined for a pipe or device. */
function replacedText(path: string | undefined): string | undefined {
  if (path === undefined) return undefined;
  try {
    const file = statSync(path, { throwIfNoEntry: false });
    if (!file) return '';
    return file.isFile() && !/^\/dev\/(?:std|fd\/)/.test(path) ? readFileSync(path, 'latin1') : undefined;
  } catch (error) {
    throw new LogsieveError(`Cannot read the list in ${path}: ${fileProblem(error)}`);
  }
}

export async function writeBlockList(
  invocation: Invocation,
  view: FindingsView,
  format: BlockListFormat,
): Promise<void> {
  // The sink is opened before the old list is read, because it refuses an --output that names the database or a log.
  const { sink, output } = invocation;
  const onlyNew = invocation.switch('new') ?? false;
  const replaced = replacedText(output);
  if (onlyNew && replaced === undefined && format === 'nginx')
    throw new UsageError('--format nginx is one whole list, so --new needs --output FILE to add to.');
  // A file of only the new addresses would unblock all the others.
  const kept = onlyNew ? replaced : undefined;
  const list = await view.blockList({
    allow: invocation.names('allow'),
    trustedProxies: invocation.names('trusted-proxy'),
    cdnRanges: invocation.names('cdn-range'),
    limit: invocation.count('limit'),
    keep: kept === undefined ? undefined : blockedIn(kept),
  });
  const proxies = [...new Set([...proxiesIn(kept ?? ''), ...list.proxies])];
  await sink.write(blockListText(format, { ...list, proxies }, onlyNew));
  const totals = await view.totals();
  if (!replaced) setUpNotes(format).forEach(tell);
  if (totals.requests > 0) [...enforcementNotes(format, list), ...sparedNotes(list)].forEach(tell);
  tellLeftOut(invocation, totals);
}
