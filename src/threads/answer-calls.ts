import { parentPort } from 'node:worker_threads';
import { errorMessage, UsageError } from '../errors.js';
import { endWithParent } from './end-with-parent.js';
import type { Methods, Reply, Request, SendPiece } from './remote.js';

/** Resolves once the reply is written. A process that blocked in SQLite before that would hold the rest of it back. */
async function post(reply: Reply): Promise<void> {
  // Nothing is transferred: once a thread has transferred a buffer, V8 checks for that on each read of any typed array.
  if (parentPort) parentPort.postMessage(reply);
  else await new Promise((resolve) => process.send?.(reply, undefined, undefined, resolve));
}

/** Answers the calls of the `Remote` that started this thread or process, until it is killed or its parent ends. */
export function answerCalls<Api extends Methods<Api>>(methods: Api): void {
  /** For each call that has sent a piece, the function that lets it send its next reply. */
  const paused = new Map<number, () => void>();

  async function answer(id: number, method: keyof Api, argument: unknown): Promise<void> {
    let requested = Promise.resolve();
    const send: SendPiece<unknown> = (value) => {
      const turn = requested;
      requested = turn.then(() => new Promise((resume) => paused.set(id, resume)));
      return turn.then(() => post({ kind: 'piece', id, value }));
    };
    let reply: Reply;
    try {
      reply = { kind: 'result', id, value: await methods[method](argument as never, send) };
    } catch (error) {
      reply = { kind: 'error', id, message: errorMessage(error), isUsage: error instanceof UsageError };
    }
    await requested;
    paused.delete(id);
    await post(reply);
  }

  if (!parentPort) endWithParent();
  (parentPort ?? process).on('message', (request: Request) => {
    if (request.kind === 'call') void answer(request.id, request.method as keyof Api, request.argument);
    else paused.get(request.id)?.();
  });
}
