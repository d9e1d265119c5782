import { PUSH, type PushResult, push } from '../../engines/clickhouse/push.js';
import { UsageError } from '../../errors.js';
import { checked, type Given } from '../../options.js';
import { databasePath, type Settings, WAIT } from '../source/settings.js';

/** How requests are pushed. The server, the database and the rules are the `Logsieve`'s. */
export type PushOptions = Given<typeof PUSH & typeof WAIT>;

export async function pushRequests(settings: Settings, given?: PushOptions): Promise<PushResult> {
  const { clickhouse, rules } = settings;
  if (!clickhouse) throw new UsageError('Name the server with --clickhouse URL. There is no default.');
  return push(databasePath(settings), { ...checked({ ...PUSH, ...WAIT }, given), ...clickhouse, rules });
}
