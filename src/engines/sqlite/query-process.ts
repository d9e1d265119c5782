import { errorMessage } from '../../errors.js';
import type { Value } from '../../query/question.js';
import { connect } from '../../store/sqlite/database.js';
import { endWithParent } from './end-with-parent.js';
import type { QueryOrder, QueryReply } from './timed-query.js';
import { runUserQuery } from './user-query.js';

endWithParent();

let batches: AsyncIterator<Value[][]> | undefined;

async function reply(order: QueryOrder): Promise<QueryReply> {
  if (batches) return { rows: (await batches.next()).value };
  const { source, job } = order;
  const result = await runUserQuery(typeof source === 'string' ? source : connect(source), job);
  batches = result.batches[Symbol.asyncIterator]();
  return { columns: result.columns };
}

process.on('message', async (order: QueryOrder) => {
  process.send?.(await reply(order).catch((error: unknown) => ({ error: errorMessage(error) })));
});
