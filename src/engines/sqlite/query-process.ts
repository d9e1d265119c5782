import { serialize } from 'node:v8';
import { openReader } from '../../store/sessions/reader.js';
import { answerCalls } from '../../threads/answer-calls.js';
import type { QueryMethods } from './query-runner.js';
import { type OpenQuery, runUserQuery } from './user-query.js';

/* The child process that runs one query for query-runner.ts. */

let query: OpenQuery;

answerCalls<QueryMethods>({
  async open({ path, job }) {
    query = runUserQuery(await openReader(path, { migrate: 'never' }), job);
    return query.columns;
  },
  async rows(_, send) {
    for await (const batch of query.batches) await send(serialize(batch));
  },
});
