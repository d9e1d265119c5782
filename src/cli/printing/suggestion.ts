import { sourceArguments } from '../../library/source/source-arguments.js';
import { printable } from '../../text/printable.js';
import { shellCommand } from '../../text/shell.js';
import { logsOf } from '../invocation/../options/log-options.js';
import type { Invocation } from '../invocation/invocation.js';

/** A month of rotated logs would bury the sentence that the command stands in. */
const MOST_NAMED_LOGS = 3;

/** A command to go on with, in quotes. After `--from` it names the logs again, since no database holds them. */
export function suggestion(invocation: Invocation, command: string): string {
  const logs = logsOf(invocation);
  if (!logs) return `"logsieve ${command}"`;
  const paths = [logs.paths].flat();
  const from = { ...logs, paths: paths.length > MOST_NAMED_LOGS ? ['LOG...'] : paths };
  const source = sourceArguments({ from }, invocation.text('config'), (path) => path);
  return `"logsieve ${command} ${printable(shellCommand(source))}"`;
}
