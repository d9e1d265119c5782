import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { Worker } from 'node:worker_threads';
import { LogsieveError, UsageError } from '../errors.js';
import { packageFile } from '../package-files.js';

/*
 * Calls methods in a worker thread or a child process, which answers with `answerCalls`. Every request gets exactly one
 * reply. A method may stream pieces before its result, and the caller then requests each further reply.
 */

/** Streams one piece. It waits until the caller has asked for the piece, and resolves when the piece is on its way. */
export type SendPiece<Piece> = (piece: Piece) => Promise<void>;

/** Arguments, pieces and results are copied as by `structuredClone`. */
export type Methods<Api> = Record<keyof Api, (argument: never, send: SendPiece<unknown>) => unknown>;

type ArgumentOf<Method> = Method extends (argument: infer Argument, send: never) => unknown ? Argument : never;
type PieceOf<Method> = Method extends (argument: never, send: SendPiece<infer Piece>) => unknown ? Piece : never;
type ResultOf<Method> = Method extends (argument: never, send: never) => infer Result ? Awaited<Result> : never;

export type Request =
  | { readonly kind: 'call'; readonly id: number; readonly method: PropertyKey; readonly argument: unknown }
  | { readonly kind: 'next'; readonly id: number };

export type Reply =
  | { readonly kind: 'piece' | 'result'; readonly id: number; readonly value: unknown }
  | { readonly kind: 'error'; readonly id: number; readonly message: string; readonly isUsage: boolean };

interface Peer {
  readonly events: NodeJS.EventEmitter;
  post(request: Request): void;
  kill(): Promise<unknown>;
}

/** Makes the error for calls to a thread or process that has died. */
type DeathError = (cause: string) => Error;

export class Remote<Api extends Methods<Api>> {
  readonly #peer: Peer;
  readonly #pending = new Map<number, { resolve(reply: Reply): void; reject(error: Error): void }>();
  #calls = 0;
  #failure: Error | undefined;

  static inThread<Api extends Methods<Api>>(worker: Worker, deathError: DeathError): Remote<Api> {
    const post = (request: Request): void => worker.postMessage(request);
    return new Remote({ events: worker, post, kill: () => worker.terminate() }, deathError);
  }

  /**
   * Starts a file of this package in a child process. Unlike a thread, a process can be killed while SQLite is busy.
   * `stdin` is a descriptor for the child to read.
   */
  static inProcess<Api extends Methods<Api>>(file: string, deathError: DeathError, stdin?: number): Remote<Api> {
    const child = fork(packageFile(file), [String(process.pid)], {
      stdio: [stdin ?? 'ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
      execArgv: [],
    });
    // Sending fails only when the child has died, which its exit reports.
    const post = (request: Request): void => void child.send(request, () => {});
    const kill = async (): Promise<unknown> => child.kill('SIGKILL') && once(child, 'exit');
    return new Remote({ events: child, post, kill }, deathError);
  }

  private constructor(peer: Peer, deathError: DeathError) {
    this.#peer = peer;
    peer.events
      .on('message', (reply: Reply) => this.#pending.get(reply.id)?.resolve(reply))
      .on('error', (error: Error) => this.#fail(deathError(error.message)))
      .on('exit', (code: number | null) => this.#fail(deathError(`exit code ${code}`)));
  }

  /** Whether the peer has neither died nor been killed. */
  get isAlive(): boolean {
    return this.#failure === undefined;
  }

  /** Calls a method that streams nothing. Calls start in the order in which they are made. */
  async call<Name extends keyof Api>(method: Name, argument: ArgumentOf<Api[Name]>): Promise<ResultOf<Api[Name]>> {
    const { value } = await this.stream(method, argument).next();
    return value as ResultOf<Api[Name]>;
  }

  /** Yields a method's pieces and returns its result. What the method throws is thrown here as a `LogsieveError`. */
  async *stream<Name extends keyof Api>(
    method: Name,
    argument: ArgumentOf<Api[Name]>,
  ): AsyncGenerator<PieceOf<Api[Name]>, ResultOf<Api[Name]>> {
    const id = this.#calls++;
    let reply = await this.#request({ kind: 'call', id, method, argument });
    while (reply.kind === 'piece') {
      yield reply.value as PieceOf<Api[Name]>;
      reply = await this.#request({ kind: 'next', id });
    }
    if (reply.kind === 'error') throw new (reply.isUsage ? UsageError : LogsieveError)(reply.message);
    return reply.value as ResultOf<Api[Name]>;
  }

  /** Ends the peer at once, and resolves when it is gone. Unanswered and later calls fail with `reason`. */
  async kill(reason: Error): Promise<void> {
    this.#fail(reason);
    await this.#peer.kill();
  }

  #request(request: Request): Promise<Reply> {
    return new Promise<Reply>((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      this.#pending.set(request.id, { resolve, reject });
      this.#peer.post(request);
    }).finally(() => this.#pending.delete(request.id));
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    for (const { reject } of this.#pending.values()) reject(this.#failure);
  }
}
