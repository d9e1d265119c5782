import { type PushOptions, type PushResult, push } from '../../engines/clickhouse/push.js';
import { UsageError } from '../../errors.js';
import { boolean, callback, checked, type Shape, text, texts } from '../../options.js';
import type { WaitOptions } from '../../store/sqlite/waiting.js';
import { databasePath, type LogsieveOptions } from '../source/settings.js';
import { WAIT } from './prune.js';

/** How requests are pushed. The server, the database and the rules are the `Logsieve`'s. */
export type PushSettings = Pick<PushOptions, 'cluster' | 'shards' | 'all' | 'onProgress'> & WaitOptions;

const PUSH: Shape<PushSettings> = { cluster: text, shards: texts, all: boolean, onProgress: callback, ...WAIT };

export async function pushRequests(settings: LogsieveOptions, given?: PushSettings): Promise<PushResult> {
  const { clickhouse, rules } = settings;
  if (!clickhouse) throw new UsageError('Name the server with --clickhouse URL. There is no default.');
  return push(databasePath(settings), { ...checked(PUSH, given), ...clickhouse, rules });
}
