import { on } from 'node:events';
import { serialize } from 'node:v8';
import { errorMessage } from '../../errors.js';
import { openReader } from '../../store/sessions/reader.js';
import { endWithParent } from './end-with-parent.js';
import type { QueryOrder, QueryReply } from './query-runner.js';
import { runUserQuery } from './user-query.js';

/* Runs one query for query-runner.ts. Every message asks for one reply, which is worked out ahead. */

endWithParent();

const inbox = on(process, 'message');
const { path, job }: QueryOrder = (await inbox.next()).value[0];

function send(reply: QueryReply): Promise<unknown> {
  return new Promise((resolve) => process.send?.(reply, undefined, undefined, resolve));
}

try {
  const { columns, batches } = runUserQuery(await openReader(path, { migrate: 'never' }), job);
  await send({ columns });
  for await (const batch of batches) {
    const rows = serialize(batch);
    await inbox.next();
    await send({ rows });
  }
  await send({});
} catch (error) {
  await send({ error: errorMessage(error) });
}
