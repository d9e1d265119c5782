import { type PushResult, push } from '../../engines/clickhouse/push.js';
import { UsageError } from '../../errors.js';
import { boolean, callback, checked, type Given, text, texts } from '../../options.js';
import { databasePath, type Settings, WAIT } from '../source/settings.js';

const PUSH = {
  /** Spreads the table over the shards and replicas of this cluster. */
  cluster: text,
  /** The HTTP addresses of the other shards, for where ON CLUSTER does not work. */
  shards: texts,
  /** Sends everything, whatever was sent before. */
  all: boolean,
  onProgress: callback<(sent: number, total: number) => void>(),
  ...WAIT,
};

/** How requests are pushed. The server, the database and the rules are the `Logsieve`'s. */
export type PushOptions = Given<typeof PUSH>;

export async function pushRequests(settings: Settings, given?: PushOptions): Promise<PushResult> {
  const { clickhouse, rules } = settings;
  if (!clickhouse) throw new UsageError('Name the server with --clickhouse URL. There is no default.');
  return push(databasePath(settings), { ...checked(PUSH, given), ...clickhouse, rules });
}
