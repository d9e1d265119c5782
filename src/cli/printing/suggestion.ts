import { sourceArguments } from '../../library/source/source-arguments.js';
import { printable } from '../../text/printable.js';
import { shellCommand } from '../../text/shell.js';
import type { Invocation } from '../invocation/invocation.js';
import { logsOf } from '../options/log-options.js';

/** A month of rotated logs would bury the sentence that the command stands in. */
const MOST_NAMED_LOGS = 3;

function sourceOf(invocation: Invocation): string[] {
  const logs = logsOf(invocation);
  if (!logs) return invocation.isGiven('db') ? ['--db', invocation.db] : [];
  const paths = [logs.paths].flat();
  const from = { ...logs, paths: paths.length > MOST_NAMED_LOGS ? ['LOG...'] : paths };
  return sourceArguments({ from }, invocation.text('config'), (path) => path);
}

/** A command to go on with, in quotes. It repeats `--from` or `--db`, so that it asks about the same requests. */
export function suggestion(invocation: Invocation, command: string): string {
  return `"${['logsieve', command, printable(shellCommand(sourceOf(invocation)))].join(' ').trimEnd()}"`;
}
